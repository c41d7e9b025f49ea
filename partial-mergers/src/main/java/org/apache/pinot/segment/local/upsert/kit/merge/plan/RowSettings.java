package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Derivations;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Draft;
import org.apache.pinot.segment.local.upsert.kit.merge.row.EventIds;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Inputs;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.transform.DerivationOrder;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** The settings that act on a whole row, bound to a schema: ids, conditions and expressions. */
final class RowSettings {
  final IdSettings ids;
  final @Nullable Column clearListColumn;
  final @Nullable EventIds eventIds;
  final @Nullable Term<Draft> condition;
  final Inputs inputs;

  final Derivations derivations;

  private final Set<Column> derived = new HashSet<>();
  private final Binding binding;
  private final Columns columns;
  private final Problems problems;
  private final Description description;

  RowSettings(Binding binding) {
    this.binding = binding;
    columns = binding.columns;
    problems = binding.problems;
    description = binding.description;
    ids = new IdSettings(binding);
    clearListColumn = bindClearList();
    derivations = bindTransforms();
    eventIds = ids.bindIds(derived);
    condition = bindCondition(Setting.MERGE_IF, binding.settings.mergeIf, Formula::overEvent);
    inputs =
        new Inputs(
            bindInputs(),
            bindCondition(Setting.RETRACT_IF, binding.settings.retractIf, Formula::overEventAlone));
  }

  /** Whether the kit itself maintains the column. */
  boolean isBookkeeping(Column column) {
    return column.equals(ids.stateColumn) || column.equals(clearListColumn);
  }

  /** Whether a rule or a user's merger decides the column. */
  boolean isMerged(Column column) {
    return !binding.table.identifiesOrOrders(column.name)
        && !isBookkeeping(column)
        && !derived.contains(column);
  }

  private @Nullable Column bindClearList() {
    String key = Setting.CLEAR_LIST.key;
    Column column =
        binding
            .settings
            .text(Setting.CLEAR_LIST)
            .flatMap(name -> binding.claims.claim(key, name))
            .orElse(null);
    if (column == null) {
      return null;
    }
    if (!column.array) {
      problems.add(
          key,
          "'" + column.name + "' holds a single value",
          "Use a column with singleValueField set to false");
    }
    if (column.type != DataType.STRING) {
      problems.add(
          key,
          "'" + column.name + "' is " + column.type + " and cannot hold names",
          "Use a multi-value STRING column");
    }
    binding.claims.requireNullable(key, column);
    description.setting(key, column.name);
    description.rule(column, "names of the cleared columns");
    return column;
  }

  private @Nullable Term<Draft> bindCondition(
      Setting setting, Optional<Expression> expression, Function<Formula, Term<Draft>> compiler) {
    String key = setting.key;
    Formula formula = expression.flatMap(parsed -> binding.formula(key, parsed)).orElse(null);
    if (formula == null) {
      return null;
    }
    description.setting(key, formula.describe());
    Term<Draft> term = problems.attempt(key, () -> compiler.apply(formula)).orElse(null);
    if (term != null && !term.isCondition()) {
      problems.add(
          key,
          "the expression gives " + term.type() + ", not true or false",
          "Write a condition, such as "
              + (setting == Setting.MERGE_IF ? "prev.state != 'CLOSED'" : "op = 'refund'"));
    }
    return term;
  }

  private Map<Column, Term<Draft>> bindInputs() {
    Map<Column, Term<Draft>> terms = new LinkedHashMap<>();
    for (Settings.ForColumn<Expression> setting : binding.settings.inputs) {
      String key = setting.key;
      Column target =
          binding
              .claims
              .find(key, setting.column)
              .filter(column -> takesInput(key, column))
              .orElse(null);
      Formula formula = setting.value.flatMap(value -> binding.formula(key, value)).orElse(null);
      if (target != null && terms.containsKey(target)) {
        problems.add(key, "it is given twice, in different spellings", "Keep one");
      } else if (target != null && formula != null) {
        description.input(target, formula.describe());
        problems
            .attempt(key, () -> formula.requireFits(formula.overEventAlone(), target))
            .ifPresent(term -> terms.put(target, term));
      }
    }
    return terms;
  }

  private boolean takesInput(String key, Column column) {
    if (!binding.claims.isOrdinary(key, column)) {
      return false;
    }
    if (column.equals(ids.idColumn)) {
      problems.add(
          key,
          "'" + column.name + "' is the event's id, which is needed before inputs are computed",
          "Compute it in ingestionConfig.transformConfigs");
      return false;
    }
    // Rules have claimed nothing yet, so any owner is one that leaves the column without a rule.
    Optional<String> owner = binding.claims.ownerOf(column);
    owner.ifPresent(other -> binding.claims.reportConflict(key, column, other));
    return owner.isEmpty();
  }

  private Derivations bindTransforms() {
    Map<String, Set<String>> inputs = new HashMap<>();
    Map<Column, Term<Draft>> terms = new HashMap<>();
    for (Settings.ForColumn<Expression> setting : binding.settings.transforms) {
      Column target = binding.claims.claim(setting.key, setting.column).orElse(null);
      Formula formula =
          setting.value.flatMap(value -> binding.formula(setting.key, value)).orElse(null);
      if (target != null) {
        derived.add(target);
      }
      if (target != null && formula != null) {
        inputs.put(target.name, formula.inputs());
        problems
            .attempt(setting.key, () -> bindTransform(setting.key, target, formula))
            .ifPresent(term -> terms.put(target, term));
      }
    }
    DerivationOrder order = new DerivationOrder(inputs);
    for (List<String> cycle : order.cycles()) {
      problems.add(
          Setting.TRANSFORM.key + cycle.get(0),
          "it refers to itself (" + String.join(" -> ", cycle) + ")",
          "Break the cycle; to build on a column's own stored value, use the expr rule");
    }
    Map<Column, Term<Draft>> transforms = new LinkedHashMap<>();
    for (String name : order.columns()) {
      Column target = columns.matching(name).get(0);
      if (terms.containsKey(target)) {
        transforms.put(target, terms.get(target));
      }
    }
    return new Derivations(transforms);
  }

  private Term<Draft> bindTransform(String key, Column target, Formula formula) {
    if (formula.readsPrevious()) {
      throw Problems.of(
          key,
          "a transform sees only the merged row, not prev",
          "Use " + Setting.MERGE.key + target.name + " with expr: to read the stored row");
    }
    if (binding.table.outOfOrderColumn != null
        && formula.inputs().contains(binding.table.outOfOrderColumn)) {
      throw Problems.of(
          key,
          "Pinot sets '" + binding.table.outOfOrderColumn + "' only after transforms have run",
          "Leave it out of the expression");
    }
    description.setting(Setting.TRANSFORM.key + target.name, formula.describe());
    description.rule(target, "transform: " + formula.describe());
    return formula.requireFits(formula.overMergedRow(), target);
  }
}
