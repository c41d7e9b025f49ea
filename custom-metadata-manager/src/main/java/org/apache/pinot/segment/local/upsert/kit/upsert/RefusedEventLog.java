package org.apache.pinot.segment.local.upsert.kit.upsert;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.function.FailableRunnable;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes one JSON line of each event of a partition that is not applied. The lines are stored data.
 * It never fails its caller.
 */
public final class RefusedEventLog {
  /** The cause of an event that was set aside for want of history. */
  public static final String POSSIBLE_REPEAT = "POSSIBLE_REPEAT";

  /** The cause of a late event on a table that skips them. */
  public static final String LATE = "LATE";

  /** The cause of a message that never reached the kit. */
  public static final String DROPPED_BY_PINOT = "DROPPED_BY_PINOT";

  /**
   * No event: the segment's lines from this offset on are void, as it was committed without them.
   */
  public static final String CONSUMED_AGAIN = "CONSUMED_AGAIN";

  private static final Logger LOGGER = LoggerFactory.getLogger(RefusedEventLog.class);

  private final UpsertTable table;
  private final PinotServer server;

  /** By consuming segment, the offset of its last line. */
  private final Map<String, String> lastOffsets = new ConcurrentHashMap<>();

  private @Nullable TrackedSegment lastSegment;
  private String lastOffset = "";
  private int linesAtOffset;

  RefusedEventLog(UpsertTable table, PinotServer server) {
    this.table = table;
    this.server = server;
  }

  void refused(
      TrackedSegment segment,
      MessageSource source,
      GenericRow event,
      EventRefusedException refusal) {
    guarded(
        () -> {
          Map<String, @Nullable Object> line =
              lineOf(
                  segment,
                  source.offsetInHand(),
                  refusal.refusalCause().name(),
                  refusal.getMessage(),
                  event);
          line.put("column", refusal.column());
          if (refusal.refusalCause() == RefusalCause.LEFT_OUT) {
            // A bad batch must push out no other refusal.
            table.unapplied.addLate(JsonUtils.objectToBytes(line));
          } else {
            table.unapplied.add(JsonUtils.objectToBytes(line));
          }
        });
  }

  void late(TrackedSegment segment, MessageSource source, GenericRow event) {
    guarded(
        () ->
            table.unapplied.addLate(
                JsonUtils.objectToBytes(
                    lineOf(
                        segment,
                        source.offsetInHand(),
                        LATE,
                        "The table skips late events",
                        event))));
  }

  void possibleRepeat(
      TrackedSegment segment, MessageSource source, GenericRow event, StateLayout state) {
    guarded(
        () -> {
          Map<String, @Nullable Object> line =
              lineOf(
                  segment,
                  source.offsetInHand(),
                  POSSIBLE_REPEAT,
                  "The key's history is missing at this time",
                  event);
          line.put("stateColumn", state.column());
          table.unapplied.add(JsonUtils.objectToBytes(line));
        });
  }

  void dropped(TrackedSegment segment, String offset, String reason, byte @Nullable [] message) {
    guarded(
        () -> {
          Map<String, @Nullable Object> line =
              lineOf(segment, offset, DROPPED_BY_PINOT, reason, new GenericRow());
          line.put("message", message);
          table.unapplied.add(JsonUtils.objectToBytes(line));
        });
  }

  /** A replica that was ahead consumes its last events again, and may take them this time. */
  void committed(String segment) {
    String last = lastOffsets.remove(segment);
    if (last != null) {
      guarded(
          () -> {
            Long end = Longs.tryParse(server.endOffsetOf(segment));
            Long written = Longs.tryParse(last);
            if (end != null && written != null && written >= end) {
              table.unapplied.add(
                  JsonUtils.objectToBytes(head(segment, end.toString(), CONSUMED_AGAIN)));
            }
          });
    }
  }

  private Map<String, @Nullable Object> lineOf(
      TrackedSegment segment,
      String offset,
      String cause,
      @Nullable String reason,
      GenericRow event) {
    Map<String, @Nullable Object> line = head(segment.name, offset, cause);
    Map<String, Object> values = EventValues.of(event, server.schema());
    line.put("nth", countAt(segment, offset));
    line.put("column", null);
    line.put("reason", reason);
    line.put("key", Maps.filterKeys(values, table.columns.key()::contains));
    line.put("event", values);
    return line;
  }

  private synchronized int countAt(TrackedSegment segment, String offset) {
    linesAtOffset = segment == lastSegment && offset.equals(lastOffset) ? linesAtOffset + 1 : 0;
    lastSegment = segment;
    lastOffset = offset;
    lastOffsets.put(segment.name, offset);
    return linesAtOffset;
  }

  private Map<String, @Nullable Object> head(String segment, String offset, String cause) {
    Map<String, @Nullable Object> line = new LinkedHashMap<>();
    line.put("table", table.name);
    line.put("partition", server.partition());
    line.put("segment", segment);
    line.put("server", server.name());
    line.put("offset", offset);
    line.put("at", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString());
    line.put("cause", cause);
    return line;
  }

  private void guarded(FailableRunnable<IOException> write) {
    try {
      write.run();
    } catch (IOException | RuntimeException | StackOverflowError e) {
      LOGGER.error("An unapplied event of table {} cannot be kept", table.name, e);
    }
  }
}
