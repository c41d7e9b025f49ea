package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.state.ColumnTimes;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.jspecify.annotations.Nullable;

/**
 * The column in which an event names the columns that it sets to NULL. In the stored row it names
 * those that were cleared and are still NULL, so that a late event cannot bring their values back.
 */
public final class ClearList {
  private final Column list;
  private final Columns columns;

  /** The columns that no event may clear, and why. */
  private final Map<Column, String> guarded;

  /** The tags of the columns whose clears have a time in the state. */
  private final Map<Column, Integer> tags;

  public ClearList(
      Column list, Columns columns, Map<Column, String> guarded, Map<Column, Integer> tags) {
    this.tags = Map.copyOf(tags);
    this.list = list;
    this.columns = columns;
    this.guarded = Map.copyOf(guarded);
  }

  Clears read(Draft draft) {
    Clears clears = new Clears();
    for (Object name : namesIn(draft.retracts ? null : draft.available(list))) {
      // A name that the schema lacks is passed over, as Pinot passes over such fields.
      List<Column> matches = columns.matching(name.toString().strip());
      if (matches.size() > 1) {
        throw list.refusal(
            RefusalCause.BAD_VALUE, "'" + name + "' could be any of " + Columns.names(matches));
      }
      for (Column column : matches) {
        String reason = guarded.get(column);
        if (reason != null) {
          throw list.refusal(
              RefusalCause.BAD_VALUE, "'" + column.name + "' cannot be cleared: it is " + reason);
        }
        clears.requested.set(column.position);
      }
    }
    for (Object name : namesIn(draft.previous(list))) {
      columns.matching(name.toString()).forEach(column -> clears.cleared.set(column.position));
    }
    return clears;
  }

  private static Object[] namesIn(@Nullable Object value) {
    return value == null ? ArrayUtils.EMPTY_OBJECT_ARRAY : (Object[]) value;
  }

  /** The clears of one merge. */
  final class Clears {
    private final BitSet requested = new BitSet(0);
    private final BitSet cleared = new BitSet(0);

    boolean isRequested(Column column) {
      return requested.get(column.position);
    }

    /** Settles the column if a clear bears on it; false leaves it to its rule. */
    boolean decide(ColumnMerger merger, Age age, Draft draft) {
      Column column = merger.column;
      boolean isRequested = isRequested(column);
      if (merger instanceof TimedMerger) {
        TimedMerger timed = (TimedMerger) merger;
        if (isRequested) {
          cleared.set(column.position);
          timed.clear(draft);
          return true;
        } else if (timed.by != null || timed.hasClearTime(draft)) {
          return false;
        }
        // The column may have been cleared under another rule.
      }
      if (age == Age.NEWER && isRequested) {
        cleared.set(column.position);
        draft.set(column, null);
        Integer tag = tags.get(column);
        if (tag != null) {
          Ledger ledger = draft.ledger();
          ledger.state.columns.put(tag, new ColumnTimes(List.of(), ledger.eventTime));
        }
        return true;
      }
      if (age != Age.OLDER || !(isRequested || isBeforeClear(column, draft))) {
        return false;
      }
      if (isRequested) {
        draft.noteDependenceOnOrder();
      }
      draft.keepPrevious(column);
      return true;
    }

    /** Without the clear's time, every late event counts as older while the column is NULL. */
    private boolean isBeforeClear(Column column, Draft draft) {
      Integer tag = tags.get(column);
      ColumnTimes times = tag == null ? null : draft.ledger().state.columns.get(tag);
      return (times == null || times.cleared == null)
          ? cleared.get(column.position)
          : Times.compare(draft.ledger().eventTime, times.cleared) < 0;
    }

    void record(Draft draft) {
      Object[] names =
          cleared.isEmpty()
              ? ArrayUtils.EMPTY_OBJECT_ARRAY
              : cleared.stream()
                  .mapToObj(columns.all::get)
                  .filter(column -> draft.merged(column) == null)
                  .map(column -> column.name)
                  .toArray();
      draft.set(list, names.length == 0 ? null : names);
    }
  }
}
