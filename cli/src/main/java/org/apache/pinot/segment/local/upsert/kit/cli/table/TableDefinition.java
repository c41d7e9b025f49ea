package org.apache.pinot.segment.local.upsert.kit.cli.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.EnumUtils;
import org.apache.pinot.segment.local.upsert.ConcurrentMapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.TableSettings;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;

/** One table's config as the user wrote it, its schema, and the Pinot that it is meant for. */
public record TableDefinition(
    Path source, JsonNode json, SchemaFile schemaFile, PinotRelease release) {
  public static final String KIT_MANAGER = OffHeapTableUpsertMetadataManager.class.getName();
  public static final String STOCK_MANAGER =
      ConcurrentMapTableUpsertMetadataManager.class.getName();

  public Schema schema() {
    return schemaFile.schema();
  }

  /** A fresh copy, because Pinot's validation and loading change the one they are given. */
  public TableConfig config() {
    return JsonText.bind(json, TableConfig.class, source);
  }

  public UpsertConfig upsert() {
    return requireNonNull(config().getUpsertConfig());
  }

  public Map<String, String> kitSettings() {
    return Objects.requireNonNullElse(upsert().getMetadataManagerConfigs(), Map.of());
  }

  public boolean namesKitManager() {
    return KIT_MANAGER.equals(upsert().getMetadataManagerClass());
  }

  public boolean namesRuleMerger() {
    return RuleMerger.class.getName().equals(upsert().getPartialUpsertMergerClass());
  }

  /** A config that names no manager is taken to rely on servers that default to the kit's. */
  public boolean runsOnKit() {
    return namesKitManager() || (upsert().getMetadataManagerClass() == null && !namesRuleMerger());
  }

  public TableSettings settings() {
    return TableSettings.of(config(), schema(), new PinotConfiguration(), release);
  }

  /** The plan that decides the rows: Pinot's manager reads no setting unless RuleMerger does. */
  public MergePlan planInEffect() {
    return (runsOnKit() || namesRuleMerger()
            ? this
            : withUpsert(upsert -> upsert.setMetadataManagerConfigs(Map.of())))
        .settings()
        .mergePlan();
  }

  public List<String> keyColumns() {
    return Objects.requireNonNullElse(schema().getPrimaryKeyColumns(), List.of());
  }

  public List<String> comparisonColumns() {
    return Table.comparisonColumnsOf(config());
  }

  /** The physical columns: keys first, then as the schema lists them. */
  public List<String> columns() {
    Schema schema = schema();
    return Stream.of(
            keyColumns(),
            schema.getDimensionNames(),
            schema.getComplexNames(),
            schema.getMetricNames(),
            schema.getDateTimeNames(),
            schema.getColumnNames())
        .flatMap(Collection::stream)
        .distinct()
        .filter(schema.getPhysicalColumnNames()::contains)
        .toList();
  }

  /** All but the state column, whose bytes mean nothing to a reader. */
  public List<String> shownColumns() {
    String state = planInEffect().state().map(layout -> layout.column).orElse(null);
    return columns().stream().filter(column -> !column.equals(state)).toList();
  }

  /** On the kit, spilling beside the segments: the config's own directory is meant for servers. */
  public TableDefinition onKit() {
    Map<String, String> settings = new HashMap<>(kitSettings());
    settings.keySet().removeIf(name -> Setting.of(name).orElse(null) == Setting.SPILL_DIR);
    return withUpsert(
        upsert -> {
          upsert.setMetadataManagerClass(KIT_MANAGER);
          upsert.setMetadataManagerConfigs(settings);
        });
  }

  /** The nearest that stock Pinot gets: each rule that it has a strategy for, and nothing else. */
  public TableDefinition onStock() {
    return withUpsert(
        upsert -> {
          upsert.setMetadataManagerClass(STOCK_MANAGER);
          if (namesRuleMerger()) {
            upsert.setPartialUpsertMergerClass("");
          }
          Map<String, UpsertConfig.Strategy> strategies =
              new HashMap<>(
                  Objects.requireNonNullElse(upsert.getPartialUpsertStrategies(), Map.of()));
          MergePlan plan = settings().mergePlan();
          for (String column : columns()) {
            String rule = plan.ruleOf(column).replaceFirst("(?s)[(, ].*", "");
            UpsertConfig.Strategy same =
                EnumUtils.getEnumIgnoreCase(UpsertConfig.Strategy.class, rule);
            if (same != null) {
              strategies.put(column, same);
            }
          }
          upsert.setPartialUpsertStrategies(strategies);
        });
  }

  private TableDefinition withUpsert(Consumer<UpsertConfig> change) {
    TableConfig config = config();
    change.accept(requireNonNull(config.getUpsertConfig()));
    return new TableDefinition(source, config.toJsonNode(), schemaFile, release);
  }
}
