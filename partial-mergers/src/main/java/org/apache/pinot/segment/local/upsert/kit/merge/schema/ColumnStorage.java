package org.apache.pinot.segment.local.upsert.kit.merge.schema;

import java.util.Objects;
import java.util.Optional;
import org.apache.pinot.segment.local.segment.index.forward.ForwardIndexType;
import org.apache.pinot.segment.spi.compression.ChunkCompressionType;
import org.apache.pinot.segment.spi.index.FieldIndexConfigs;
import org.apache.pinot.segment.spi.index.FieldIndexConfigsUtil;
import org.apache.pinot.segment.spi.index.StandardIndexes;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;

/** How a table's config stores a column. */
public final class ColumnStorage {
  private ColumnStorage() {}

  /** An inverted index brings one with it. */
  public static boolean hasDictionary(TableConfig config, Schema schema, String column) {
    FieldIndexConfigs indexes =
        FieldIndexConfigsUtil.createIndexConfigsByColName(config, schema).get(column);
    return indexes == null
        || indexes.getConfig(StandardIndexes.dictionary()).isEnabled()
        || indexes.getConfig(StandardIndexes.inverted()).isEnabled();
  }

  /** Writers before version 4 take room for a thousand of the longest value, and at most 2 GB. */
  static int longestValue(TableConfig config, Schema schema, String column) {
    FieldIndexConfigs indexes =
        FieldIndexConfigsUtil.createIndexConfigsByColName(config, schema).get(column);
    return indexes != null
            && indexes.getConfig(StandardIndexes.forward()).getRawIndexWriterVersion() < 4
        ? 1 << 20
        : Integer.MAX_VALUE;
  }

  /** The codec of a raw column, unless it compresses nothing. */
  public static Optional<ChunkCompressionType> compressionOf(
      TableConfig config, Schema schema, String column) {
    if (hasDictionary(config, schema, column)) {
      return Optional.empty();
    }
    FieldIndexConfigs indexes =
        FieldIndexConfigsUtil.createIndexConfigsByColName(config, schema).get(column);
    ChunkCompressionType named =
        Objects.requireNonNull(indexes)
            .getConfig(StandardIndexes.forward())
            .getChunkCompressionType();
    return Optional.ofNullable(named)
        .or(
            () ->
                Optional.of(
                    ForwardIndexType.getDefaultCompressionType(
                        schema.getFieldSpecFor(column).getFieldType())))
        .filter(codec -> codec != ChunkCompressionType.PASS_THROUGH);
  }
}
