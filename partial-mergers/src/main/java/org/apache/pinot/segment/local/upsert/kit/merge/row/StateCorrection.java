package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.state.ColumnTimes;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;

/**
 * What it means for a row's state that columns are set without an event. The new values count as of
 * the row's own time, and the ids stay.
 */
public final class StateCorrection {
  private final StateColumn layout;
  private final Map<Integer, String> columnsByTag;

  public StateCorrection(StateColumn layout, Map<Integer, String> columnsByTag) {
    this.layout = layout;
    this.columnsByTag = columnsByTag;
  }

  /** Once the draft has the new values. */
  public void apply(Draft draft, Set<Column> assigned) {
    byte[] bytes = (byte[]) draft.stored(layout.column);
    if (bytes == null || bytes.length == 0) {
      return;
    }
    RowState state = StateFormat.read(bytes, layout.column.name);
    state.turnPage(layout.keep);
    Column clock = layout.comparison[0];
    if (assigned.contains(clock)) {
      Object time = Times.of(Objects.requireNonNull(draft.merged(clock)));
      Object old = StateColumn.storedTime(draft, layout.comparison, 0);
      // A state that stock Pinot has carried along must still show that.
      boolean wasCurrent =
          old != null && state.rowTime != null && Times.compare(old, state.rowTime) == 0;
      turnBack(state, time);
      if (wasCurrent && Times.compare(Objects.requireNonNull(state.rowTime), time) < 0) {
        state.rowTime = time;
      }
    }
    Set<String> names = assigned.stream().map(column -> column.name).collect(Collectors.toSet());
    state.columns.keySet().removeIf(tag -> names.contains(columnsByTag.get(tag)));
    for (TimedMerger merger : layout.timed) {
      if (merger.isLatestByRow()
          && assigned.contains(merger.column)
          && draft.merged(merger.column) == null) {
        state.columns.put(merger.tag, new ColumnTimes(List.of(), state.rowTime));
      }
    }
    if (state.oldest != null && assigned.stream().anyMatch(layout.log::has)) {
      // A late delete would otherwise work the old value out again.
      state.unlogged = state.rowTime;
    }
    draft.set(layout.column, state.writeCorrected());
  }

  /** A page whose row's time is lowered. It keeps its name. */
  public byte[] turnBack(byte[] page, Object time) {
    RowState state = StateFormat.read(page, layout.column.name);
    turnBack(state, Times.of(time));
    return StateFormat.write(state);
  }

  private void turnBack(RowState state, Object time) {
    state.turnBackTo(time);
    Set<Integer> onOtherClocks =
        layout.timed.stream()
            .filter(merger -> merger.by != null)
            .map(merger -> merger.tag)
            .collect(Collectors.toSet());
    Set<Integer> ofValues =
        layout.timed.stream().map(merger -> merger.tag).collect(Collectors.toSet());
    state.columns.replaceAll(
        (tag, column) -> {
          // In a sequence group, versions stand before the time.
          int first = ofValues.contains(tag) ? 0 : column.times.size() - 1;
          return onOtherClocks.contains(tag) ? column : column.turnedBackTo(time, first);
        });
  }
}
