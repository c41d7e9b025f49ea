package org.apache.pinot.segment.local.upsert.kit.cli.table;

import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;

/** Reads what {@link MergePlan#ruleOf} says of a column. */
public final class RuleWords {
  private RuleWords() {}

  /** Without the rule's options. */
  public static String nameOf(MergePlan plan, String column) {
    return plan.ruleOf(column).replaceFirst("(?s)[(, ].*", "");
  }

  public static boolean isDerived(MergePlan plan, String column) {
    return plan.ruleOf(column).startsWith("transform:");
  }
}
