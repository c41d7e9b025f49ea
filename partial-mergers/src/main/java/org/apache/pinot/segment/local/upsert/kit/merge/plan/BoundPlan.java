package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Derivations;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Draft;
import org.apache.pinot.segment.local.upsert.kit.merge.row.EventIds;
import org.apache.pinot.segment.local.upsert.kit.merge.row.EventKind;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Fencing;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Inputs;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Merging;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Placeholder;
import org.apache.pinot.segment.local.upsert.kit.merge.row.StateColumn;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Deletes;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.state.HistoryCut;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Verdict;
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

  /** The key, on a table with merge settings: all events without one would merge into one row. */
  private final Column[] requiredKey;

  /** Those that Pinot needs in every row: its time, its partition and its flags. */
  private final Column[] needed;

  private final Column[] erased;
  private final @Nullable String deleteColumn;
  private final boolean mergesLateEvents;
  private final boolean erases;
  private final Merging merging;
  private final ArrayLimits arrayLimits;
  private final @Nullable Placeholder placeholder;
  private final @Nullable StateColumn state;
  private final @Nullable Fencing fencing;
  private final @Nullable EventIds ids;
  private final @Nullable Term<Draft> condition;
  private final Inputs inputs;
  private final Derivations derivations;

  private boolean dependedOnOrder;
  private @Nullable GenericRow skippedEvent;

  BoundPlan(
      Binding binding,
      RowSettings row,
      Merging merging,
      @Nullable History history,
      boolean mergesLateEvents,
      ToIntFunction<String> arrayCapacity) {
    Columns columns = binding.columns;
    Table table = binding.table;
    fields = columns.all.stream().map(each -> each.field).collect(Collectors.toUnmodifiableList());
    all = columns.where(column -> true);
    comparison = binding.comparisonColumns();
    boolean hasSettings = !binding.settings.mergeKeys().isEmpty();
    requiredKey = hasSettings ? binding.keyColumns() : new Column[0];
    copied = columns.where(column -> !table.identifiesOrOrders(column.name));
    needed = columns.where(column -> table.isNeededByPinot(column.name));
    erased = columns.where(column -> !table.isNeededByPinot(column.name));
    deleteColumn = table.deleteColumn;
    this.mergesLateEvents = mergesLateEvents;
    erases = binding.defaults.deletes() == Deletes.ERASE;
    this.merging = merging;
    state = history == null ? null : history.state;
    fencing = history == null ? null : history.fencing;
    arrayLimits = new ArrayLimits(binding, row, arrayCapacity);
    placeholder =
        binding.settings.text(Setting.UNAVAILABLE_VALUE).map(Placeholder::new).orElse(null);
    ids = row.eventIds;
    condition = row.condition;
    inputs = row.inputs;
    derivations = row.derivations;
  }

  @Override
  public List<FieldSpec> columns() {
    return fields;
  }

  @Override
  public boolean dependedOnOrder() {
    return dependedOnOrder;
  }

  @Override
  public boolean lackedId() {
    return ids != null && !ids.hasId();
  }

  @Override
  public @Nullable GenericRow skippedEvent() {
    return skippedEvent;
  }

  @Override
  public MergeOutcome merge(GenericRow event, @Nullable StoredRow stored, boolean late) {
    boolean delete = deleteColumn != null && BooleanUtils.toBoolean(event.getValue(deleteColumn));
    Draft draft =
        new Draft(all.length, EventKind.of(stored, delete, late), event, stored, placeholder);
    try {
      MergeOutcome outcome = decide(draft, stored);
      skippedEvent = null;
      if (outcome == MergeOutcome.LATE_SKIPPED || outcome == MergeOutcome.LATE_UNVERIFIABLE) {
        // A merge replaces a row's values and changes none, so a shallow copy keeps the event.
        skippedEvent = new GenericRow();
        skippedEvent.init(event);
      }
      draft.commit(all);
      dependedOnOrder = draft.dependedOnOrder();
      return outcome;
    } catch (EventRefusedException refusal) {
      rethrowFaultBehind(refusal);
      throw refusal;
    }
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

  private MergeOutcome decide(Draft draft, @Nullable StoredRow stored) {
    requireKey(draft);
    if (state != null) {
      state.read(draft);
    }
    MergeOutcome declined = reasonToDecline(draft);
    if (declined != null) {
      decline(draft, declined);
      return declined;
    }
    if (stored != null && stored.winsTie()) {
      throw comparison[0].refusal(
          RefusalCause.LOSES_TIE,
          "the merged row would tie with one in an uploaded segment that is newer than the"
              + " consuming one, and lose; send the event again after the next commit");
    }
    MergeOutcome outcome = draft.kind.isDelete() ? delete(draft) : update(draft);
    arrayLimits.check(draft);
    return outcome;
  }

  private void requireKey(Draft draft) {
    for (Column column : requiredKey) {
      if (draft.incoming(column) != null) {
        return;
      }
    }
    if (requiredKey.length > 0) {
      throw requiredKey[0].refusal(RefusalCause.BAD_VALUE, "the event has no primary key");
    }
  }

  private @Nullable MergeOutcome reasonToDecline(Draft draft) {
    if (ids != null && ids.isListed(draft)) {
      return MergeOutcome.DUPLICATE;
    }
    if (state != null && state.isFenced(draft)) {
      return MergeOutcome.FENCED;
    }
    EventKind kind = draft.kind;
    Verdict verdict = ids == null ? Verdict.NEW : ids.search(draft);
    if (verdict == Verdict.SEEN) {
      return MergeOutcome.DUPLICATE;
    }
    if (draft.losesByTime && !takesLate(kind)) {
      return MergeOutcome.LATE_SKIPPED;
    }
    if (verdict == Verdict.UNKNOWN && !(state != null && state.isSaidToBeNew(draft))) {
      return MergeOutcome.LATE_UNVERIFIABLE;
    }
    if (condition == null || !kind.isUpdate()) {
      return null;
    }
    if (kind.isLate()) {
      draft.noteDependenceOnOrder();
    }
    return Inputs.holds(Setting.MERGE_IF, condition, draft) ? null : MergeOutcome.CONDITION_FAILED;
  }

  /** Only a fence tells which side of a delete a late event is on. */
  private boolean takesLate(EventKind kind) {
    return (kind == EventKind.LATE_UPDATE || fencing != null)
        && (kind == EventKind.LATE_DELETE || mergesLateEvents);
  }

  /** Pinot writes the event whatever is decided here, so it must lose or read as the stored row. */
  private void decline(Draft draft, MergeOutcome reason) {
    // Sent again, it would be judged by a later row.
    boolean isRemembered = reason == MergeOutcome.CONDITION_FAILED && ids != null;
    if (isRemembered || !draft.losesByTime || (state != null && state.followsLargePage(draft))) {
      copyStoredRow(draft);
      if (isRemembered) {
        remember(draft);
      }
      if (isRemembered || (state != null && state.followsPage(draft))) {
        writeState(draft, true, !draft.hasPrevious());
      }
      arrayLimits.check(draft);
    } else if (state != null && erases && state.isFenced(draft)) {
      erase(draft);
    }
  }

  private MergeOutcome update(Draft draft) {
    boolean retracts = inputs.prepare(draft);
    if (state != null) {
      state.noteUpdate(draft);
    }
    merging.merge(draft);
    if (retracts && !draft.hasPrevious()) {
      for (Column column : needed) {
        draft.set(column, draft.incoming(column));
      }
    }
    boolean late = draft.kind.isLate();
    carryComparisonValues(draft, late);
    remember(draft);
    derivations.derive(draft);
    writeState(draft, late, false);
    return late ? MergeOutcome.LATE_MERGED : MergeOutcome.APPLIED;
  }

  private MergeOutcome delete(Draft draft) {
    remember(draft);
    if (fencing != null && draft.kind.isLate()) {
      return deleteLate(draft, fencing);
    } else if (fencing != null) {
      fencing.cut(draft);
    }
    carryComparisonValues(draft, false);
    if (erases) {
      erase(draft);
    }
    writeState(draft, false, true);
    return MergeOutcome.APPLIED;
  }

  /** The row keeps its time, since its newest event came after the delete. */
  private MergeOutcome deleteLate(Draft draft, Fencing fences) {
    HistoryCut cut = fences.cut(draft);
    copyStoredRow(draft);
    boolean isExact = true;
    if (cut != null && draft.hasPrevious()) {
      fences.takeBack(draft, cut);
      derivations.derive(draft);
      isExact = cut.isComplete();
      if (condition != null) {
        draft.noteDependenceOnOrder();
      }
    }
    writeState(draft, true, !draft.hasPrevious());
    return isExact ? MergeOutcome.LATE_DELETE_ERASED : MergeOutcome.LATE_DELETE_FENCED;
  }

  private void remember(Draft draft) {
    if (ids != null) {
      ids.remember(draft);
    }
  }

  private void writeState(Draft draft, boolean keepsStoredTime, boolean isTombstone) {
    if (state != null) {
      state.write(draft, keepsStoredTime, isTombstone);
    }
  }

  private void erase(Draft draft) {
    for (Column column : erased) {
      draft.set(column, null);
    }
  }

  private void copyStoredRow(Draft draft) {
    for (Column column : copied) {
      draft.set(column, draft.stored(column));
    }
    carryComparisonValues(draft, true);
  }

  /** Pinot rebuilds each producer's position from the winning row alone, be it a tombstone. */
  private void carryComparisonValues(Draft draft, boolean evenTheEventsOwn) {
    for (Column column : comparison) {
      if (evenTheEventsOwn) {
        draft.carryComparison(column);
      } else if ((draft.kind.isUpdate() || comparison.length > 1)
          && draft.incoming(column) == null) {
        draft.set(column, draft.stored(column));
      }
    }
  }
}
