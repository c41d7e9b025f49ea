package org.apache.pinot.segment.local.upsert.kit.cli.check;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.restlet.resources.ValidDocIdsType;
import org.apache.pinot.core.common.MinionConstants;
import org.apache.pinot.core.segment.processing.aggregator.ValueAggregatorFactory;
import org.apache.pinot.segment.local.upsert.kit.cli.check.Finding.Severity;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableTaskConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.DataSizeUtils;
import org.apache.pinot.spi.utils.Enablement;
import org.apache.pinot.spi.utils.TimeUtils;
import org.quartz.CronExpression;

/** What a controller asks of a table's minion tasks. Pinot's own checks are in a plugin. */
final class TaskChecks {
  private static final String COMPACTION = MinionConstants.UpsertCompactionTask.TASK_TYPE;
  private static final String COMPACT_MERGE = MinionConstants.UpsertCompactMergeTask.TASK_TYPE;
  private static final String TO_OFFLINE = MinionConstants.RealtimeToOfflineSegmentsTask.TASK_TYPE;
  private static final String ROLLUP = MinionConstants.MergeRollupTask.TASK_TYPE;
  private static final List<String> BUILT_IN =
      List.of(
          COMPACTION,
          COMPACT_MERGE,
          TO_OFFLINE,
          ROLLUP,
          MinionConstants.PurgeTask.TASK_TYPE,
          MinionConstants.RefreshSegmentTask.TASK_TYPE,
          MinionConstants.SegmentGenerationAndPushTask.TASK_TYPE);
  private static final String PERCENT = "invalidRecordsThresholdPercent";
  private static final String COUNT = "invalidRecordsThresholdCount";
  private static final String VALID_DOCS = "validDocIdsType";

  private final TableDefinition table;
  private final TableConfig config;
  private final String type;
  private final Map<String, String> task;
  private final List<Finding> findings = new ArrayList<>();

  private TaskChecks(TableDefinition table, String type, Map<String, String> task) {
    this.table = table;
    this.type = type;
    this.task = task;
    config = table.config();
  }

  static List<Finding> of(TableDefinition table) {
    TableTaskConfig tasks = table.config().getTaskConfig();
    List<Finding> findings = new ArrayList<>();
    if (tasks != null) {
      tasks
          .getTaskTypeConfigsMap()
          .forEach(
              (type, task) ->
                  findings.addAll(
                      task == null
                          ? List.of(
                              Finding.of(
                                  Severity.REJECTED,
                                  type,
                                  "Pinot rejects a task without settings",
                                  "Remove it"))
                          : new TaskChecks(table, type, task).run()));
    }
    return findings;
  }

  private List<Finding> run() {
    if (!BUILT_IN.contains(type)) {
      Optional<String> meant = Names.nearest(type, BUILT_IN);
      findings.add(
          Finding.of(
              meant.isPresent() ? Severity.REJECTED : Severity.WARNING,
              type,
              "Pinot rejects a task that no plugin of its controller has",
              meant
                  .map(name -> "Did you mean " + name + "?")
                  .orElse("Remove it, unless you have installed it")));
    }
    value("schedule", CronExpression::isValidExpression, "a Quartz schedule, such as 0 0 * * * ?");
    if (Boolean.parseBoolean(task.get(TableTaskConfig.MINION_ALLOW_DOWNLOAD_FROM_SERVER))
        && config.getValidationConfig().getPeerSegmentDownloadScheme() == null) {
      reject(
          type + "." + TableTaskConfig.MINION_ALLOW_DOWNLOAD_FROM_SERVER,
          "it needs segmentsConfig.peerSegmentDownloadScheme",
          "Remove it, or set that to http or https, with a replication of 2 or more");
    }
    if (type.equals(COMPACTION) || type.equals(COMPACT_MERGE)) {
      compaction();
    } else if (type.equals(TO_OFFLINE) && config.isUpsertEnabled()) {
      reject(type, "it cannot move the rows of an upsert table", "Remove the task");
    } else if (type.equals(TO_OFFLINE)) {
      toOffline();
    } else if (type.equals(ROLLUP)) {
      rollup();
    }
    return findings;
  }

  private void compaction() {
    if (!config.isUpsertEnabled() || config.getTableType() != TableType.REALTIME) {
      reject(type, "it is only for REALTIME upsert tables", "Remove the task");
      return;
    }
    period("bufferTimePeriod");
    if (table.metadataTtl() > 0) {
      boolean refused = table.release().has(Feature.NO_COMPACTION_TASKS_WITH_TTL);
      findings.add(
          Finding.of(
              refused ? Severity.REJECTED : Severity.WARNING,
              type,
              "beside metadataTTL it can bring old rows back, and Pinot "
                  + PinotRelease.V1_6
                  + " rejects the pair",
              "Remove the task or metadataTTL"));
    }
    if (type.equals(COMPACT_MERGE)) {
      value(
          "outputSegmentMaxSize",
          text -> DataSizeUtils.toBytes(text) >= 0,
          "a size, such as 200MB");
      requireSnapshots();
      return;
    }
    value(
        PERCENT,
        text -> Double.parseDouble(text) >= 0 && Double.parseDouble(text) <= 100,
        "a number from 0 to 100");
    value(COUNT, text -> Long.parseLong(text) >= 1, "a whole number from 1 up");
    if (!task.containsKey(PERCENT) && !task.containsKey(COUNT)) {
      reject(type, "it needs a threshold", "Set " + PERCENT + " to 30");
    }
    validDocs();
  }

