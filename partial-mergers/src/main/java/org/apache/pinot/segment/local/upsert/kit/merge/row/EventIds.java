package org.apache.pinot.segment.local.upsert.kit.merge.row;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.state.AppliedIds;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** How a row remembers the events that it has taken: in the state column, each with its time. */
public final class EventIds {
  /** What the row knows of an event. */
  public enum Verdict {
    /** It is new, or has no id. */
    NEW,
    SEEN,
    /** It is not listed, but may have been forgotten. */
    UNKNOWN
  }

  private final Column idColumn;
  private final Column[] comparison;
  private final int keep;
  private final boolean numbered;

  private boolean hasId;
  private long id;

  public EventIds(Column idColumn, Column[] comparison, int keep) {
    this.idColumn = idColumn;
    this.comparison = comparison;
    this.keep = keep;

    numbered = isNumbered(idColumn);
  }

  public static boolean isNumbered(Column idColumn) {
    DataType type = idColumn.type.getStoredType();
    return type == DataType.INT || type == DataType.LONG;
  }

  public Verdict judge(Draft draft) {
    Ledger ledger = draft.ledger();
    List<AppliedIds> clocks = ledger.state.ids;
    while (clocks.size() < comparison.length) {
      clocks.add(startClock(draft, clocks.size()));
    }
    Object given = idOf(draft);
    hasId = given != null;
    id = given == null ? 0 : numberOf(given);
    for (int i = 0; i < clocks.size(); i++) {
      if (clocks.get(i).numbered != numbered) {
        clocks.set(i, clocks.get(i).ofOtherKind());
      }
      if (hasId && clocks.get(i).contains(id)) {
        return Verdict.SEEN;
      }
    }
    return hasId && clocks.get(ledger.clock).mayHaveForgotten(ledger.eventTime)
        ? Verdict.UNKNOWN
        : Verdict.NEW;
  }

  /** Notes the event that was judged last, in a row that has its time or keeps the stored one. */
  public void remember(Draft draft, boolean keepsStoredTime) {
    Ledger ledger = draft.ledger();
    AppliedIds ids = ledger.state.ids.get(ledger.clock);
    if (hasId) {
      ids.add(id, ledger.eventTime);
    }
    if (!ids.trim(keep, ledger.rowTime(keepsStoredTime))) {
      throw idColumn.refusal(
          RefusalCause.TOO_MANY_IDS,
          "the key already has "
              + AppliedIds.MOST_AT_ONE_TIME
              + " events at this value of '"
              + comparison[ledger.clock].name
              + "'; give events a finer one");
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
    return Hashing.murmur3_128().hashBytes(bytes).asLong();
  }
}
