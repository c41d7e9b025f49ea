package org.apache.pinot.segment.local.upsert.kit.upsert;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.function.Function;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.Schema;

/** Answers questions about single keys of a partition, from threads other than its consumer's. */
public final class KeyProbe {
  private final UpsertTable table;
  private final KeyStore store;
  private final PinotServer server;

  KeyProbe(UpsertTable table, KeyStore store, PinotServer server) {
    this.table = table;
    this.store = store;
    this.server = server;
  }

  public boolean hasLiveRow(EncodedKey key) {
    KeyCursor cursor = store.newCursor();
    return store.callEvenIfStopped(
        () -> {
          if (store.isStopped()) {
            return false;
          }
          cursor.seek(key);
          return cursor.holder() != null && !Location.isDeleted(cursor.location());
        });
  }

  /**
   * Whether the event in a line of the {@link RefusedEventLog} is from before its key's erasure.
   */
  public boolean hasErased(JsonNode line, StateLayout layout) {
    if (line.path("event").isEmpty()) {
      return line.hasNonNull("message");
    }
    Schema schema = server.schema();
    Function<String, Object> valueOf =
        column ->
            EventValues.stored(line.path("event").path(column), schema.getFieldSpecFor(column));
    EncodedKey key = new EncodedKey();
    table.columns.newKeyEncoder().encode(table.columns.key().stream().map(valueOf).toArray(), key);
    String timeColumn = table.columns.comparison().get(0);
    Object time = valueOf.apply(timeColumn);
    boolean hasFalseTime = line.path("cause").asText().equals(RefusalCause.TOO_FAR_AHEAD.name());
    KeyCursor cursor = store.newCursor();
    return store.test(
        () -> {
          cursor.seek(key);
          TrackedSegment holder = cursor.holder();
          int docId = Location.docId(cursor.location());
          if (holder == null || !holder.isReadable()) {
            return false;
          } else if (docId >= holder.segment().getSegmentMetadata().getTotalDocs()) {
            // Pinot is still writing the row.
            table.unapplied.reviewSoon();
            return false;
          } else if (Location.isDeleted(cursor.location())) {
            Object deleted = holder.columns().valueOrNull(timeColumn, docId);
            return hasFalseTime || (deleted != null && Values.compare(time, deleted) <= 0);
          }
          Object state = holder.columns().valueOrNull(layout.column(), docId);
          return state != null
              && layout.hasDeleteSince((byte[]) state, hasFalseTime ? Long.MIN_VALUE : time);
        });
  }
}
