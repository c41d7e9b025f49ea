package org.apache.pinot.segment.local.upsert.kit.tuner;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.pinot.controller.helix.core.PinotHelixResourceManager;
import org.apache.pinot.controller.tuner.TableConfigTuner;
import org.apache.pinot.controller.tuner.Tuner;
import org.apache.pinot.segment.local.upsert.kit.config.DedupSettings;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.config.TableSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PlanSchedule;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.upsert.kit.release.Validators;
import org.apache.pinot.spi.config.ConfigUtils;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Has a controller reject tables with wrong kit settings. Pinot discovers no validators, but makes
 * each tuner once as a controller starts, so this is a tuner that registers one and tunes nothing.
 */
@Tuner(name = "upsertKitValidation")
public final class ValidatingTuner implements TableConfigTuner {
  public ValidatingTuner() {
    if (PinotRelease.runsOnSupported() && Feature.VALIDATORS.isPresent()) {
      Validators.register(ValidatingTuner::objectionTo);
    }
  }

  private static Optional<String> objectionTo(TableConfig given, @Nullable Schema schema) {
    if (schema == null || !(given.isUpsertEnabled() || given.isDedupEnabled())) {
      return Optional.empty();
    }
    TableConfig table = ConfigUtils.applyConfigWithEnvVariablesAndSystemProperties(given);
    try {
      if (table.isUpsertEnabled()) {
        check(table, schema);
      } else {
        checkDedup(table, schema);
      }
      return Optional.empty();
    } catch (InvalidSettingsException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  /** A table that names no manager runs on the servers' default, which a controller cannot know. */
  private static void check(TableConfig table, Schema schema) {
    UpsertConfig upsert = Objects.requireNonNull(table.getUpsertConfig());
    String manager = upsert.getMetadataManagerClass();
    Map<String, String> settings =
        Objects.requireNonNullElse(upsert.getMetadataManagerConfigs(), Map.of());
    if (ManagerNames.UPSERT.equals(manager)
        || (manager == null && settings.keySet().stream().anyMatch(MergePlan::isSetting))) {
      PlanSchedule schedule =
          TableSettings.schedule(
              table, settings, schema, new PinotConfiguration(), PinotRelease.running());
      List<SettingProblem> mistakes = new ArrayList<>(schedule.plainMistakes());
      mistakes.addAll(schedule.nextMistakes());
      if (!mistakes.isEmpty()) {
        throw new InvalidSettingsException(mistakes);
      }
    } else if (ManagerNames.DEDUP.equals(manager)) {
      throw new InvalidSettingsException(
          List.of(ManagerNames.ofOtherKind("upsertConfig", ManagerNames.UPSERT)));
    } else if (RuleMerger.class.getName().equals(upsert.getPartialUpsertMergerClass())) {
      Table columns = Table.of(table, upsert, schema);
      new RuleMerger(columns.keyColumns, columns.comparisonColumns, upsert);
    }
  }

  private static void checkDedup(TableConfig table, Schema schema) {
    String manager = Objects.requireNonNull(table.getDedupConfig()).getMetadataManagerClass();
    if (ManagerNames.UPSERT.equals(manager)) {
      throw new InvalidSettingsException(
          List.of(ManagerNames.ofOtherKind("dedupConfig", ManagerNames.DEDUP)));
    } else if (ManagerNames.DEDUP.equals(manager)) {
      new DedupSettings(table, schema, new PinotConfiguration());
    }
  }

  @Override
  public TableConfig apply(
      @Nullable PinotHelixResourceManager cluster,
      TableConfig table,
      Schema schema,
      Map<String, String> properties) {
    return table;
  }

  @Override
  public TableConfig apply(
      @Nullable PinotHelixResourceManager cluster,
      TableConfig table,
      Schema schema,
      Map<String, String> properties,
      Map<String, String> headers) {
    return table;
  }
}
