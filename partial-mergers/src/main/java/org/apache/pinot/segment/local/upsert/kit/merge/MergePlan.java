package org.apache.pinot.segment.local.upsert.kit.merge;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;

/** How one table merges events into rows: its settings, checked once. It is thread-safe. */
public abstract class MergePlan {
  /**
   * Checks a FULL or PARTIAL table's settings.
   *
   * @param serverAllowsConsumptionDuringCommit the server's default for {@code
   *     allowPartialUpsertConsumptionDuringCommit}
   * @throws InvalidSettingsException with every problem found
   */
  public static MergePlan of(
      TableConfig config, Schema schema, boolean serverAllowsConsumptionDuringCommit) {
    return Planner.KIT.plan(config, schema, serverAllowsConsumptionDuringCommit);
  }

  /** Whether the name is one of the kit's settings, however it is spelled. */
  public static boolean isSetting(String name) {
    return Planner.KIT.isSetting(name);
  }

  /**
   * Prepares a PARTIAL table's plan for one consuming segment.
   *
   * @throws InvalidSettingsException when the schema has lost or changed a column that settings use
   */
  public abstract RowMerger bind(Schema consumingSegmentSchema);

  /** As {@link #bind(Schema)}, given the most values that the segment takes in each array. */
  public abstract RowMerger bind(
      Schema consumingSegmentSchema, ToIntFunction<String> arrayCapacity);

  /** Whether any setting but the index's is given. */
  public abstract boolean usesKitSettings();

  /** The plan in one line. */
  public abstract String describe();

  /** Equal for equal plans however they are spelled; not negative, and exact as a double. */
  public abstract long fingerprint();

  /** What decides the column, in a few words. */
  public abstract String ruleOf(String column);

  /** What it keeps in the state column, if it has one. */
  public abstract Optional<StateLayout> state();

  /** How far ahead of the clock an event's time may be; empty if there is no limit. */
  public Optional<Duration> maxTimeAhead() {
    return Optional.empty();
  }

  /** What is allowed but likely to disappoint. */
  public abstract List<SettingProblem> warnings();
}
