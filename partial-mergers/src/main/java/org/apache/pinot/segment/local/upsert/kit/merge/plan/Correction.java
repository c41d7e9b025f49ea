package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ColumnMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Draft;
import org.apache.pinot.segment.local.upsert.kit.merge.row.EventKind;
import org.apache.pinot.segment.local.upsert.kit.merge.row.StateCorrection;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.recordtransformer.RecordTransformer;
import org.jspecify.annotations.Nullable;

/**
 * Sets columns of a stored row whatever their rules are, and derives the others again. One thread
 * uses it at a time.
 */
public final class Correction {
  private static final String SET = "SET";

  private final Column[] all;
  private final Map<Column, Term<Draft>> terms = new LinkedHashMap<>();
  private final RowSettings row;
  private final Table table;
  private final List<RecordTransformer> postMerge;
  private final ArrayLimits arrayLimits;
  private final @Nullable StateCorrection state;

  Correction(
      Binding binding,
      RowSettings row,
      @Nullable History history,
      Map<String, Expression> assignments,
      ToIntFunction<String> arrayCapacity) {
    this.row = row;
    table = binding.table;
    all = binding.columns.where(column -> true);
    postMerge = table.postMergeTransformers(binding.schema);
    arrayLimits = new ArrayLimits(binding, row, arrayCapacity);
    state =
        history == null
            ? null
            : new StateCorrection(
                history.state, binding.description.state().orElseThrow().columnsByTag());
    assignments.forEach(
        (name, expression) ->
            binding.problems.attempt(SET + " " + name, () -> bind(binding, name, expression)));
    binding.problems.throwIfAny();
  }

  private Term<Draft> bind(Binding binding, String name, Expression expression) {
    String key = SET + " " + name;
    Column target = binding.columns.require(key, name);
    reasonAgainst(target)
        .ifPresent(
            reason -> {
              throw Problems.of(key, "'" + target.name + "' " + reason, "Leave it out");
            });
    Formula formula = new Formula(key, expression, binding.columns);
    if (!formula.isComplete()) {
      throw Problems.of(
          key, "there is no function " + expression.unknownFunctions(), "Correct its name");
    }
    Term<Draft> term = formula.requireFits(formula.overMergedRow(), target);
    terms.put(target, term);
    return term;
  }

  private Optional<String> reasonAgainst(Column target) {
    if (terms.containsKey(target)) {
      return Optional.of("is set twice");
    } else if (table.comparisonColumns.equals(List.of(target.name))) {
      return Optional.empty();
    } else if (table.roleOf(target.name).isPresent()) {
      return table.roleOf(target.name).map(role -> "is a " + role);
    } else if (table.partitionColumns.contains(target.name)) {
      return Optional.of("decides the row's partition");
    }
    return row.isMerged(target) ? Optional.empty() : Optional.of("is derived or kept by the kit");
  }

  /**
   * Changes a copy of the stored row in place. With nothing to set, the state stays as it is.
   *
   * @throws EventRefusedException when a value cannot be computed or stored
   */
  public void apply(GenericRow copy, StoredRow stored) {
    Draft draft = new Draft(all.length, EventKind.UPDATE, copy, stored, null);
    // All read the row as it was.
    Map<Column, @Nullable Object> values = new LinkedHashMap<>();
    terms.forEach((target, term) -> values.put(target, ColumnMerger.evaluate(target, term, draft)));
    values.forEach((target, value) -> set(draft, target, value));
    if (!stored.isDeleted()) {
      row.derivations.derive(draft);
    }
    if (state != null && !terms.isEmpty()) {
      state.apply(draft, terms.keySet());
    }
    arrayLimits.check(draft);
    draft.commit(all);
    if (!stored.isDeleted()) {
      PostMergeTransforms.run(postMerge, copy);
    }
  }

  private void set(Draft draft, Column target, @Nullable Object value) {
    if (value == null && table.isNeededByPinot(target.name)) {
      throw target.refusal(RefusalCause.BAD_VALUE, "Pinot needs a value in this column");
    }
    draft.setComputed(target, value);
    Column list = row.clearListColumn;
    if (list != null && draft.merged(list) != null) {
      draft.set(
          list,
          list.toStored(
              ArrayUtils.removeAllOccurrences((Object[]) draft.merged(list), target.name)));
    }
  }

  /** The state of a page whose comparison value is lowered to this one. */
  public byte[] turnBack(byte[] page, Object time) {
    return Objects.requireNonNull(state).turnBack(page, time);
  }
}
