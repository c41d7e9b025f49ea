package org.apache.pinot.segment.local.upsert.kit.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.check.Finding.Severity;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PlanSchedule;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PostMergeTransforms;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMergerFactory;
import org.apache.pinot.spi.config.table.DedupConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;

/** Everything that can be known of a table before it runs. */
public final class ConfigChecks {

  private static final String IN_ORDER =
      "ingestionConfig.streamIngestionConfig.enforceConsumptionInOrder";

  private final TableDefinition table;
  private final List<Finding> findings = new ArrayList<>();

  private ConfigChecks(TableDefinition table) {
    this.table = table;
  }

  /** Errors first, then warnings. */
  public static List<Finding> of(TableDefinition table) {
    ConfigChecks checks = new ConfigChecks(table);
    checks.findings.addAll(PinotChecks.of(table));
    checks.unknownFields(table.json(), TableConfig.class, "");
    checks.unknownFields(table.json().path("upsertConfig"), UpsertConfig.class, "upsertConfig.");
    checks.unknownFields(table.json().path("dedupConfig"), DedupConfig.class, "dedupConfig.");
    checks.findings.addAll(ReleaseChecks.of(table));
    checks.findings.addAll(TaskChecks.of(table));
    if (!checks.isKeyedTable()) {
      return checks.sorted();
    }
    if (table.isDedup()) {
      checks.managerClass();
      checks.collect(() -> table.dedupSettings().warnings);
    } else {

      checks.consumptionOrder();
      checks.offlineTtl();
      checks.sortedTies();

      checks.managerClass();
      checks.collect(() -> table.settings().mergePlan().warnings());
      checks.nextSettings();
      checks.mergerClass();
    }
    return checks.sorted();
  }

  private List<Finding> sorted() {
    return findings.stream()
        .filter(this::appliesToItsManager)
        .map(this::withRoomForStreamSettings)
        .sorted(Comparator.comparing(one -> !one.isError()))
        .toList();
  }

  /** Only the kit's manager has a limit to suggest. */
  private boolean appliesToItsManager(Finding finding) {
    return finding.isError()
        || !finding.problem().setting().equals(Setting.FUTURE_LIMIT.key)
        || table.runsOnKit();
  }

  /** Pinot rejects a streamIngestionConfig beside the older place for a stream. */
  private Finding withRoomForStreamSettings(Finding finding) {
    SettingProblem problem = finding.problem();
    boolean needsRoom =
        table.json().at("/tableIndexConfig/streamConfigs").isObject()
            && table.json().at("/ingestionConfig/streamIngestionConfig").isMissingNode()
            && (problem.setting() + problem.remedy()).contains("streamIngestionConfig");
    return needsRoom
        ? Finding.of(
            finding.severity(),
            problem.setting(),
            problem.cause(),
            PinotChecks.MOVE_STREAM + ". " + problem.remedy())
        : finding;
  }

  /**
   * For commands that run the table: notes what a cluster would reject, stops at what cannot run.
   */
  public static void requireRunnable(TableDefinition table, Terminal terminal) {
    List<Finding> findings = of(table);
    if (findings.stream().anyMatch(finding -> finding.severity() == Severity.ERROR)) {
      findings.forEach(finding -> finding.lines().forEach(terminal::note));
      throw new Mistake(table.source() + " cannot run as it is");
    }
    findings.stream()
        .filter(Finding::isError)
        .flatMap(finding -> new Finding(Severity.WARNING, finding.problem()).lines().stream())
        .forEach(terminal::note);
  }

  private void add(Severity severity, String setting, String cause, String remedy) {
    findings.add(Finding.of(severity, setting, cause, remedy));
  }

  private boolean isKeyedTable() {
    if (!table.isKeyed()) {
      add(
          Severity.ERROR,
          "upsertConfig",
          "this is not an upsert table, nor a dedup table",
          "Add an upsertConfig with the mode FULL or PARTIAL, or a dedupConfig");
      return false;
    }
    List<String> keys = table.keyColumns();
    if (keys.isEmpty() || !table.schema().getColumnNames().containsAll(keys)) {
      add(
          Severity.ERROR,
          "primaryKeyColumns",
          "the table needs a primary key made of its columns",
          "List them in the schema");
      return false;
    }
    return true;
  }

  /** Pinot drops a field that it does not know, so a misspelt one is lost without a word. */
  private void unknownFields(JsonNode json, Class<?> type, String prefix) {
    String cause = "Pinot does not know this field, and drops it";
    List<String> known = new ArrayList<>(JsonText.fieldsOf(type));
    known.removeAll(Feature.NEWER_FIELDS);
    if (type == TableConfig.class && table.release().has(Feature.NEWER_CONFIG_FIELDS)) {
      known.addAll(Feature.NEWER_FIELDS);
    }
    for (Map.Entry<String, JsonNode> field : json.properties()) {
      String name = field.getKey();
      if (known.contains(name) || name.equals(PostMergeTransforms.FIELD)) {
        continue;
      }
      Optional<String> meant = Names.nearest(name, known).map(one -> "Did you mean " + one + "?");
      if (MergePlan.isSetting(name)) {
        add(
            Severity.ERROR,
            prefix + name,
            cause,
            "Move it to " + table.section() + ".metadataManagerConfigs");
      } else if (!table.isDedup() && JsonText.fieldsOf(UpsertConfig.class).contains(name)) {
        add(Severity.ERROR, prefix + name, cause, "Move it into upsertConfig");
      } else {
        add(
            meant.isPresent() && type != TableConfig.class ? Severity.ERROR : Severity.WARNING,
            prefix + name,
            cause,
            meant.orElse("Remove it"));
      }
    }
  }

