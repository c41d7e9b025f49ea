package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.Optional;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.spi.data.Schema;

/** What every step needs that ties a table's settings to one schema. */
final class Binding {
  final Table table;
  final Settings settings;
  final Schema schema;
  final Columns columns;
  final Claims claims;
  final Defaults defaults;
  final Problems problems;
  final Description description;

  Binding(
      Table table, Settings settings, Schema schema, Problems problems, Description description) {
    this.table = table;
    this.schema = schema;
    this.settings = settings;
    this.problems = problems;
    this.description = description;
    defaults = new Defaults(table, settings);
    columns = new Columns(table, schema);
    claims = new Claims(table, columns, problems);
  }

  /** Finds the expression's columns; empty when it has a mistake, which is then reported. */
  Optional<Formula> formula(String key, Expression expression) {
    return problems
        .attempt(key, () -> new Formula(key, expression, columns))
        .filter(Formula::isComplete);
  }

  Column[] keyColumns() {
    return columns.where(column -> table.keyColumns.contains(column.name));
  }

  /** In the config's order. */
  Column[] comparisonColumns() {
    return table.comparisonColumns.stream()
        .flatMap(name -> columns.matching(name).stream().limit(1))
        .toArray(Column[]::new);
  }
}
