package org.apache.pinot.segment.local.upsert.kit.cli.check;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PlanSchedule;

/** Finds the columns whose accumulated values a change of rules would replace at the next event. */
public final class Overwrites {
  /** Of a rule in the words of {@link MergePlan#ruleOf}. */
  private static final Pattern REPLACES =
      Pattern.compile(
          "(?s)(overwrite|force_overwrite|transform:|version"
              + " of|latest(?!\\([^)]*limit=)|expr:(?!.*\\bprev\\.))(?![a-z_]).*");

  private Overwrites() {}

  /** One line for each. A rollout that has begun has two sets of rules, and both count. */
  public static List<String> of(TableDefinition running, TableDefinition result) {
    if (!running.isPartial()) {
      return List.of();
    }
    MergePlan next = result.settings().mergePlan();
    PlanSchedule schedule = running.schedule();
    return Stream.concat(
            schedule.plain().stream(), schedule.nextAt(System.currentTimeMillis()).stream())
        .flatMap(
            old ->
                running.columns().stream()
                    .filter(column -> !replaces(old, column) && replaces(next, column))
                    .map(
                        column ->
                            column
                                + " ("
                                + old.ruleOf(column)
                                + " -> "
                                + next.ruleOf(column)
                                + ")"))
        .distinct()
        .toList();
  }

  public static boolean replaces(MergePlan plan, String column) {
    return REPLACES.matcher(plan.ruleOf(column)).matches();
  }
}