  /** The kit's manager sees to the order itself. */
  private void consumptionOrder() {
    if (table.config().getTableType() == TableType.REALTIME
        && !table.runsOnKit()
        && table.upsert().getMode() == UpsertConfig.Mode.PARTIAL
        && !table.json().at("/" + IN_ORDER.replace('.', '/')).asBoolean()) {
      add(
          Severity.WARNING,
          IN_ORDER,
          "a replica that falls behind may consume before it has the earlier segments, and merge"
              + " onto stale rows",
          "Set it to true");
    }
  }

  private void offlineTtl() {
    UpsertConfig upsert = table.upsert();
    if (table.config().getTableType() == TableType.OFFLINE
        && (upsert.getMetadataTTL() > 0 || upsert.getDeletedKeysTTL() > 0)) {
      add(
          Severity.WARNING,
          upsert.getMetadataTTL() > 0 ? "upsertConfig.metadataTTL" : "upsertConfig.deletedKeysTTL",
          "an OFFLINE table takes no snapshots, so no key can safely expire, and none does",
          "Remove it, and plan memory for all keys");
    }
  }

  private void sortedTies() {
    List<String> sorted = table.config().getIndexingConfig().getSortedColumn();
    if (table.config().getTableType() == TableType.REALTIME
        && sorted != null
        && !sorted.isEmpty()
        && !table.upsert().isEnableCommitTimeCompaction()
        && !Table.of(table.config(), table.upsert(), table.schema())
            .identifiesOrOrders(sorted.get(0))) {
      add(
          Severity.WARNING,
          "tableIndexConfig.sortedColumn",
          "if a key's rows have equal comparison values and differ in this column, "
              + (table.runsOnKit()
                  ? "their segment stays unsorted, so that the last still wins"
                  : "a commit reorders them, so the earlier can win"),
          "Sort by a key or comparison column, or set enableCommitTimeCompaction");
    }
  }

  private void managerClass() {
    String named = table.namedManager();
    String setting = table.section() + ".metadataManagerClass";
    String remedy = "Set it to " + table.kitManager();
    if (table.namesKitManager()) {
      return;
    }
    if (StringUtils.equalsAny(named, ManagerNames.UPSERT, ManagerNames.DEDUP)) {
      findings.add(
          new Finding(
              Severity.ERROR, ManagerNames.ofOtherKind(table.section(), table.kitManager())));
    } else if (StringUtils.isNotBlank(named) && !named.equals(table.stockManager())) {
      add(
          Severity.ERROR,
          setting,
          "'" + named + "' is neither the kit's manager nor Pinot's",
          remedy);
    } else if (table.runsOnKit()) {
      add(
          Severity.WARNING,
          setting,
          "it is not set, so only servers whose default manager is the kit's use the kit",
          remedy);
    } else if (!table.namesRuleMerger() && !table.kitSettings().isEmpty()) {
      add(Severity.WARNING, setting, "Pinot's own manager ignores metadataManagerConfigs", remedy);
    }
  }

  private void nextSettings() {
    NextSettings next = new NextSettings(table.kitSettings());
    if (!next.arePresent() || !table.runsOnKit()) {
      return;
    }
    PlanSchedule schedule = table.schedule();
    schedule.nextMistakes().forEach(problem -> findings.add(new Finding(Severity.ERROR, problem)));
    schedule
        .nextWarnings()
        .forEach(problem -> findings.add(new Finding(Severity.WARNING, problem)));
  }

  /** Takes what parses the settings and gives their warnings. */
  private void collect(Supplier<List<SettingProblem>> parse) {
    try {
      parse.get().forEach(one -> findings.add(new Finding(Severity.WARNING, one)));
    } catch (InvalidSettingsException e) {
      e.problems().forEach(problem -> findings.add(new Finding(Severity.ERROR, problem)));
    } catch (RuntimeException e) {
      add(Severity.ERROR, table.section(), Text.reason(e), "Correct that and check again");
    }
  }

  private static boolean isOnClassPath(String className) {
    return ClassLoader.getSystemResource(className.replace('.', '/') + ".class") != null;
  }

  /** Creates the merger as a server does, which is when one refuses its settings. */
  private void mergerClass() {
    UpsertConfig upsert = table.upsert();
    String named = upsert.getPartialUpsertMergerClass();
    if (StringUtils.isBlank(named) || (table.namesRuleMerger() && table.runsOnKit())) {
      return;
    }
    String setting = "upsertConfig.partialUpsertMergerClass";
    try {
      PartialUpsertMergerFactory.getPartialUpsertMerger(
          table.keyColumns(), table.comparisonColumns(), upsert);
    } catch (RuntimeException e) {
      InvalidSettingsException invalid =
          ExceptionUtils.throwableOfType(e, InvalidSettingsException.class);
      if (invalid != null) {
        Set<String> said =
            findings.stream().map(one -> one.problem().toString()).collect(Collectors.toSet());
        invalid.problems().stream()
            .filter(problem -> !said.contains(problem.toString()))
            .forEach(problem -> findings.add(new Finding(Severity.ERROR, problem)));
      } else if (!isOnClassPath(named)) {
        add(
            Severity.ERROR,
            setting,
            "there is no class " + named,
            "Correct the name, or put its jar in UPSERT_KIT_CLASSPATH");
      } else {
        add(Severity.ERROR, setting, Text.reason(e), "Correct that and check again");
      }
    }
  }
}
