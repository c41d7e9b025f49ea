package org.apache.pinot.segment.local.upsert.kit.cli.repair;

import java.util.Map;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.cli.table.RuleWords;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;

/**
 * A statement for one table.
 *
 * @param condition in Pinot's SQL; empty for all rows
 */
public record Change(
    boolean deletes,
    Map<String, Expression> assignments,
    String condition,
    Set<String> conditionColumns) {
  /** Whether a second run would change its rows again. */
  boolean buildsOnItself(TableDefinition table) {
    MergePlan plan = table.planInEffect();
    return assignments.values().stream()
        .flatMap(expression -> expression.identifiers().stream())
        .anyMatch(column -> assignments.containsKey(column) || RuleWords.isDerived(plan, column));
  }

  /** Deleted keys can have their times set, by a statement that names the delete column. */
  boolean reachesTombstones(TableDefinition table) {
    return !deletes
        && assignments.keySet().equals(Set.copyOf(table.comparisonColumns()))
        && conditionColumns.contains(table.upsert().getDeleteRecordColumn());
  }
}
