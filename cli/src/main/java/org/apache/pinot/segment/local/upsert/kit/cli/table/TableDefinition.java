package org.apache.pinot.segment.local.upsert.kit.cli.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.EnumUtils;
import org.apache.pinot.segment.local.upsert.ConcurrentMapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.config.DedupSettings;
import org.apache.pinot.segment.local.upsert.kit.config.KeySettings;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.config.TableSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PlanSchedule;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.utils.TableConfigUtils;
import org.apache.pinot.spi.config.table.DedupConfig;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;

/** One table's config as the user wrote it, its schema, and the Pinot that it is meant for. */
public record TableDefinition(
    String source, JsonNode json, SchemaFile schemaFile, PinotRelease release) {

  public Schema schema() {
    return schemaFile.schema();
  }

  /** A fresh copy, because Pinot's validation and loading change the one they are given. */
  public TableConfig config() {
    json.path("upsertConfig").path("partialUpsertStrategies").forEachEntry(this::requireStrategy);
    return JsonText.bind(json, TableConfig.class, source);
  }

  private void requireStrategy(String column, JsonNode strategy) {
    if (strategy.asText().contains("(")) {
      throw new Mistake(
          source
              + ": partialUpsertStrategies."
              + column
              + " takes only Pinot's strategies, which have no options. Remove it, and put "
              + JsonText.write(Setting.MERGE.key + column)
              + ": "
              + strategy
              + " in upsertConfig.metadataManagerConfigs");
    }
  }

  public UpsertConfig upsert() {
    return requireNonNull(config().getUpsertConfig());
  }

  public boolean isDedup() {
    return !config().isUpsertEnabled() && config().isDedupEnabled();
  }

  public boolean isKeyed() {
    return config().isUpsertEnabled() || isDedup();
  }

  public boolean isPartial() {
    return config().getUpsertMode() == UpsertConfig.Mode.PARTIAL;
  }

  public boolean compactsAtCommit() {
    return TableConfigUtils.isCommitTimeCompactionEnabled(config());
  }

  public boolean sortsAtCommit() {
    return !json.at("/tableIndexConfig/sortedColumn").isEmpty();
  }

  /** The member of the config that names the manager and holds its settings. */
  public String section() {
    return isDedup() ? "dedupConfig" : "upsertConfig";
  }

  private DedupConfig dedup() {
    return requireNonNull(config().getDedupConfig());
  }

  public String kitManager() {
    return isDedup() ? ManagerNames.DEDUP : ManagerNames.UPSERT;
  }

  /** Pinot's dedup manager is not public, so only an empty name chooses it. */
  public String stockManager() {
    return isDedup() ? "" : ConcurrentMapTableUpsertMetadataManager.class.getName();
  }

  public @Nullable String namedManager() {
    return isDedup() ? dedup().getMetadataManagerClass() : upsert().getMetadataManagerClass();
  }

  public HashFunction hashFunction() {
    return isDedup() ? dedup().getHashFunction() : upsert().getHashFunction();
  }

  public double metadataTtl() {
    return isDedup() ? dedup().getMetadataTTL() : upsert().getMetadataTTL();
  }

  public Map<String, String> kitSettings() {
    return Objects.requireNonNullElse(
        isDedup() ? dedup().getMetadataManagerConfigs() : upsert().getMetadataManagerConfigs(),
        Map.of());
  }

  /** By its settings alone, which need not be valid. */
  public boolean namesStateColumn() {
    return kitSettings().keySet().stream()
        .anyMatch(name -> Setting.of(name).orElse(null) == Setting.STATE_COLUMN);
  }

  /** Either of the two minion tasks that drop superseded rows. */
  public boolean hasCompactionTask() {
    return json.path("task").toString().contains("UpsertCompact");
  }

  public boolean namesKitManager() {
    return kitManager().equals(namedManager());
  }

  public boolean namesRuleMerger() {
    return !isDedup() && RuleMerger.class.getName().equals(upsert().getPartialUpsertMergerClass());
  }

  /** A config that names no manager is taken to rely on servers that default to the kit's. */
  public boolean runsOnKit() {
    return namesKitManager() || (namedManager() == null && !namesRuleMerger());
  }

  public TableSettings settings() {
    return TableSettings.of(config(), schema(), new PinotConfiguration(), release);
  }

  public PlanSchedule schedule() {
    return TableSettings.schedule(
        config(), kitSettings(), schema(), new PinotConfiguration(), release);
  }

  public DedupSettings dedupSettings() {
    return new DedupSettings(config(), schema(), new PinotConfiguration());
  }

  public KeySettings keySettings() {
    return isDedup() ? dedupSettings().keys : settings().keys();
  }

  /** With the one set of merge settings that holds for a segment created now. */
  public TableDefinition asOfNow() {
    NextSettings settings = new NextSettings(kitSettings());
    if (isDedup() || !settings.arePresent()) {
      return this;
    }
    return withSettings(
        schedule().nextAt(System.currentTimeMillis()).isPresent()
            ? settings.promoted()
            : settings.plain());
  }

  /** Every other field stays as it was written, known or not. */
  public TableDefinition withSettings(Map<String, String> settings) {
    return withMember("metadataManagerConfigs", settings);
  }

  private TableDefinition withMember(String name, Object value) {
    ObjectNode changed = json.deepCopy();
    changed.withObjectProperty(section()).set(name, JsonText.MAPPER.valueToTree(value));
    return new TableDefinition(source, changed, schemaFile, release);
  }

  public Optional<StateLayout> state() {
    return isDedup() ? Optional.empty() : planInEffect().state();
  }

  /** The plan that decides the rows: Pinot's manager reads no setting unless RuleMerger does. */
  public MergePlan planInEffect() {
    return (runsOnKit() || namesRuleMerger() ? this : withSettings(Map.of()))
        .settings()
        .mergePlan();
  }

  public List<String> keyColumns() {
    return Objects.requireNonNullElse(schema().getPrimaryKeyColumns(), List.of());
  }

  /** For a dedup table, the column that its TTL counts by. */
  public List<String> comparisonColumns() {
    return isDedup()
        ? Stream.ofNullable(DedupSettings.timeColumnOf(config())).toList()
        : Table.comparisonColumnsOf(config());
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
    String state = state().map(layout -> layout.column()).orElse(null);
    return columns().stream().filter(column -> !column.equals(state)).toList();
  }

  /** On the kit, spilling beside the segments: the config's own directory is meant for servers. */
  public TableDefinition onKit() {
    Map<String, String> settings = new HashMap<>(kitSettings());
    settings.keySet().removeIf(name -> Setting.of(name).orElse(null) == Setting.SPILL_DIR);
    return withSettings(settings).withMember("metadataManagerClass", kitManager());
  }

  /** The nearest that stock Pinot gets: each rule that it has a strategy for, and nothing else. */
  public TableDefinition onStock() {
    if (isDedup()) {
      return withMember("metadataManagerClass", stockManager());
    }
    return withUpsert(
        upsert -> {
          upsert.setMetadataManagerClass(stockManager());
          if (namesRuleMerger()) {
            upsert.setPartialUpsertMergerClass("");
          }
          Map<String, UpsertConfig.Strategy> strategies =
              new HashMap<>(
                  Objects.requireNonNullElse(upsert.getPartialUpsertStrategies(), Map.of()));
          MergePlan plan = settings().mergePlan();
          for (String column : columns()) {
            String rule = RuleWords.nameOf(plan, column);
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
