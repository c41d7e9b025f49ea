package org.apache.pinot.segment.local.upsert.kit.merge.row;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.state.AppliedIds;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Ids in the state column, each with its time. */
public final class StateIds implements EventIds {
  private final Column idColumn;
  private final Column[] comparison;
  private final int keep;
  private final boolean numbered;

  /** The list of a table that is moving over. It is kept up, so that the table can move back. */
  private final @Nullable SeenIds list;

  private boolean hasId;
  private long id;

  public StateIds(Column idColumn, Column[] comparison, int keep, @Nullable SeenIds list) {
    this.idColumn = idColumn;
    this.comparison = comparison;
    this.keep = keep;
    this.list = list;
    numbered = isNumbered(idColumn);
  }

  public static boolean isNumbered(Column idColumn) {
    DataType type = idColumn.type.getStoredType();
    return type == DataType.INT || type == DataType.LONG;
  }

  @Override
  public Verdict judge(Draft draft) {
    Ledger ledger = draft.ledger();
    List<AppliedIds> clocks = ledger.state.ids;
    while (clocks.size() < comparison.length) {
      clocks.add(startClock(draft, clocks.size()));
    }
    if (list != null && list.judge(draft) == Verdict.SEEN) {
      return Verdict.SEEN;
    }
    Object given = EventIds.idOf(draft, idColumn);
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

  @Override
  public void remember(Draft draft, boolean keepsStoredTime) {
    if (list != null) {
      list.remember(draft, keepsStoredTime);
    }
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

  /** The list has no times, so its ids get the latest that they can have had. */
  private AppliedIds startClock(Draft draft, int clock) {
    AppliedIds ids = new AppliedIds(numbered);
    Object time = list == null ? null : StateColumn.storedTime(draft, comparison, clock);
    if (list == null || time == null) {
      return ids;
    }
    for (Object listed : list.listed(draft)) {
      try {
        long number = numberOf(Objects.requireNonNull(idColumn.element(listed)));
        if (!ids.contains(number)) {
          ids.add(number, time);
        }
      } catch (EventRefusedException ofAnEarlierType) {
        ids.distrustUpTo(time);
      }
    }
    if (list.isFull(draft)) {
      ids.distrustUpTo(time);
    }
    return ids;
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
