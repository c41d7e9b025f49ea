package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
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
  public final @Nullable Column by;
  private final boolean splitsArray;
  private final int limit;
  private final boolean hasOneClock;

  public TimedMerger(
      Column column, TimeRule rule, @Nullable Column by, OptionalInt limit, boolean hasOneClock) {
    super(column);
    this.hasOneClock = hasOneClock;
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
        given != null
            ? given
            : ranked(keepsLatest ? Times.Bound.BEFORE_ALL : Times.Bound.AFTER_ALL, draft);
    if (keepsLatest && by == null && !splitsArray && !Times.isBefore(time, ledger.storedTime)) {
      // It is as new as all that the row has seen, so the stored value need not be read.
      ledger.state.columns.put(tag, new ColumnTimes(List.of(time), null));
      return;
    }
    ColumnTimes known = known(draft);
    if (Times.isBefore(time, known.cleared)) {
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
    Object time = timeOf(draft);
    boolean hasDropped = dropUpTo(draft, time, true);
    if (time == null ? draft.kind.isLate() : !keepsLatest && hasDropped && isLate(draft, time)) {
      // The values that would now move up were not kept.
      draft.noteDependenceOnOrder();
    }
  }

  boolean hasClearTime(Draft draft) {
    return draft.ledger().state.columns.getOrDefault(tag, ColumnTimes.NONE).cleared != null;
  }

  /** Whether its times are those of the row's own clock. */
  boolean isLatestByRow() {
    return keepsLatest && by == null;
  }

  /** Without a time it drops all. Says whether any value went. */
  private boolean dropUpTo(Draft draft, @Nullable Object time, boolean isClear) {
    ColumnTimes known = known(draft);
    int count = known.times.size();
    int dropped = 0;
    while (dropped < count && (time == null || Times.isWithin(known.times.get(dropped), time))) {
      dropped++;
    }
    store(
        draft,
        valuesOf(draft.previous(column)).subList(dropped, count),
        new ColumnTimes(
            known.times.subList(dropped, count),
            time != null && isClear ? Times.later(known.cleared, time) : known.cleared));
    return dropped > 0;
  }

  @Override
  public boolean needsLog() {
    return !keepsLatest || by != null;
  }

  @Override
  void takeBack(Draft draft, Object delete) {
    dropUpTo(draft, delete, false);
  }

  @Override
  OptionalInt timeTag() {
    return OptionalInt.of(tag);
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

  private void insert(Draft draft, ColumnTimes known, List<Object> added, Object time) {

    List<Object> stored = valuesOf(draft.previous(column));
    List<Object> values = new ArrayList<>(stored.size() + added.size());
    List<Object> times = new ArrayList<>(stored.size() + added.size());
    int next = 0;
    for (Object value : added) {
      while (next < stored.size() && Times.isWithin(known.times.get(next), time)) {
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
    if (by == null) {
      return draft.ledger().eventTime;
    }
    Object time = draft.available(by);
    return time == null ? null : ranked(Times.of(time), draft);
  }

  /** Events that tie in the column {@code by} stand in their own order. */
  private Object ranked(Object time, Draft draft) {
    return hasOneClock ? Times.ranked(time, draft.ledger().eventTime) : time;
  }

  private List<Object> valuesOf(@Nullable Object value) {
    return value == null
        ? List.of()
        : splitsArray ? Arrays.asList((Object[]) value) : List.of(value);
  }
}
