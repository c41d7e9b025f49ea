package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.ColumnStorage;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Deletes;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;

/** Finds what is amiss with the state column, and with the settings that need it. */
public final class StateChecks {
  private static final String STATE = Setting.STATE_COLUMN.key;

  private StateChecks() {}

  /** The keys of the settings that cannot work without it. */
  public static List<String> keysThatNeedIt(
      Settings settings, List<Settings.ForColumn<RuleChoice>> rules) {
    List<String> keys = new ArrayList<>(settings.keysOf(Setting.DELETES));
    rules.stream()
        .filter(rule -> rule.value.filter(spec -> spec.timeRule != null).isPresent())
        .forEach(rule -> keys.add(rule.key));
    return keys;
  }

  public static void checkSettings(
      Table table,
      UpsertConfig upsert,
      Settings settings,
      List<Settings.ForColumn<RuleChoice>> rules,
      Problems problems) {
    if (!settings.has(Setting.STATE_COLUMN)) {
      for (String key : keysThatNeedIt(settings, rules)) {
        problems.add(
            key,
            "it needs a place for times, and " + STATE + " is missing",
            "Set " + STATE + " to a BYTES column that is in noDictionaryColumns");
      }
    } else if (table.comparisonColumns.isEmpty()) {
      problems.add(STATE, "events have no time", "Set comparisonColumns or a time column");
    }
    if (settings.deletes != Deletes.PLAIN) {
      checkFence(table, upsert, problems);
    } else if (settings.mergesLateEvents
        && table.deleteColumn != null
        && table.comparisonColumns.size() == 1) {
      problems.warn(
          Setting.LATE_EVENTS.key,
          "once a deleted key has a row again, an event from before the delete merges into it",
          "Set " + Setting.DELETES.key + " to fence or erase, with a " + STATE);
    }
  }

  private static void checkFence(Table table, UpsertConfig upsert, Problems problems) {
    String key = Setting.DELETES.key;
    if (table.deleteColumn == null) {
      problems.add(
          key, "the table has no deletes", "Set deleteRecordColumn or remove this setting");
    }
    if (table.comparisonColumns.size() > 1) {
      problems.add(
          key,
          "a delete's time says nothing about events that set another comparison column",
          "Use one comparison column, with sequence groups for the producers");
    }
    if (upsert.getDeletedKeysTTL() > 0) {
      problems.warn(
          key,
          "deletedKeysTTL forgets the fence along with the key",
          "Keep it longer than an event can be late");
    }
  }

  public static void checkStorage(
      TableConfig config, Schema schema, String column, Problems problems) {
    String remedy =
        "Give it {\"name\": \""
            + column
            + "\", \"encodingType\": \"RAW\", \"compressionCodec\": \"PASS_THROUGH\"} in"
            + " fieldConfigList";
    if (ColumnStorage.hasDictionary(config, schema, column)) {
      problems.add(
          STATE,
          "'" + column + "' has a dictionary, which would hold every state that a row ever had",
          remedy + ", and no other index");
    }
    ColumnStorage.compressionOf(config, schema, column)
        .ifPresent(
            codec ->
                problems.warn(
                    STATE,
                    "'"
                        + column
                        + "' is compressed with "
                        + codec
                        + ", so an event decompresses a whole chunk to read one state",
                    remedy));
  }
}
