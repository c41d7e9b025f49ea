package org.apache.pinot.segment.local.upsert.kit.merge.row;

import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.state.ColumnTimes;
import org.apache.pinot.segment.local.upsert.kit.merge.state.HistoryCut;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.jspecify.annotations.Nullable;

/** What a delete does to its key's history, and a late one to the row, on a table with fences. */
public final class Fencing {
  /** Bounds the state that one delete writes, and so the heap that it takes. */
  private static final int MOST_BYTES = 32 << 20;

  private final StateColumn state;
  private final EventLog log;
  private final Refold refold;
  private final List<ColumnMerger> unlogged;
  private final Column[] needed;
  private final @Nullable Column clearList;
  private final int mostBytes;

  /**
   * Takes the mergers of the columns that are not logged, and the columns that Pinot needs in every
   * row.
   */
  public Fencing(
      StateColumn state,
      EventLog log,
      Refold refold,
      List<ColumnMerger> unlogged,
      Column[] needed,
      @Nullable Column clearList,
      int longestValue) {
    mostBytes = Math.min(MOST_BYTES, longestValue);
    this.state = state;
    this.log = log;
    this.refold = refold;
    this.unlogged = List.copyOf(unlogged);
    this.needed = needed;
    this.clearList = clearList;
  }

  /** Moves the fence to a delete, and drops the history up to it; null if there is none. */
  public @Nullable HistoryCut cut(Draft draft) {
    Ledger ledger = draft.ledger();
    RowState row = ledger.state;
    row.fence = ledger.eventTime;
    if (draft.kind.isLate() && Times.isBefore(ledger.eventTime, row.oldest)) {
      return null;
    }
    HistoryCut cut = new HistoryCut(row, ledger.eventTime, state.keep);
    if (!cut.apply(ledger.pages, () -> state.key.of(draft), mostBytes)) {
      throw state.column.refusal(
          RefusalCause.TOO_MANY_IDS,
          "the delete would have to move more than "
              + (mostBytes >> 20)
              + " MB of its key's newer events; send it with the present time");
    }
    return cut;
  }

  /**
   * Takes out of a copy of the stored row what came up to a late delete. The logged columns stay as
   * they are unless the cut is complete.
   */
  public void takeBack(Draft draft, HistoryCut cut) {
    Ledger ledger = draft.ledger();
    unlogged.forEach(merger -> merger.takeBack(draft, ledger.eventTime));
    if (log.columns.length > 0 && cut.isComplete()) {
      StoredRow page = cut.base() == 0 ? null : ledger.pages.rowOf(cut.base());
      adopt(refold.of(draft, page, ledger.state.log), draft);
    }
    for (Column column : needed) {
      if (draft.merged(column) == null) {
        draft.keepPrevious(column);
      }
    }
  }

  private void adopt(Refold.Row result, Draft draft) {
    for (Column column : log.columns) {
      draft.set(column, result.value(column.position));
    }
    Map<Integer, ColumnTimes> times = draft.ledger().state.columns;
    Set<Integer> kept =
        unlogged.stream()
            .flatMap(merger -> merger.timeTag().stream().boxed())
            .collect(Collectors.toSet());
    times.keySet().retainAll(kept);
    times.putAll(Maps.filterKeys(result.state.columns, tag -> !kept.contains(tag)));
    if (clearList != null && draft.merged(clearList) != null) {
      Set<Object> filled =
          unlogged.stream()
              .filter(merger -> draft.merged(merger.column) != null)
              .map(merger -> merger.column.name)
              .collect(Collectors.toSet());
      Object[] names = (Object[]) Objects.requireNonNull(draft.merged(clearList));
      draft.set(
          clearList,
          clearList.toStored(
              Arrays.stream(names).filter(name -> !filled.contains(name)).toArray()));
    }
  }
}
