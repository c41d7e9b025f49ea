package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Deletes;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.jspecify.annotations.Nullable;

/** Reads a row's bookkeeping before a merge, and writes it afterwards. */
public final class StateColumn {
  private final Column column;
  private final Column[] comparison;
  private final boolean fences;
  private final boolean keepsIds;
  private final List<TimedMerger> timed;
  private final Set<Integer> tags;

  /** The comparison columns are in the config's order; other tags than these are dropped. */
  public StateColumn(
      Column column,
      Column[] comparison,
      Settings settings,
      List<TimedMerger> timed,
      Set<Integer> tags) {
    this.column = column;
    this.comparison = comparison;
    this.timed = List.copyOf(timed);
    this.tags = Set.copyOf(tags);
    fences = settings.deletes != Deletes.PLAIN;
    keepsIds = settings.has(Setting.EVENT_ID);
  }

  public void read(Draft draft) {
    draft.feed(column, null, false);
    byte[] bytes = (byte[]) draft.stored(column);
    RowState state = bytes == null ? new RowState() : StateFormat.read(bytes, column.name);
    int clock = 0;
    while (clock < comparison.length - 1 && draft.incoming(comparison[clock]) == null) {
      clock++;
    }
    Object storedTime = storedTime(draft, comparison, clock);
    Object eventTime =
        Times.of(Objects.requireNonNull(draft.event.getValue(comparison[clock].name)));
    if (storedTime != null
        && state.rowTime != null
        && Times.compare(storedTime, state.rowTime) != 0) {
      // Another manager has merged events, and carried the state along without noting them.
      state.columns.clear();
      state.ids.forEach(ids -> ids.distrustUpTo(storedTime));
      state.rowTime = null;
    }
    if (!draft.hasPrevious()) {
      state.columns.clear();
      if (fences && storedTime != null && (state.fence == null || state.rowTime == null)) {
        state.fence = storedTime;
      }
    }
    draft.ledger = new Ledger(state, clock, eventTime, storedTime);
  }

  static @Nullable Object storedTime(Draft draft, Column[] comparison, int clock) {
    Object value =
        comparison.length == 1
            ? draft.storedComparison(comparison[0])
            : draft.stored(comparison[clock]);
    return value == null ? null : Times.of(value);
  }

  /** Whether the event is at or before the key's newest delete. */
  public boolean isFenced(Draft draft) {
    Ledger ledger = draft.ledger();
    return fences && Times.isWithin(ledger.eventTime, ledger.state.fence);
  }

  public void noteDelete(Draft draft) {
    Ledger ledger = draft.ledger();
    if (fences) {
      ledger.state.fence = Times.later(ledger.state.fence, ledger.eventTime);
    }
  }

  /** Call it last, when the draft has the row's values. */
  public void write(Draft draft, boolean keepsStoredTime, boolean isTombstone) {
    Ledger ledger = draft.ledger();
    RowState state = ledger.state;
    Object rowTime = ledger.rowTime(keepsStoredTime);
    state.rowTime = comparison.length == 1 ? rowTime : null;
    if (isTombstone) {
      state.columns.clear();
    } else {
      if (!state.columns.isEmpty()) {
        state.columns.keySet().retainAll(tags);
      }
      for (int i = 0; i < timed.size(); i++) {
        timed.get(i).record(draft, rowTime);
      }
    }
    if (!keepsIds) {
      state.ids.clear();
    }
    draft.set(column, StateFormat.write(state));
  }
}
