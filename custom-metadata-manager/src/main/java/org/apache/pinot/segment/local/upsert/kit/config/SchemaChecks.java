package org.apache.pinot.segment.local.upsert.kit.config;

import java.util.List;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.ColumnStorage;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.ComplexFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.spi.utils.PinotMd5Mode;

/** Finds what is wrong with a table apart from the kit's own settings. */
public final class SchemaChecks {
  private SchemaChecks() {}

  /** Returns whether the key and comparison columns are fit for use. */
  public static boolean checkColumns(
      Schema schema, List<String> comparisonColumns, Problems problems) {
    List<String> key = Objects.requireNonNullElse(schema.getPrimaryKeyColumns(), List.of());
    boolean fit = !key.isEmpty();
    if (!fit) {
      problems.add("primaryKeyColumns", "the schema has none", "Name the key's columns");
    }
    for (String column : key) {
      fit &= checkScalar("primaryKeyColumns", column, schema, problems);
    }
    for (String column : comparisonColumns) {
      fit &= checkScalar("comparisonColumns", column, schema, problems);
    }
    return fit;
  }

  private static boolean checkScalar(
      String setting, String column, Schema schema, Problems problems) {
    FieldSpec field = schema.getFieldSpecFor(column);
    if (field == null || !field.isSingleValueField() || field instanceof ComplexFieldSpec) {
      problems.add(
          setting,
          "'" + column + "' is not a single-value column of the schema",
          "Name a column that holds one plain value");
      return false;
    }
    return true;
  }

  static void checkConfig(
      TableConfig table,
      UpsertConfig upsert,
      Schema schema,
      PinotRelease release,
      Problems problems) {
    checkHashFunction(upsert.getHashFunction(), problems);
    if (upsert.isEnableCommitTimeCompaction()
        && !release.has(Feature.COMPACTS_BYTES_WITH_DICTIONARY)) {
      for (FieldSpec field : schema.getAllFieldSpecs()) {
        if (field.getDataType() == DataType.BYTES
            && (!field.isSingleValueField()
                || ColumnStorage.hasDictionary(table, schema, field.getName()))) {
          problems.add(
              "enableCommitTimeCompaction",
              "Pinot fails every commit, because BYTES column '"
                  + field.getName()
                  + "' is dictionary-encoded",
              field.isSingleValueField()
                  ? "Add it to noDictionaryColumns, with no inverted index, or turn compaction"
                      + " off"
                  : "Turn compaction off: a multi-value BYTES column always consumes with"
                      + " one");
        }
      }
    }
  }

  static void checkCompactUpserts(UpsertConfig upsert, Problems problems) {
    if (upsert.getMetadataTTL() > 0) {
      problems.add(
          Setting.LAYOUT.key,
          "compact confirms a key from its segment, and metadataTTL keeps keys whose segments have"
              + " gone",
          "Remove metadataTTL or this setting");
    }
  }

  public static void checkCompactIndex(TableConfig table, Schema schema, Problems problems) {
    String key = Setting.LAYOUT.key;
    for (String column :
        Objects.requireNonNullElse(schema.getPrimaryKeyColumns(), List.<String>of())) {
      ColumnStorage.compressionOf(table, schema, column)
          .ifPresent(
              codec ->
                  problems.warn(
                      key,
                      "key column '"
                          + column
                          + "' is compressed with "
                          + codec
                          + ", so confirming a key can decompress a whole chunk",
                      "Give it a dictionary, or the compressionCodec PASS_THROUGH"));
    }
  }

  public static void checkHashFunction(HashFunction function, Problems problems) {
    if (function == HashFunction.MD5 && PinotMd5Mode.isPinotMd5Disabled()) {
      problems.add(
          "hashFunction",
          "MD5 is switched off by " + CommonConstants.CONFIG_OF_PINOT_MD5_DISABLED,
          "Switch it on, or make a new table with another hash function");
    }
  }
}
