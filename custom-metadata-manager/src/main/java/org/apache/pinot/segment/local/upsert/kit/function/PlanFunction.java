package org.apache.pinot.segment.local.upsert.kit.function;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.upsert.ChosenPlan;
import org.apache.pinot.spi.annotations.ScalarFunction;

/** Lets SQL ask each replica how it merges. Pinot finds functions in packages of this name. */
public final class PlanFunction {
  public static final String NAME = "upsertKitPlan";

  private static final Map<String, ChosenPlan> BY_PARTITION = new ConcurrentHashMap<>();

  private PlanFunction() {}

  /**
   * For any segment of a stream partition: the partition's newest consuming segment on this server,
   * its plan's fingerprint and its {@link ChosenPlan.Source}, separated by commas. It is empty if
   * the kit merges no such partition here.
   */
  @ScalarFunction
  public static String upsertKitPlan(String segment) {
    ChosenPlan chosen = BY_PARTITION.get(partitionOf(segment));
    return chosen == null
        ? ""
        : chosen.segment + "," + chosen.plan.fingerprint() + "," + chosen.source;
  }

  public static void publish(ChosenPlan chosen) {
    BY_PARTITION.put(partitionOf(chosen.segment), chosen);
  }

  public static void withdraw(ChosenPlan chosen) {
    BY_PARTITION.remove(partitionOf(chosen.segment), chosen);
  }

  private static String partitionOf(String segment) {
    String[] parts = StringUtils.splitByWholeSeparator(segment, "__");
    // A stream's segment is table__partition__sequence__time, and an upload has a prefix more.
    int table = Math.max(0, parts.length - 4);
    return parts.length < 4 ? segment : parts[table] + "__" + parts[table + 1];
  }
}
