package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Need;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMerger;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMergerFactory;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;

/** A table's settings, checked once against each other and its schema. */
public final class CheckedPlan extends MergePlan {
  private static final String MERGER_CLASS = "partialUpsertMergerClass";

  private final Binder binder;
  private final boolean merges;

  private final boolean usesKitSettings;
  private final boolean hasEventIds;
  private final Optional<Duration> maxTimeAhead;
  private final Description description;
  private final List<SettingProblem> warnings;

  private CheckedPlan(
      Binder binder,
      boolean merges,
      Settings settings,
      Description description,
      Problems problems) {
    this.merges = merges;
    this.binder = binder;
    this.description = description;
    usesKitSettings = !settings.mergeKeys().isEmpty();
    hasEventIds = settings.has(Setting.EVENT_ID);
    maxTimeAhead = settings.maxTimeAhead;
    warnings = problems.warnings();
  }

  static MergePlan check(
      TableConfig config, Schema schema, boolean serverAllowsConsumptionDuringCommit) {
    UpsertConfig upsert = config.getUpsertConfig();
    if (upsert == null || upsert.getMode() == UpsertConfig.Mode.NONE) {
      throw Problems.of("upsertConfig", "upserts are not enabled", "Set mode to FULL or PARTIAL");
    }
    Problems problems = new Problems();
    Settings settings = Settings.withoutIndex(upsert.getMetadataManagerConfigs(), problems);
    return check(config, schema, serverAllowsConsumptionDuringCommit, settings, problems);
  }

  /** For the kit's manager, which has parsed the settings and may have found problems itself. */
  public static MergePlan check(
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
    Binder binder;
    Table table = Table.of(config, upsert, schema);
    boolean merges = upsert.getMode() == UpsertConfig.Mode.PARTIAL;
    if (merges) {
      checks.checkPartial(table, serverAllowsConsumptionDuringCommit);
      checks.checkTimeAhead(table, schema);
      Conflicts conflicts = new Conflicts(settings, rules, problems);
      conflicts.check(table);
      PartialUpsertMerger ownMerger = null;
      String mergerClass = StringUtils.stripToEmpty(upsert.getPartialUpsertMergerClass());
      if (!mergerClass.isEmpty() && !mergerClass.equals(RuleMerger.class.getName())) {
        conflicts.lacks(
            Need.KIT_RULES,
            "the columns are merged by " + MERGER_CLASS + " " + mergerClass,
            "Remove this setting or the class");
        ownMerger = problems.attempt(MERGER_CLASS, () -> instantiate(table, upsert)).orElse(null);
      }
      binder = new Binder(table, settings, rules, ownMerger);
      binder.check(schema, problems, description);
      description.state().ifPresent(state -> checks.checkStateStorage(schema, state.column()));
    } else {
      checks.checkFull();
      binder = new Binder(table, settings, List.of(), null);
    }
    problems.throwIfAny();
    return new CheckedPlan(binder, merges, settings, description, problems);
  }

  @Override
  public RowMerger bind(Schema consumingSegmentSchema) {
    return bind(consumingSegmentSchema, Binder.ANY_LENGTH);
  }

  @Override
  public RowMerger bind(Schema consumingSegmentSchema, ToIntFunction<String> arrayCapacity) {
    if (!merges) {
      throw new IllegalStateException("A FULL table merges nothing");
    }
    return binder.bind(consumingSegmentSchema, arrayCapacity);
  }

  /**
   * Prepares to set columns of stored rows, on a FULL table too.
   *
   * @throws InvalidSettingsException when a column cannot be set so
   */
  public Correction correction(
      Schema schema, Map<String, Expression> assignments, ToIntFunction<String> arrayCapacity) {
    return binder.correction(schema, assignments, arrayCapacity);
  }

  public boolean hasEventIds() {
    return hasEventIds;
  }

  /** Whether an event that is merged a second time can change its row again. */
  public boolean countsRepeats(Schema schema) {
    return merges && binder.countsRepeats(schema);
  }

  @Override
  public boolean usesKitSettings() {
    return usesKitSettings;
  }

  @Override
  public String describe() {
    return description.oneLine();
  }

  @Override
  public long fingerprint() {
    return description.fingerprint();
  }

  @Override
  public String ruleOf(String column) {
    if (!merges) {
      return "replaced with the row";
    }
    return description.ruleOf(column).orElse(binder.fallbackRuleOf(column));
  }

  @Override
  public Optional<StateLayout> state() {
    return description.state().map(StateLayout.class::cast);
  }

  @Override
  public Optional<Duration> maxTimeAhead() {
    return maxTimeAhead;
  }

  @Override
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
