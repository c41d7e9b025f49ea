package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.Choices;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.TimeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.state.ColumnTimes;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.jspecify.annotations.Nullable;

/**
 * {@code latest} and {@code earliest}. The column's values stand oldest first, and the state has
 * the time of each. Without a limit the whole value, be it an array, counts as one.
 */
public final class TimedMerger extends ColumnMerger {
  public final int tag;
  private final boolean keepsLatest;
  private final @Nullable Column by;
  private final boolean splitsArray;
  private final int limit;

  public TimedMerger(Column column, TimeRule rule, @Nullable Column by, OptionalInt limit) {
    super(column);
    this.by = by;
    this.limit = limit.orElse(1);
    keepsLatest = rule == TimeRule.LATEST;
    splitsArray = limit.isPresent();
    tag =
        ColumnTimes.tag(
            column.name, by == null ? rule.ruleName() : rule.ruleName() + " " + by.name);
  }

  @Override
  void newer(Draft draft) {
    Object incoming = draft.incoming(column);
    if (incoming == null) {
      draft.keepPrevious(column);
      return;
    }
    Ledger ledger = draft.ledger();
    Object given = timeOf(draft);
    // A value without a time loses to all that have one.
    Object time =
        given != null ? given : keepsLatest ? Times.Bound.BEFORE_ALL : Times.Bound.AFTER_ALL;
    if (keepsLatest && by == null && !splitsArray && !Times.isWithin(time, ledger.storedTime)) {
      // It is newer than all that the row has seen, so the stored value need not be read.
      ledger.state.columns.put(tag, new ColumnTimes(List.of(time), null));
      return;
    }
    ColumnTimes known = known(draft);
    if (Times.isWithin(time, known.cleared)) {
      draft.keepPrevious(column);
    } else {
      insert(draft, known, valuesOf(incoming), time);
    }
  }

  @Override
  void older(Draft draft) {
    newer(draft);
  }

  /** Drops the values up to the event's time, and bars those that are still to come. */
  void clear(Draft draft) {
    ColumnTimes known = known(draft);
    Object time = timeOf(draft);
    int count = known.times.size();
    int dropped = 0;
    while (dropped < count && (time == null || Times.isWithin(known.times.get(dropped), time))) {
      dropped++;
    }
    if (time == null ? draft.kind.isLate() : !keepsLatest && dropped > 0 && isLate(draft, time)) {
      // The values that would now move up were not kept.
      draft.noteDependenceOnOrder();
    }
    store(
        draft,
        valuesOf(draft.previous(column)).subList(dropped, count),
        new ColumnTimes(
            known.times.subList(dropped, count),
            time == null ? known.cleared : Times.later(known.cleared, time)));
  }

  /** Leaves the column's times in the state, unless the row's own time says as much. */
  void record(Draft draft, Object rowTime) {
    Map<Integer, ColumnTimes> columns = draft.ledger().state.columns;
    ColumnTimes times = columns.get(tag);
    if (times == null) {
      times = known(draft);
    }
    boolean isImplied = times.cleared == null;
    for (int i = 0; isImplied && i < times.times.size(); i++) {
      isImplied =
          by == null
              && Times.compare(times.times.get(i), keepsLatest ? rowTime : Times.Bound.BEFORE_ALL)
                  == 0;
    }
    if (isImplied) {
      columns.remove(tag);
    } else {
      columns.put(tag, times);
    }
  }

  private boolean isLate(Draft draft, Object time) {
    Object newest = by == null ? null : draft.previous(by);
    return draft.kind.isLate() || (newest != null && Times.compare(time, Times.of(newest)) < 0);
  }

  private void insert(Draft draft, ColumnTimes known, List<Object> incoming, Object time) {
    List<Object> added = new ArrayList<>(incoming);
    added.sort(Choices::compare);
    List<Object> stored = valuesOf(draft.previous(column));
    List<Object> values = new ArrayList<>(stored.size() + added.size());
    List<Object> times = new ArrayList<>(stored.size() + added.size());
    int next = 0;
    for (Object value : added) {
      while (next < stored.size()
          && comesFirst(stored.get(next), known.times.get(next), value, time)) {
        values.add(stored.get(next));
        times.add(known.times.get(next++));
      }
      values.add(value);
      times.add(time);
    }
    values.addAll(stored.subList(next, stored.size()));
    times.addAll(known.times.subList(next, stored.size()));
    int from = keepsLatest ? Math.max(0, values.size() - limit) : 0;
    int to = Math.min(values.size(), from + limit);
    store(draft, values.subList(from, to), new ColumnTimes(times.subList(from, to), known.cleared));
  }

  private static boolean comesFirst(Object value, Object time, Object other, Object otherTime) {
    int order = Times.compare(time, otherTime);
    return order < 0 || (order == 0 && Choices.compare(value, other) <= 0);
  }

  private void store(Draft draft, List<Object> values, ColumnTimes times) {
    draft.set(column, values.isEmpty() ? null : splitsArray ? values.toArray() : values.get(0));
    draft.ledger().state.columns.put(tag, times);
  }

  /** The stored values' times. Those that the state does not give are assumed. */
  private ColumnTimes known(Draft draft) {
    ColumnTimes listed = draft.ledger().state.columns.getOrDefault(tag, ColumnTimes.NONE);
    int count = valuesOf(draft.previous(column)).size();
    return listed.times.size() == count
        ? listed
        : new ColumnTimes(Collections.nCopies(count, assumedTime(draft)), listed.cleared);
  }

  /** Keeps what {@code overwrite} and {@code ignore} would have: no late event replaces it. */
  private Object assumedTime(Draft draft) {
    Object time = !keepsLatest ? null : by == null ? draft.ledger().storedTime : draft.previous(by);
    return time == null ? Times.Bound.BEFORE_ALL : Times.of(time);
  }

  private @Nullable Object timeOf(Draft draft) {
    Object time = by == null ? draft.ledger().eventTime : draft.available(by);
    return time == null ? null : Times.of(time);
  }

  private List<Object> valuesOf(@Nullable Object value) {
    return value == null
        ? List.of()
        : splitsArray ? Arrays.asList((Object[]) value) : List.of(value);
  }
}
