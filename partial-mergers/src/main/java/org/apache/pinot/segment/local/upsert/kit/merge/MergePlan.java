package org.apache.pinot.segment.local.upsert.kit.merge;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Throwables;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.Binder;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.CombinationChecks;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.Description;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PostMergeTransforms;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.StateChecks;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMerger;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMergerFactory;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** How one table merges events into rows: its settings, checked once. It is thread-safe. */
public final class MergePlan {
  private static final String MERGER_CLASS = "partialUpsertMergerClass";

  /** Absent for a FULL table. */
  private final @Nullable Binder binder;

  private final boolean usesKitSettings;
  private final Description description;
  private final List<SettingProblem> warnings;

  private MergePlan(
      @Nullable Binder binder, Settings settings, Description description, Problems problems) {
    this.binder = binder;
    this.description = description;
    usesKitSettings = !settings.mergeKeys().isEmpty();
    warnings = problems.warnings();
  }

  /**
   * Checks a FULL or PARTIAL table's settings.
   *
   * @param serverAllowsConsumptionDuringCommit the server's default for {@code
   *     allowPartialUpsertConsumptionDuringCommit}
   * @throws InvalidSettingsException with every problem found
   */
  public static MergePlan of(
      TableConfig config, Schema schema, boolean serverAllowsConsumptionDuringCommit) {
    UpsertConfig upsert = config.getUpsertConfig();
    if (upsert == null || upsert.getMode() == UpsertConfig.Mode.NONE) {
      throw Problems.of("upsertConfig", "upserts are not enabled", "Set mode to FULL or PARTIAL");
    }
    Problems problems = new Problems();
    Settings settings = Settings.withoutIndex(upsert.getMetadataManagerConfigs(), problems);
    return of(config, schema, serverAllowsConsumptionDuringCommit, settings, problems);
  }

  /** For the kit's manager, which has parsed the settings and may have found problems itself. */
  public static MergePlan of(
      TableConfig config,
      Schema schema,
      boolean serverAllowsConsumptionDuringCommit,
      Settings settings,
      Problems problems) {
    UpsertConfig upsert = Objects.requireNonNull(config.getUpsertConfig());
    Description description = new Description();
    List<Settings.ForColumn<RuleChoice>> rules = RuleChoice.allOf(settings, problems);
    CombinationChecks checks = new CombinationChecks(config, upsert, settings, problems);
    description.setting("mode", upsert.getMode());
    JsonNode postMerge = upsert.toJsonNode().path(PostMergeTransforms.FIELD);
    if (!postMerge.isEmpty()) {
      description.setting(PostMergeTransforms.FIELD, postMerge);
    }
    Binder binder = null;
    if (upsert.getMode() == UpsertConfig.Mode.PARTIAL) {
      Table table = Table.of(config, upsert, schema);
      checks.checkPartial(table, serverAllowsConsumptionDuringCommit);
      StateChecks.checkSettings(table, upsert, settings, rules, problems);
      PartialUpsertMerger ownMerger = null;
      String mergerClass = StringUtils.stripToEmpty(upsert.getPartialUpsertMergerClass());
      if (!mergerClass.isEmpty() && !mergerClass.equals(RuleMerger.class.getName())) {
        checks.checkOwnMerger(mergerClass);
        ownMerger = problems.attempt(MERGER_CLASS, () -> instantiate(table, upsert)).orElse(null);
      }
      binder = new Binder(table, settings, rules, ownMerger);
      binder.check(schema, problems, description);
      description
          .state()
          .ifPresent(state -> StateChecks.checkStorage(config, schema, state.column, problems));
    } else {
      checks.checkFull();
    }
    problems.throwIfAny();
    return new MergePlan(binder, settings, description, problems);
  }

  /**
   * Prepares a PARTIAL table's plan for one consuming segment.
   *
   * @throws InvalidSettingsException when the schema has lost or changed a column that settings use
   */
  public RowMerger bind(Schema consumingSegmentSchema) {
    return bind(consumingSegmentSchema, Binder.ANY_LENGTH);
  }

  /** As {@link #bind(Schema)}, given the most values that the segment takes in each array. */
  public RowMerger bind(Schema consumingSegmentSchema, ToIntFunction<String> arrayCapacity) {
    if (binder == null) {
      throw new IllegalStateException("A FULL table merges nothing");
    }
    return binder.bind(consumingSegmentSchema, arrayCapacity);
  }

  /** Whether the name is one of the kit's settings, however it is spelled. */
  public static boolean isSetting(String name) {
    return Setting.of(name).isPresent() || Setting.isOfKeys(name) || NextSettings.isNext(name);
  }

  /** Whether any setting but the index's is given. */
  public boolean usesKitSettings() {
    return usesKitSettings;
  }

  /** The plan in one line. */
  public String describe() {
    return description.oneLine();
  }

  /** Equal for equal plans however they are spelled; not negative, and exact as a double. */
  public long fingerprint() {
    return description.fingerprint();
  }

  /** What decides the column, in a few words. */
  public String ruleOf(String column) {
    if (binder == null) {
      return "replaced with the row";
    }
    return description.ruleOf(column).orElse(binder.fallbackRuleOf(column));
  }

  /** What it keeps in the state column, if it has one. */
  public Optional<StateLayout> state() {
    return description.state();
  }

  /** What is allowed but likely to disappoint. */
  public List<SettingProblem> warnings() {
    return warnings;
  }

  private static PartialUpsertMerger instantiate(Table table, UpsertConfig upsert) {
    try {
      return PartialUpsertMergerFactory.getPartialUpsertMerger(
          table.keyColumns, table.comparisonColumns, upsert);
    } catch (RuntimeException | LinkageError e) {
      throw Problems.of(
          MERGER_CLASS,
          upsert.getPartialUpsertMergerClass()
              + " cannot be created ("
              + Throwables.getRootCause(e)
              + ")",
          "Put it on the class path, with a public constructor (List, List, UpsertConfig)");
    }
  }
}
