package org.apache.pinot.segment.local.upsert.kit.config;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.pinot.segment.local.upsert.kit.expiry.FutureLimit;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.CheckedPlan;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PlanSchedule;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.CommonConstants.Server.Upsert;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;

/** All that the kit takes from a table's configuration, parsed and checked once. */
public final class TableSettings {
  private final MergePlan mergePlan;
  private final KeySettings keys;

  private TableSettings(
      TableConfig table, Schema schema, PinotConfiguration server, PinotRelease release) {
    UpsertConfig upsert = Objects.requireNonNull(table.getUpsertConfig(), "No upsertConfig");
    List<String> comparisonColumns = Table.comparisonColumnsOf(table);
    Problems problems = new Problems();
    Settings settings = new Settings(upsert.getMetadataManagerConfigs(), problems);
    if (settings.compactIndex) {
      SchemaChecks.checkCompactUpserts(upsert, problems);
      SchemaChecks.checkCompactIndex(table, schema, problems);
    }
    SchemaChecks.checkConfig(table, upsert, schema, release, problems);
    if (!SchemaChecks.checkColumns(schema, comparisonColumns, problems)) {
      problems.throwIfAny();
    }
    boolean hasTtl = upsert.getMetadataTTL() > 0 || upsert.getDeletedKeysTTL() > 0;
    FieldSpec time =
        hasTtl && comparisonColumns.size() == 1
            ? schema.getFieldSpecFor(comparisonColumns.get(0))
            : null;
    keys =
        new KeySettings(
            settings,
            new IndexedColumns(
                upsert.getHashFunction(),
                schema,
                comparisonColumns,
                upsert.getDeleteRecordColumn(),
                KeySettings.newKeyHash(server)),
            /* holdsComparisons= */ true,
            upsert.isEnableDeletedKeysCompactionConsistency(),
            FutureLimit.of(
                settings, table.getTableType() == TableType.REALTIME ? time : null, problems),
            server,
            problems);
    mergePlan =
        CheckedPlan.check(table, schema, allowsConsumptionDuringCommit(server), settings, problems);
  }

  /**
   * Parses an upsert table's configuration.
   *
   * @param server the server's settings under {@code pinot.server.instance.upsert}
   * @throws InvalidSettingsException with every problem found
   */
  public static TableSettings of(TableConfig table, Schema schema, PinotConfiguration server) {
    return of(table, schema, server, PinotRelease.running());
  }

  /** The same, by the limits of a release that need not be the running one. */
  public static TableSettings of(
      TableConfig table, Schema schema, PinotConfiguration server, PinotRelease release) {
    return new TableSettings(table, schema, server, release);
  }

  /** The plans that the table would have with these plain and next settings. */
  public static PlanSchedule schedule(
      TableConfig table,
      @Nullable Map<String, String> settings,
      Schema schema,
      PinotConfiguration server,
      PinotRelease release) {
    return new PlanSchedule(
        settings,
        tried -> {
          try {
            TableConfig changed =
                withUpsert(table, upsert -> upsert.setMetadataManagerConfigs(tried));
            return of(changed, schema, server, release).mergePlan();
          } catch (InvalidSettingsException e) {
            throw e;
          } catch (RuntimeException | LinkageError e) {
            throw Problems.of(
                "metadataManagerConfigs", "it cannot be checked: " + e, "Correct that");
          }
        });
  }

  /** The plans of a table's own settings, on the running release. */
  public static PlanSchedule scheduleOf(
      TableConfig table, Schema schema, PinotConfiguration server) {
    UpsertConfig upsert = Objects.requireNonNull(table.getUpsertConfig());
    return schedule(
        table, upsert.getMetadataManagerConfigs(), schema, server, PinotRelease.running());
  }

  public static TableConfig withUpsert(TableConfig table, Consumer<UpsertConfig> change) {
    try {
      UpsertConfig upsert =
          JsonUtils.jsonNodeToObject(
              Objects.requireNonNull(table.getUpsertConfig()).toJsonNode(), UpsertConfig.class);
      change.accept(upsert);
      TableConfig copy = new TableConfig(table);
      copy.setUpsertConfig(upsert);
      return copy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @SuppressWarnings("deprecation") // Servers still honour the setting.
  private static boolean allowsConsumptionDuringCommit(PinotConfiguration server) {
    return server.getProperty(Upsert.DEFAULT_ALLOW_PARTIAL_UPSERT_CONSUMPTION_DURING_COMMIT, false);
  }

  public MergePlan mergePlan() {
    return mergePlan;
  }

  public KeySettings keys() {
    return keys;
  }
}
