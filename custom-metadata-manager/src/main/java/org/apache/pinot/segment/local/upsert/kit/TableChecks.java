package org.apache.pinot.segment.local.upsert.kit;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.spi.index.FieldIndexConfigs;
import org.apache.pinot.segment.spi.index.FieldIndexConfigsUtil;
import org.apache.pinot.segment.spi.index.StandardIndexes;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.spi.utils.PinotMd5Mode;
import org.jspecify.annotations.Nullable;

/** Finds what is wrong with a table apart from the kit's own settings. */
final class TableChecks {
  private TableChecks() {}

  static List<SettingProblem> ofColumns(Schema schema, List<String> comparisonColumns) {
    List<SettingProblem> problems = new ArrayList<>();
    List<String> key = Objects.requireNonNullElse(schema.getPrimaryKeyColumns(), List.of());
    if (key.isEmpty()) {
      problems.add(
          new SettingProblem("primaryKeyColumns", "the schema has none", "Name the key's columns"));
    }
    key.forEach(column -> requireScalar("primaryKeyColumns", column, schema, problems));
    comparisonColumns.forEach(
        column -> requireScalar("comparisonColumns", column, schema, problems));
    return problems;
  }

  private static void requireScalar(
      String setting, String column, Schema schema, List<SettingProblem> problems) {
    FieldSpec field = schema.getFieldSpecFor(column);
    if (field == null || !field.isSingleValueField() || field.getDataType() == DataType.MAP) {
      problems.add(
          new SettingProblem(
              setting,
              "'" + column + "' is no single-value column of the schema",
              "Name a column that holds one plain value"));
    }
  }

  static List<SettingProblem> ofConfig(TableConfig table, UpsertConfig upsert, Schema schema) {
    List<SettingProblem> problems = new ArrayList<>();
    if (upsert.getHashFunction() == HashFunction.MD5 && PinotMd5Mode.isPinotMd5Disabled()) {
      problems.add(
          new SettingProblem(
              "hashFunction",
              "MD5 is switched off by " + CommonConstants.CONFIG_OF_PINOT_MD5_DISABLED,
              "Switch it on, or make a new table with another hash function"));
    }
    if (upsert.isEnableCommitTimeCompaction()) {
      Map<String, FieldIndexConfigs> indexes =
          FieldIndexConfigsUtil.createIndexConfigsByColName(table, schema);
      for (FieldSpec field : schema.getAllFieldSpecs()) {
        if (field.getDataType() == DataType.BYTES
            && consumesWithDictionary(field, indexes.get(field.getName()))) {
          problems.add(
              new SettingProblem(
                  "enableCommitTimeCompaction",
                  "Pinot fails every commit, because BYTES column '"
                      + field.getName()
                      + "' is dictionary-encoded",
                  field.isSingleValueField()
                      ? "Add it to noDictionaryColumns, with no inverted index, or turn compaction"
                          + " off"
                      : "Turn compaction off: a multi-value BYTES column always consumes with"
                          + " one"));
        }
      }
    }
    return problems;
  }

  private static boolean consumesWithDictionary(
      FieldSpec field, @Nullable FieldIndexConfigs indexes) {
    return indexes == null
        || !field.isSingleValueField()
        || indexes.getConfig(StandardIndexes.dictionary()).isEnabled()
        || indexes.getConfig(StandardIndexes.inverted()).isEnabled();
  }
}
