package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.transform.DerivationOrder;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.kit.transform.InvalidExpressionException;

/** The columns that a table's ingestion transforms compute from other stored columns. */
public final class IngestedColumns {
  private IngestedColumns() {}

  /** By column, its transform as the config has it. */
  public static Map<String, String> transformsOf(TableDefinition table) {
    Map<String, String> transforms = new TreeMap<>();
    table
        .json()
        .at("/ingestionConfig/transformConfigs")
        .forEach(
            each ->
                transforms.put(
                    each.path("columnName").asText(), each.path("transformFunction").asText()));
    return transforms;
  }

  /** Each comes after those that it reads. */
  public static Map<String, Expression> of(TableDefinition table) {
    Table roles = Table.of(table.config(), table.upsert(), table.schema());
    Map<String, Expression> all = new HashMap<>();
    transformsOf(table)
        .forEach(
            (column, function) ->
                parse(function)
                    .filter(
                        expression ->
                            table.columns().contains(column)
                                && roles.roleOf(column).isEmpty()
                                && !roles.partitionColumns.contains(column)
                                && !expression.identifiers().isEmpty()
                                && table.columns().containsAll(expression.identifiers()))
                    .ifPresent(expression -> all.put(column, expression)));
    Map<String, Expression> ordered = new LinkedHashMap<>();
    new DerivationOrder(Maps.transformValues(all, Expression::identifiers))
        .columns()
        .forEach(column -> ordered.put(column, all.get(column)));
    return ordered;
  }

  /** Those that depend on these, without these. */
  public static Map<String, Expression> after(Set<String> changed, TableDefinition table) {
    Map<String, Expression> dependents = new LinkedHashMap<>();
    of(table)
        .forEach(
            (column, expression) -> {
              if (!changed.contains(column)
                  && expression.identifiers().stream()
                      .anyMatch(
                          input -> changed.contains(input) || dependents.containsKey(input))) {
                dependents.put(column, expression);
              }
            });
    return dependents;
  }

  /** Empty for Groovy. */
  private static Optional<Expression> parse(String function) {
    try {
      return Optional.of(Expression.parse(function));
    } catch (InvalidExpressionException e) {
      return Optional.empty();
    }
  }
}
