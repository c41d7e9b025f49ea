package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.ColumnStorage;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Deletes;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.config.table.ingestion.IngestionConfig;
import org.apache.pinot.spi.config.table.ingestion.ParallelSegmentConsumptionPolicy;
import org.apache.pinot.spi.config.table.ingestion.StreamIngestionConfig;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;

/** Finds settings that cannot be right together, whatever the schema. */
final class CombinationChecks {
  private final TableConfig config;
  private final UpsertConfig upsert;
  private final Settings settings;
  private final Problems problems;

  CombinationChecks(TableConfig config, UpsertConfig upsert, Settings settings, Problems problems) {
    this.config = config;
    this.upsert = upsert;
    this.settings = settings;
    this.problems = problems;
  }

  void checkFull() {
    for (String key : settings.mergeKeys()) {
      problems.add(
          key,
          "a FULL table replaces rows and merges nothing",
          "Remove it, or set mode to PARTIAL, with null handling");
    }
  }

  void checkPartial(Table table, boolean serverAllowsConsumptionDuringCommit) {
    if (config.getTableType() == TableType.OFFLINE) {
      for (String key : settings.mergeKeys()) {
        problems.add(
            key,
            "an OFFLINE table takes its rows as they are uploaded and merges nothing",
            "Use a REALTIME table or remove it");
      }
    }
    checkCompaction(serverAllowsConsumptionDuringCommit);
    checkState(table);
    checkLateEvents();
    checkEventIds();
    if (settings.maxArrayLength > Settings.PINOT_ARRAY_LIMIT) {
      problems.warn(
          Setting.MAX_ARRAY_LENGTH.key,
          "Pinot guarantees room for only " + Settings.PINOT_ARRAY_LIMIT + " values in an array",
          "Lower it, or a longer array is refused by a segment that has no room for it");
    }
  }

  private void checkCompaction(boolean serverAllows) {
    if (!upsert.isEnableCommitTimeCompaction()) {
      return;
    }
    ParallelSegmentConsumptionPolicy policy = consumptionPolicy(serverAllows);
    if (policy != ParallelSegmentConsumptionPolicy.DISALLOW_ALWAYS) {
      problems.add(
          "enableCommitTimeCompaction",
          "the next segment may consume while this one is committed (the effective policy is "
              + policy
              + "), so compaction could drop rows that a replay must merge onto",
          "Set streamIngestionConfig.parallelSegmentConsumptionPolicy to DISALLOW_ALWAYS or turn"
              + " compaction off");
    }
  }

  @SuppressWarnings("deprecation") // Pinot still honours the flag.
  private ParallelSegmentConsumptionPolicy consumptionPolicy(boolean serverAllows) {
    IngestionConfig ingestion = config.getIngestionConfig();
    StreamIngestionConfig stream = ingestion == null ? null : ingestion.getStreamIngestionConfig();
    if (stream != null && stream.getParallelSegmentConsumptionPolicy() != null) {
      return stream.getParallelSegmentConsumptionPolicy();
    }
    if (serverAllows || upsert.isAllowPartialUpsertConsumptionDuringCommit()) {
      return ParallelSegmentConsumptionPolicy.ALLOW_ALWAYS;
    }
    return stream != null && stream.isPauselessConsumptionEnabled()
        ? ParallelSegmentConsumptionPolicy.ALLOW_DURING_BUILD_ONLY
        : ParallelSegmentConsumptionPolicy.DISALLOW_ALWAYS;
  }

  private void checkLateEvents() {
    if (settings.mergesLateEvents && upsert.isDropOutOfOrderRecord()) {
      problems.add(
          Setting.LATE_EVENTS.key,
          "late events cannot be both merged and dropped by dropOutOfOrderRecord",
          "Remove one of the two");
    }
    if (settings.mergesLateEvents && upsert.getOutOfOrderRecordColumn() != null) {
      problems.add(
          Setting.LATE_EVENTS.key,
          "a merged event is not out of order, so outOfOrderRecordColumn could not mark it",
          "Remove one of the two");
    }
  }

  private void checkEventIds() {
    List<String> keys = settings.keysOf(Setting.EVENT_ID, Setting.KEEP);
    if (keys.isEmpty()) {
      return;
    }
    if (!settings.has(Setting.EVENT_ID)) {
      problems.add(
          keys.get(0),
          Setting.EVENT_ID.key + " is missing",
          "Set it to the column that identifies an event");
    }
    if (!settings.has(Setting.STATE_COLUMN)) {
      problems.add(
          keys.get(0),
          Setting.STATE_COLUMN.key + " is missing",
          "Set it to a raw BYTES column in which the row can remember ids");
    }
    if (upsert.getDeletedKeysTTL() > 0) {
      problems.warn(
          keys.get(0),
          "deletedKeysTTL forgets a deleted key's event ids along with the key",
          "Keep it longer than the oldest event that can be delivered again");
    }
  }

  private void checkState(Table table) {
    String state = Setting.STATE_COLUMN.key;
    String deletes = Setting.DELETES.key;
    if (settings.has(Setting.STATE_COLUMN) && table.comparisonColumns.isEmpty()) {
      problems.add(state, "events have no time", "Set comparisonColumns or a time column");
    }
    if (settings.deletes == Deletes.PLAIN) {
      if (settings.mergesLateEvents
          && table.deleteColumn != null
          && table.comparisonColumns.size() == 1
          && !settings.has(Setting.STATE_COLUMN)) {
        problems.warn(
            Setting.LATE_EVENTS.key,
            "once a deleted key has a row again, an event from before the delete merges into it",
            "Set " + state + " to a new raw BYTES column");
      }
    } else if (table.deleteColumn == null) {
      problems.add(
          deletes, "the table has no deletes", "Set deleteRecordColumn or remove this setting");
    } else if (upsert.getDeletedKeysTTL() > 0) {
      problems.warn(
          deletes,
          "deletedKeysTTL forgets the fence along with the key",
          "Keep it longer than an event can be late");
    }
  }

  void checkTimeAhead(Table table, Schema schema) {
    if (settings.has(Setting.MAX_TIME_AHEAD)
        && settings.maxTimeAhead.isPresent()
        && table.comparisonColumns.stream()
            .map(schema::getFieldSpecFor)
            .noneMatch(
                field ->
                    field instanceof DateTimeFieldSpec
                        || (field != null && field.getDataType() == DataType.TIMESTAMP))) {
      problems.add(
          Setting.MAX_TIME_AHEAD.key,
          "no comparison column is a time, so none can be compared with the clock",
          "Remove it, or declare the column in dateTimeFieldSpecs");
    }
  }

  void checkStateStorage(Schema schema, String column) {
    String remedy =
        "Give it {\"name\": \""
            + column
            + "\", \"encodingType\": \"RAW\", \"compressionCodec\": \"PASS_THROUGH\"} in"
            + " fieldConfigList";
    if (ColumnStorage.hasDictionary(config, schema, column)) {
      problems.add(
          Setting.STATE_COLUMN.key,
          "'" + column + "' has a dictionary, which would hold every state that a row ever had",
          remedy + ", and no other index");
    }
    ColumnStorage.compressionOf(config, schema, column)
        .ifPresent(
            codec ->
                problems.warn(
                    Setting.STATE_COLUMN.key,
                    "'"
                        + column
                        + "' is compressed with "
                        + codec
                        + ", so an event decompresses a whole chunk to read one state",
                    remedy));
  }
}
