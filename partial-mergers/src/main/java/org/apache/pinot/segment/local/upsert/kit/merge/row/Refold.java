package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.state.LoggedEvent;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Merges logged events again, in their order, onto a page or onto nothing. */
public final class Refold {
  /** A row that exists only here. */
  static final class Row implements StoredRow {
    final @Nullable Object[] values;
    RowState state = new RowState();

    Row(int columns) {
      values = new Object[columns];
    }

    @Override
    public @Nullable Object value(int column) {
      return values[column];
    }

    @Override
    public boolean has(int column) {
      return true;
    }

    @Override
    public boolean isDeleted() {
      return false;
    }
  }

  private final Column[] all;
  private final Column[] keys;
  private final Column clock;
  private final StateColumn state;
  private final EventLog log;
  private final Merging merging;

  /** The merging includes whatever else the logged columns' rules may read of a row. */
  public Refold(
      Column[] all, Column[] keys, Column clock, StateColumn state, EventLog log, Merging merging) {
    this.all = all;
    this.keys = keys;
    this.clock = clock;
    this.state = state;
    this.log = log;
    this.merging = merging;
  }

  /** Only the logged columns of the result mean anything. The delete gives the key. */
  Row of(Draft delete, @Nullable StoredRow page, List<LoggedEvent> logged) {
    Row row = new Row(all.length);
    if (page != null) {
      Arrays.stream(all)
          .forEach(each -> row.values[each.position] = each.fromSegment(page.value(each.position)));
      byte[] bytes = (byte[]) Objects.requireNonNull(row.values[state.column.position]);
      row.state = StateFormat.read(bytes, state.column.name);
    }
    List<LoggedEvent> events = new ArrayList<>(logged);
    events.sort((left, right) -> Times.compare(left.time, right.time));
    for (LoggedEvent event : events) {
      merge(event, row, delete);
    }
    return row;
  }

  private void merge(LoggedEvent logged, Row row, Draft delete) {
    GenericRow event = new GenericRow();
    for (Column column : all) {
      event.putDefaultNullValue(column.name, column.standIn);
    }
    for (Column key : keys) {
      put(event, key, delete.incoming(key));
    }
    put(event, clock, clock.fromSegment(Times.plain(logged.time)));
    Object rowTime = row.state.rowTime;
    boolean late = Times.isBefore(logged.time, rowTime);
    StoredRow stored = rowTime == null ? null : row;
    Draft draft = new Draft(all.length, EventKind.of(stored, false, late), event, stored, null);
    draft.ledger = new Ledger(row.state, delete.ledger().pages, 0, logged.time, rowTime);
    log.feed(logged, draft);
    merging.merge(draft);
    if (late) {
      draft.keepPrevious(clock);
    }
    state.recordTimes(draft, late, false);
    if (draft.dependedOnOrder()) {
      delete.noteDependenceOnOrder();
    }
    for (Column column : all) {
      row.values[column.position] = draft.merged(column);
    }
  }

  private static void put(GenericRow event, Column column, @Nullable Object value) {
    if (value != null) {
      event.putValue(column.name, value);
      event.removeNullValueField(column.name);
    }
  }
}
