package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ColumnMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Draft;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Merging;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Placeholder;
import org.apache.pinot.segment.local.upsert.kit.merge.row.SeenIds;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.transform.EvaluationException;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.jspecify.annotations.Nullable;

/** Decides what an event does to its row, and in which order the parts of the plan run. */
final class BoundPlan implements RowMerger {
  private final List<FieldSpec> fields;
  private final Column[] all;
  private final Column[] comparison;
  private final Column[] copied;
  private final Column[] limitedArrays;
  private final @Nullable String deleteColumn;
  private final boolean mergesLateEvents;
  private final int maxArrayLength;
  private final Merging merging;
  private final @Nullable Placeholder placeholder;
  private final @Nullable SeenIds seenIds;
  private final @Nullable Term<Draft> condition;
  private final Column[] derived;
  private final List<Term<Draft>> derivations;

  BoundPlan(Table table, Settings settings, RowSettings row, Merging merging) {
    Columns columns = row.columns;
    fields = columns.all.stream().map(each -> each.field).collect(Collectors.toUnmodifiableList());
    all = columns.where(column -> true);
    comparison = columns.where(column -> table.comparisonColumns.contains(column.name));
    copied = columns.where(column -> !table.identifiesOrOrders(column.name));
    limitedArrays = columns.where(column -> column.array && !row.isBookkeeping(column));
    deleteColumn = table.deleteColumn;
    mergesLateEvents = settings.mergesLateEvents;
    maxArrayLength = settings.maxArrayLength;
    this.merging = merging;
    placeholder = settings.text(Setting.UNAVAILABLE_VALUE).map(Placeholder::new).orElse(null);
    seenIds = row.seenIds;
    condition = row.condition;
    derived = row.transforms.keySet().toArray(Column[]::new);
    derivations = List.copyOf(row.transforms.values());
  }

  @Override
  public List<FieldSpec> columns() {
    return fields;
  }

  @Override
  public MergeOutcome merge(GenericRow event, @Nullable StoredRow stored, boolean late) {
    Draft draft = new Draft(all.length, event, stored, placeholder);
    boolean delete = deleteColumn != null && BooleanUtils.toBoolean(event.getValue(deleteColumn));
    boolean update = draft.hasPrevious() && !delete;
    Object id = seenIds == null ? null : seenIds.idOf(draft);

    MergeOutcome declined = reasonToDecline(draft, id, update, late);
    if (declined != null) {
      if (!late) {
        copyStoredRow(draft);
      }
      return declined;
    }

    if (!delete) {
      merging.merge(draft, late);
    }
    // Pinot rebuilds each producer's position from the winning row alone, be it a tombstone.
    if (update || (stored != null && comparison.length > 1)) {
      carryComparisonValues(draft, late);
    }
    if (seenIds != null) {
      seenIds.remember(draft, id, late);
    }
    if (!delete) {
      derive(draft);
      checkArrayLengths(draft);
    }
    draft.commit(all);
    return late ? MergeOutcome.LATE_MERGED : MergeOutcome.APPLIED;
  }

  private @Nullable MergeOutcome reasonToDecline(
      Draft draft, @Nullable Object id, boolean update, boolean late) {
    if (seenIds != null && id != null && seenIds.contains(draft, id)) {
      return MergeOutcome.DUPLICATE;
    }
    if (late && !(mergesLateEvents && update)) {
      return MergeOutcome.LATE_SKIPPED;
    }
    if (late && seenIds != null && id != null && seenIds.isFull(draft)) {
      return MergeOutcome.LATE_UNVERIFIABLE;
    }
    try {
      return update && condition != null && !condition.holds(draft)
          ? MergeOutcome.CONDITION_FAILED
          : null;
    } catch (EvaluationException e) {
      throw new EventRefusedException(
          Setting.MERGE_IF.key,
          e.isOverflow() ? RefusalCause.OVERFLOW : RefusalCause.EXPRESSION_FAILED,
          e.reason(),
          e);
    }
  }

  /** Pinot writes the event whatever is decided here, so it must read as the row it follows. */
  private void copyStoredRow(Draft draft) {
    for (Column column : copied) {
      draft.set(column, draft.stored(column));
    }
    carryComparisonValues(draft, true);
    draft.commit(all);
  }

  private void carryComparisonValues(Draft draft, boolean evenTheEventsOwn) {
    for (Column column : comparison) {
      if (evenTheEventsOwn) {
        draft.carryComparison(column);
      } else if (draft.incoming(column) == null) {
        draft.set(column, draft.stored(column));
      }
    }
  }

  private void derive(Draft draft) {
    for (int i = 0; i < derived.length; i++) {
      draft.setComputed(derived[i], ColumnMerger.evaluate(derived[i], derivations.get(i), draft));
    }
  }

  private void checkArrayLengths(Draft draft) {
    for (Column column : limitedArrays) {
      int length = ArrayUtils.getLength(draft.merged(column));
      if (length > maxArrayLength && length > ArrayUtils.getLength(draft.previous(column))) {
        throw column.refusal(
            RefusalCause.TOO_LONG,
            "the array would have " + length + " values, and maxArrayLength is " + maxArrayLength);
      }
    }
  }
}
