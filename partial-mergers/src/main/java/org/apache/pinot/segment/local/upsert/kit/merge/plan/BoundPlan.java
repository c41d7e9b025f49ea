package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ColumnMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Draft;
import org.apache.pinot.segment.local.upsert.kit.merge.row.EventKind;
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
  private final Column[] arrays;
  private final int[] capacities;
  private final int[] growthLimits;
  private final @Nullable String deleteColumn;
  private final boolean mergesLateEvents;

  private final Merging merging;
  private final @Nullable Placeholder placeholder;
  private final @Nullable SeenIds seenIds;
  private final @Nullable Term<Draft> condition;
  private final Column[] derived;
  private final List<Term<Draft>> derivations;

  BoundPlan(
      Table table,
      Settings settings,
      RowSettings row,
      Merging merging,
      ToIntFunction<String> arrayCapacity) {
    Columns columns = row.columns;
    fields = columns.all.stream().map(each -> each.field).collect(Collectors.toUnmodifiableList());
    all = columns.where(column -> true);
    comparison = columns.where(column -> table.comparisonColumns.contains(column.name));
    copied = columns.where(column -> !table.identifiesOrOrders(column.name));
    arrays = columns.where(column -> column.array);
    capacities =
        Arrays.stream(arrays).mapToInt(column -> arrayCapacity.applyAsInt(column.name)).toArray();
    growthLimits =
        Arrays.stream(arrays)
            .mapToInt(
                column -> row.isBookkeeping(column) ? Integer.MAX_VALUE : settings.maxArrayLength)
            .toArray();
    deleteColumn = table.deleteColumn;
    mergesLateEvents = settings.mergesLateEvents;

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
    boolean delete = deleteColumn != null && BooleanUtils.toBoolean(event.getValue(deleteColumn));
    EventKind kind = EventKind.of(stored, delete, late);
    try {
      return merge(new Draft(all.length, kind, event, stored, placeholder), stored);
    } catch (EventRefusedException refusal) {
      rethrowFaultBehind(refusal);
      throw refusal;
    }
  }

  private MergeOutcome merge(Draft draft, @Nullable StoredRow stored) {
    EventKind kind = draft.kind;
    Object id = seenIds == null ? null : seenIds.idOf(draft);
    MergeOutcome declined = reasonToDecline(draft, id);
    if (declined != null) {
      if (!kind.isLate()) {
        copyStoredRow(draft);
      }
      return declined;
    }
    if (stored != null && stored.winsTie()) {
      throw comparison[0].refusal(
          RefusalCause.LOSES_TIE,
          "the merged row would tie with one in an uploaded segment that is newer than the"
              + " consuming one, and lose; send the event again after the next commit");
    }
    if (kind != EventKind.DELETE) {
      merging.merge(draft);
    }
    // Pinot rebuilds each producer's position from the winning row alone, be it a tombstone.
    if (kind.isUpdate() || (stored != null && comparison.length > 1)) {
      carryComparisonValues(draft, kind.isLate());
    }
    if (seenIds != null) {
      seenIds.remember(draft, id);
    }
    if (kind != EventKind.DELETE) {
      derive(draft);
    }
    commit(draft);
    return kind.isLate() ? MergeOutcome.LATE_MERGED : MergeOutcome.APPLIED;
  }

  /**
   * An Error, such as a missing class, is the server's fault and must not cost the event, however a
   * function or rule has wrapped it. Only a stack overflow comes of the event's own values.
   */
  static void rethrowFaultBehind(EventRefusedException refusal) {
    for (Throwable cause : ExceptionUtils.getThrowableList(refusal)) {
      if (cause instanceof Error && !(cause instanceof StackOverflowError)) {
        throw (Error) cause;
      }
    }
  }

  private @Nullable MergeOutcome reasonToDecline(Draft draft, @Nullable Object id) {
    EventKind kind = draft.kind;
    if (seenIds != null && id != null && seenIds.contains(draft, id)) {
      return MergeOutcome.DUPLICATE;
    }
    if (kind == EventKind.OUTDATED || (kind.isLate() && !mergesLateEvents)) {
      return MergeOutcome.LATE_SKIPPED;
    }
    if (kind.isLate() && seenIds != null && id != null && seenIds.isFull(draft)) {
      return MergeOutcome.LATE_UNVERIFIABLE;
    }
    try {
      return kind.isUpdate() && condition != null && !condition.holds(draft)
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
    commit(draft);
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

  private void commit(Draft draft) {
    for (int i = 0; i < arrays.length; i++) {
      checkLength(draft, arrays[i], growthLimits[i], capacities[i]);
    }
    draft.commit(all);
  }

  /** An array has grown when it is longer than both the event's and the stored one. */
  private static void checkLength(Draft draft, Column column, int growthLimit, int capacity) {
    int length = ArrayUtils.getLength(draft.merged(column));
    boolean grewTooLong =
        length > growthLimit
            && length > ArrayUtils.getLength(draft.incoming(column))
            && length > ArrayUtils.getLength(draft.previous(column));
    if (grewTooLong || length > capacity) {
      throw column.refusal(
          RefusalCause.TOO_LONG,
          "the array would have "
              + length
              + " values, and "
              + (grewTooLong
                  ? "maxArrayLength is " + growthLimit
                  : "the consuming segment has room for " + capacity));
    }
  }
}