  private void validDocs() {
    value(
        VALID_DOCS,
        text -> EnumUtils.isValidEnumIgnoreCase(ValidDocIdsType.class, text),
        "one of " + StringUtils.join(ValidDocIdsType.values(), ", "));
    String source = Objects.toString(task.get(VALID_DOCS), "SNAPSHOT").toUpperCase(Locale.ROOT);
    boolean withDeletes = source.endsWith("DELETE");
    boolean hasDeletes = StringUtils.isNotEmpty(table.upsert().getDeleteRecordColumn());
    boolean keepsTombstones = table.release().has(Feature.COMPACTION_KEEPS_TOMBSTONES);
    if (withDeletes && !hasDeletes) {
      reject(type + "." + VALID_DOCS, "it needs a deleteRecordColumn", "Remove it");
    } else if (source.startsWith("SNAPSHOT") || (hasDeletes && !withDeletes && !keepsTombstones)) {
      requireSnapshots();
    }
    if (table.namesStateColumn() && source.equals(ValidDocIdsType.IN_MEMORY_WITH_DELETE.name())) {
      findings.add(
          Finding.of(
              Severity.WARNING,
              type + "." + VALID_DOCS,
              "the task would drop tombstones, and their keys' fences and event ids with them",
              "Remove it, so that the task goes by snapshots, which keep them"));
    }
  }

  private void requireSnapshots() {
    if (table.upsert().getSnapshot() == Enablement.DISABLE) {
      reject(type, "it needs snapshots", "Set upsertConfig.snapshot to ENABLE");
    } else if (table.upsert().getSnapshot() != Enablement.ENABLE) {
      findings.add(
          Finding.of(
              Severity.WARNING,
              type,
              "unless the servers take snapshots by default, Pinot makes no task, and superseded or"
                  + " erased values stay",
              "Set upsertConfig.snapshot to ENABLE"));
    }
  }

  private void toOffline() {
    Stream.of("bufferTimePeriod", "bucketTimePeriod", "roundBucketTimePeriod")
        .forEach(this::period);
    value(
        "mergeType",
        text -> StringUtils.equalsAnyIgnoreCase(text, "concat", "rollup", "dedup"),
        "concat, rollup or dedup");
    for (String name : task.keySet()) {
      if (name.endsWith(".aggregationType")) {
        column(name, StringUtils.substringBeforeLast(name, "."));
        value(name, TaskChecks::mergesValues, "a function that merges values, such as sum or max");
      }
    }
  }

  /**
   * Asks the minion's own factory, since Pinot's list of these functions moves between releases.
   */
  private static boolean mergesValues(String function) {
    try {
      ValueAggregatorFactory.getValueAggregator(
          AggregationFunctionType.getAggregationFunctionType(function), DataType.LONG);
      return true;
    } catch (IllegalStateException unsupported) {
      return false;
    }
  }

  private void rollup() {
    Splitter.on(',')
        .trimResults()
        .omitEmptyStrings()
        .split(Objects.toString(task.get("eraseDimensionValues"), ""))
        .forEach(column -> column("eraseDimensionValues", column));
    for (String name : task.keySet()) {
      List<String> parts = Splitter.on('.').splitToList(name);
      if (parts.size() == 3 && parts.get(0).equals("aggregationFunctionParameters")) {
        column(name, parts.get(1));
        if (parts.get(2).equalsIgnoreCase("samplingProbability")) {
          value(
              name,
              text -> Float.parseFloat(text) >= 0 && Float.parseFloat(text) <= 1,
              "a number from 0 to 1");
        } else if (StringUtils.equalsAnyIgnoreCase(parts.get(2), "lgK", "nominalEntries")) {
          value(name, text -> Integer.parseInt(text) > 0, "a whole number from 1 up");
        } else {
          reject(type + "." + name, "there is no such parameter", "Remove it");
        }
      }
    }
  }

  private void column(String name, String column) {
    if (!table.schema().hasColumn(column)) {
      reject(type + "." + name, "the schema has no column '" + column + "'", "Remove it");
    }
  }

  private void period(String name) {
    value(name, text -> TimeUtils.convertPeriodToMillis(text) >= 0, "a period, such as 7d");
  }

  /** A test that throws has failed. */
  private void value(String name, Predicate<String> test, String expected) {
    String text = task.get(name);
    boolean fits;
    try {
      fits = text == null || test.test(text);
    } catch (IllegalArgumentException e) {
      fits = false;
    }
    if (!fits) {
      reject(type + "." + name, "it cannot be '" + text + "'", "Give " + expected);
    }
  }

  private void reject(String setting, String cause, String remedy) {
    findings.add(Finding.of(Severity.REJECTED, setting, "Pinot rejects it: " + cause, remedy));
  }
}
