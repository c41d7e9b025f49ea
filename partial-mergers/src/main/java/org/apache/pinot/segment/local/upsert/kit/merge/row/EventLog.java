package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.state.ColumnTimes;
import org.apache.pinot.segment.local.upsert.kit.merge.state.LoggedEvent;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StoredValues;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;
import org.jspecify.annotations.Nullable;

/** The columns whose values are kept for each event, because a late delete cannot do without. */
public final class EventLog {
  /** See {@link RowState#logTag}. */
  final int tag;

  final Column[] columns;

  /** Takes each column with its rule in words. */
  public EventLog(Map<Column, String> rules) {
    columns =
        rules.keySet().stream()
            .sorted(Comparator.comparing(column -> column.name))
            .toArray(Column[]::new);
    String meaning =
        Arrays.stream(columns)
            .map(
                column ->
                    column.name + '\0' + FieldTypes.typeOf(column.field) + '\0' + rules.get(column))
            .collect(Collectors.joining("\0"));
    tag = columns.length == 0 ? 0 : ColumnTimes.tag(meaning, "log") | 1;
  }

  boolean has(Column column) {
    return Arrays.asList(columns).contains(column);
  }

  void add(Draft draft) {
    if (columns.length > 0) {
      @Nullable Object[] values = new Object[columns.length];
      for (int i = 0; i < values.length; i++) {
        values[i] =
            draft.isUnavailable(columns[i]) ? StoredValues.UNAVAILABLE : draft.incoming(columns[i]);
      }
      Ledger ledger = draft.ledger();
      ledger.state.log.add(LoggedEvent.of(ledger.eventTime, draft.retracts, values));
    }
  }

  /** Gives a draft the values of a logged event. */
  void feed(LoggedEvent event, Draft draft) {
    @Nullable Object[] values = event.values(columns.length);
    draft.retracts = event.retracts;
    for (int i = 0; i < values.length; i++) {
      if (values[i] == StoredValues.UNAVAILABLE) {
        draft.feed(columns[i], null, true);
      } else if (values[i] != null) {
        draft.event.putValue(columns[i].name, values[i]);
        draft.event.removeNullValueField(columns[i].name);
      }
    }
  }
}
