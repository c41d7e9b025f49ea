package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Draft;
import org.apache.pinot.segment.local.upsert.kit.merge.row.SeenIds;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.transform.DerivationOrder;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** The settings that act on a whole row, bound to a schema: ids, the condition and transforms. */
final class RowSettings {
  final Columns columns;
  final @Nullable Column seenColumn;
  final @Nullable Column clearListColumn;
  final @Nullable SeenIds seenIds;
  final @Nullable Term<Draft> condition;

  /** In the order in which they must run. */
  final Map<Column, Term<Draft>> transforms = new LinkedHashMap<>();

  private final Set<Column> derived = new HashSet<>();
  private final Table table;
  private final Claims claims;
  private final Problems problems;
  private final Description description;

  RowSettings(
      Table table,
      Settings settings,
      Columns columns,
      Claims claims,
      Problems problems,
      Description description) {
    this.table = table;
    this.columns = columns;
    this.claims = claims;
    this.problems = problems;
    this.description = description;
    seenColumn = list(settings, Setting.SEEN_COLUMN, "ids of the applied events");
    clearListColumn = list(settings, Setting.CLEAR_LIST, "names of the cleared columns");
    if (clearListColumn != null && clearListColumn.type != DataType.STRING) {
      problems.add(
          Setting.CLEAR_LIST.key,
          "'" + clearListColumn.name + "' is " + clearListColumn.type + " and cannot hold names",
          "Use a multi-value STRING column");
    }
    bindTransforms(settings);
    seenIds = bindEventIds(settings);
    condition = settings.mergeIf.flatMap(this::bindCondition).orElse(null);
  }

  /** Whether the kit itself maintains the column. */
  boolean isBookkeeping(Column column) {
    return column.equals(seenColumn) || column.equals(clearListColumn);
  }

  /** Whether a rule or a user's merger decides the column. */
  boolean isMerged(Column column) {
    return !table.identifiesOrOrders(column.name)
        && !isBookkeeping(column)
        && !derived.contains(column);
  }

  private @Nullable Column list(Settings settings, Setting setting, String contents) {
    Column column =
        settings.text(setting).flatMap(name -> claims.claim(setting.key, name)).orElse(null);
    if (column == null) {
      return null;
    }
    if (!column.array) {
      problems.add(
          setting.key,
          "'" + column.name + "' holds a single value",
          "Use a column with singleValueField set to false");
    }
    claims.requireNullable(setting.key, column);
    description.setting(setting.key, column.name);
    description.rule(column, contents);
    return column;
  }

  private @Nullable SeenIds bindEventIds(Settings settings) {
    String key = Setting.EVENT_ID.key;
    Column id =
        settings.text(Setting.EVENT_ID).flatMap(name -> claims.find(key, name)).orElse(null);
    if (id == null) {
      return null;
    }
    if (id.array || id.type == DataType.MAP || id.type == DataType.BOOLEAN) {
      problems.add(
          key,
          "'" + id.name + "' is " + Column.typeOf(id.field) + " and cannot identify an event",
          "Use a single-value column of text, numbers or bytes");
    } else if (table.keyColumns.contains(id.name)) {
      problems.add(
          key,
          "'" + id.name + "' is a primary key column, so every update would look like a repeat",
          "Use a column that differs between the events of a key");
    } else if (derived.contains(id)) {
      problems.add(
          key,
          "'" + id.name + "' is derived after the merge, and the id is needed before it",
          "Compute the id in ingestionConfig.transformConfigs");
    } else if (seenColumn != null) {
      checkHoldsIds(seenColumn, id);
    }
    description.setting(key, id.name);
    description.setting(Setting.KEEP.key, settings.keep);
    return seenColumn == null ? null : new SeenIds(id, seenColumn, settings.keep);
  }

  private void checkHoldsIds(Column seen, Column id) {
    DataType idType = id.type.getStoredType();
    DataType seenType = seen.type.getStoredType();
    boolean sameKind =
        (seenType == idType && seen.type != DataType.BOOLEAN)
            || (seenType == DataType.LONG && idType == DataType.INT);
    if (!sameKind && seen.type != DataType.STRING) {
      problems.add(
          Setting.SEEN_COLUMN.key,
          "'" + seen.name + "' is " + seen.type + " and cannot hold ids of type " + id.type,
          "Give it the id column's type, or STRING");
    } else if (idType == DataType.STRING && seen.maxLength < id.maxLength) {
      problems.add(
          Setting.SEEN_COLUMN.key,
          "the maxLength of '" + seen.name + "' is below that of '" + id.name + "'",
          "Give both columns the same limit");
    }
  }

  private Optional<Term<Draft>> bindCondition(Expression expression) {
    String key = Setting.MERGE_IF.key;
    Optional<Formula> formula = formula(key, expression);
    formula.ifPresent(found -> description.setting(key, found.describe()));
    Optional<Term<Draft>> term = formula.flatMap(found -> problems.attempt(key, found::overEvent));
    if (term.isPresent() && !term.get().isCondition()) {
      problems.add(
          key,
          "the expression gives " + term.get().type() + ", not true or false",
          "Write a condition, such as prev.state != 'CLOSED'");
    }
    return term;
  }

  /** Finds the expression's columns; empty when it has a mistake, which is then reported. */
  Optional<Formula> formula(String key, Expression expression) {
    return problems
        .attempt(key, () -> new Formula(key, expression, columns))
        .filter(Formula::isComplete);
  }

  private void bindTransforms(Settings settings) {
    Map<String, Set<String>> inputs = new HashMap<>();
    Map<Column, Term<Draft>> terms = new HashMap<>();
    for (Settings.ForColumn<Expression> setting : settings.transforms) {
      Column target = claims.claim(setting.key, setting.column).orElse(null);
      Formula formula = setting.value.flatMap(value -> formula(setting.key, value)).orElse(null);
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
    for (String name : order.columns()) {
      Column target = columns.matching(name).get(0);
      if (terms.containsKey(target)) {
        transforms.put(target, terms.get(target));
      }
    }
  }

  private Term<Draft> bindTransform(String key, Column target, Formula formula) {
    if (formula.readsPrevious()) {
      throw Problems.of(
          key,
          "a transform sees only the merged row, not prev",
          "Use " + Setting.MERGE.key + target.name + " with expr: to read the stored row");
    }
    if (table.outOfOrderColumn != null && formula.inputs().contains(table.outOfOrderColumn)) {
      throw Problems.of(
          key,
          "Pinot sets '" + table.outOfOrderColumn + "' only after transforms have run",
          "Leave it out of the expression");
    }
    description.setting(Setting.TRANSFORM.key + target.name, formula.describe());
    description.rule(target, "transform: " + formula.describe());
    return formula.requireFits(formula.overMergedRow(), target);
  }
}
