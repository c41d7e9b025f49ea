package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.merge.state.PageReader;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Paging;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.apache.pinot.spi.utils.BytesUtils;
import org.jspecify.annotations.Nullable;

/** Reads a row's bookkeeping before a merge, and writes it afterwards. */
public final class StateColumn {
  /** A page of this size is worth a copy of its row, so that no further event reads it. */
  private static final int LARGE_BYTES = 4096;

  final Column column;
  final int keep;
  final KeyDigest key;
  final Column[] comparison;
  private final boolean fences;
  private final boolean keepsIds;
  final List<TimedMerger> timed;
  private final Set<Integer> tags;
  final EventLog log;

  /** The tags are those of all columns whose times the plan keeps. */
  public StateColumn(
      Column column,
      KeyDigest key,
      Column[] comparison,
      Settings settings,
      boolean fences,
      List<TimedMerger> timed,
      Set<Integer> tags,
      EventLog log) {
    this.column = column;
    this.key = key;
    this.comparison = comparison;
    this.fences = fences;
    this.timed = List.copyOf(timed);
    this.tags = Set.copyOf(tags);
    this.log = log;
    keep = settings.keep;
    keepsIds = settings.has(Setting.EVENT_ID);
  }

  public void read(Draft draft) {
    draft.feed(column, null, false);
    byte[] bytes = (byte[]) draft.stored(column);
    RowState state = bytes == null ? new RowState() : StateFormat.read(bytes, column.name);
    state.beganMidway |= bytes == null && draft.storedRow != null;
    boolean wasPage = state.turnPage(keep);
    int clock = 0;
    while (clock < comparison.length - 1 && draft.incoming(comparison[clock]) == null) {
      clock++;
    }
    Object storedTime = storedTime(draft, comparison, clock);
    Object eventTime =
        Times.of(Objects.requireNonNull(draft.event.getValue(comparison[clock].name)));
    if (storedTime != null) {
      admitGaps(state, storedTime);
    }
    if (!draft.hasPrevious()) {
      state.columns.clear();
      if (fences && storedTime != null && (state.fence == null || state.rowTime == null)) {
        state.fence = storedTime;
      }
    }
    state.logTag = log.tag;
    draft.ledger =
        new Ledger(
            state,
            new PageReader(draft.storedRow, column),
            clock,
            eventTime,
            storedTime != null && state.rowTime != null ? state.rowTime : storedTime);
    draft.ledger.turnedBytes = wasPage && bytes != null ? bytes.length : 0;
  }

  /** Notes what the stored row may hold that its state does not tell. */
  private void admitGaps(RowState state, Object storedTime) {
    if (state.rowTime != null && Times.compare(storedTime, state.rowTime) != 0) {
      // Another manager has merged events, and carried the state along without noting them.
      state.columns.clear();
      state.ids.forEach(ids -> ids.distrustUpTo(storedTime));
      state.rowTime = null;
      state.oldest = null;
    }
    if (fences && (state.oldest == null || state.logTag != log.tag)) {
      state.unlogged = state.rowTime == null ? storedTime : state.rowTime;
      state.oldest = state.oldest == null ? Times.Bound.BEFORE_ALL : state.oldest;
    }
  }

  static @Nullable Object storedTime(Draft draft, Column[] comparison, int clock) {
    Object value =
        comparison.length == 1
            ? draft.storedComparison(comparison[0])
            : draft.stored(comparison[clock]);
    return value == null ? null : Times.of(value);
  }

  /** Whether the event is before the key's newest delete. */
  public boolean isFenced(Draft draft) {
    Ledger ledger = draft.ledger();
    return fences && Times.isBefore(ledger.eventTime, ledger.state.fence);
  }

  /** See {@link StateLayout#KNOWN_TO_BE_NEW}. */
  public boolean isSaidToBeNew(Draft draft) {
    Object given = draft.event.getValue(column.name);
    return given instanceof byte[]
        && BytesUtils.toHexString((byte[]) given).equals(StateLayout.KNOWN_TO_BE_NEW);
  }

  /** Whether the stored row is a page, whose copy must not be one again. */
  public boolean followsPage(Draft draft) {
    return draft.ledger().turnedBytes > 0;
  }

  public boolean followsLargePage(Draft draft) {
    return draft.ledger().turnedBytes > LARGE_BYTES;
  }

  /** Notes an event that is about to be merged, once its inputs are computed. */
  public void noteUpdate(Draft draft) {
    if (fences) {
      Ledger ledger = draft.ledger();
      ledger.state.oldest = Times.earlier(ledger.state.oldest, ledger.eventTime);
      log.add(draft);
    }
  }

  /** Call it last, when the draft has the row's values. */
  public void write(Draft draft, boolean keepsStoredTime, boolean isTombstone) {
    RowState state = draft.ledger().state;
    recordTimes(draft, keepsStoredTime, isTombstone);
    if (!keepsIds) {
      state.ids.clear();
    }
    if (!fences) {
      state.oldest = null;
      state.unlogged = null;
    }
    if (log.tag == 0) {
      state.log.clear();
    }
    draft.set(column, Paging.write(state, keep, isTombstone, () -> key.of(draft)));
  }

  void recordTimes(Draft draft, boolean keepsStoredTime, boolean isTombstone) {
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
  }
}
