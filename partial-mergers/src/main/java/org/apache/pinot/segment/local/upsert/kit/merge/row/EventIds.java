package org.apache.pinot.segment.local.upsert.kit.merge.row;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.state.AppliedIds;
import org.apache.pinot.segment.local.upsert.kit.merge.state.PagedIds;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Verdict;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** How a row remembers the events that it has taken: in the state column, each with its time. */
public final class EventIds {
  private static final Hasher64 ID_HASH = Hashing.murmur3_128();

  private final Column idColumn;
  private final Column[] comparison;

  private final KeyDigest key;
  private final boolean numbered;

  private boolean hasId;
  private long id;

  public EventIds(Column idColumn, Column[] comparison, KeyDigest key) {
    this.idColumn = idColumn;
    this.comparison = comparison;
    this.key = key;

    numbered = isNumbered(idColumn);
  }

  public static boolean isNumbered(Column idColumn) {
    DataType type = idColumn.type.getStoredType();
    return type == DataType.INT || type == DataType.LONG;
  }

  /** Takes the event's id, ranks the event by it, and says whether the row itself lists it. */
  public boolean isListed(Draft draft) {
    Ledger ledger = draft.ledger();
    List<AppliedIds> clocks = ledger.state.ids;
    while (clocks.size() < comparison.length) {
      clocks.add(startClock(draft, clocks.size()));
    }
    Object given = idOf(draft);
    hasId = given != null;
    id = given == null ? 0 : numberOf(given);
    if (numbered && comparison.length == 1) {
      rank(draft);
    }
    boolean isListed = false;
    for (int i = 0; i < clocks.size(); i++) {
      if (clocks.get(i).numbered != numbered) {
        clocks.set(i, clocks.get(i).ofOtherKind());
      }
      isListed |= hasId && clocks.get(i).contains(id);
    }
    return isListed;
  }

  /** Of the event whose id was taken last. */
  public boolean hasId() {
    return hasId;
  }

  /** An event without a number follows the row's newest. */
  private void rank(Draft draft) {
    Ledger ledger = draft.ledger();
    ledger.eventTime =
        Times.ranked(ledger.eventTime, hasId ? (Object) id : Times.rankOf(ledger.storedTime, 0L));
    if (Times.isBefore(ledger.eventTime, ledger.storedTime)) {
      draft.kind = EventKind.of(draft.storedRow, draft.kind.isDelete(), true);
    }
  }

  /** What the rest of the key's history says of an event that the row does not list. */
  public Verdict search(Draft draft) {
    if (!hasId) {
      return Verdict.NEW;
    }
    Ledger ledger = draft.ledger();
    Object time = Times.plain(ledger.eventTime);
    Verdict verdict =
        PagedIds.search(ledger.state, ledger.clock, id, time, ledger.pages, () -> key.of(draft));
    return verdict == Verdict.NEW && ledger.state.ids.get(ledger.clock).mayHaveForgotten(time)
        ? Verdict.UNKNOWN
        : verdict;
  }

  /** Notes the event whose id was taken last. */
  public void remember(Draft draft) {
    Ledger ledger = draft.ledger();
    if (hasId) {
      ledger.state.ids.get(ledger.clock).add(id, Times.plain(ledger.eventTime));
    }
  }

  /** A stored row without ids, such as an uploaded one, may hold any event up to its time. */
  private AppliedIds startClock(Draft draft, int clock) {
    AppliedIds ids = new AppliedIds(numbered);
    Object time = StateColumn.storedTime(draft, comparison, clock);
    if (time != null) {
      ids.distrustUpTo(time);
    }
    return ids;
  }

  private @Nullable Object idOf(Draft draft) {
    Object id = draft.available(idColumn);
    // Formats such as Protobuf send an unset id as empty, which would make all such events one.
    boolean isEmpty = id instanceof byte[] ? ((byte[]) id).length == 0 : "".equals(id);
    return isEmpty ? null : id;
  }

  private long numberOf(Object given) {
    if (numbered) {
      return ((Number) given).longValue();
    }
    byte[] bytes =
        given instanceof byte[]
            ? (byte[]) given
            : ((String) Values.convert(given, DataType.STRING)).getBytes(StandardCharsets.UTF_8);
    return ID_HASH.hashBytesToLong(bytes);
  }
}
