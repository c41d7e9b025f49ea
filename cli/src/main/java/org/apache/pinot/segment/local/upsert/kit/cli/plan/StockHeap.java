package org.apache.pinot.segment.local.upsert.kit.cli.plan;

import java.util.List;
import java.util.UUID;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * The heap that Pinot's own manager keeps for a partition's keys, from HotSpot's object layouts.
 */
public final class StockHeap {
  /** Past this much heap, HotSpot's references grow from four bytes to eight. */
  static final long COMPRESSED_REFERENCES_LIMIT = 32L << 30;

  private static final int HEADER = 12;
  private static final int ARRAY_HEADER = 16;
  private static final int ASSUMED_COMPARISON_TEXT = 24;

  private final int reference;
  private final long bytesPerEntry;

  public StockHeap(TableDefinition table, KeyShape shape, boolean compressedReferences) {
    reference = compressedReferences ? 4 : 8;
    long mapNode = object(3, Integer.BYTES);
    // A dedup entry is a pair of a segment and a boxed time.
    long value =
        table.isDedup()
            ? object(2, 0) + object(0, Double.BYTES)
            : object(2, Integer.BYTES) + comparisonValue(table);
    bytesPerEntry = mapNode + key(table.hashFunction(), shape) + value;
  }

  public long bytes(long keys) {
    // ConcurrentHashMap doubles its table at three quarters full, up to 2^30 bins.
    long bins = Math.min(1L << 30, Long.highestOneBit(Math.max(8, keys * 4 / 3)) * 2);
    return keys * bytesPerEntry + bins * reference;
  }

  private long key(HashFunction function, KeyShape shape) {
    int parts = shape.columns().size();
    return switch (function) {
      case NONE -> {
        int length = shape.variableBytes() / Math.max(1, shape.variableColumns().size());
        yield object(1, 0)
            + array(parts * reference)
            + shape.columns().stream().mapToLong(column -> value(column, length)).sum();
      }
      case UUID -> wrappedBytes(shape.isUuid() ? 16 * parts : shape.serializedBytes());
      case XXHASH -> wrappedBytes(8);
      default -> wrappedBytes(16);
    };
  }

  private long comparisonValue(TableDefinition table) {
    List<String> columns = table.comparisonColumns();
    long values =
        columns.stream()
            .map(table.schema()::getFieldSpecFor)
            .mapToLong(column -> value(column, ASSUMED_COMPARISON_TEXT))
            .sum();
    return columns.size() > 1
        ? object(1, Integer.BYTES) + array(columns.size() * reference) + values
        : values;
  }

  private long value(FieldSpec column, int length) {
    DataType type = column.getDataType().getStoredType();
    return switch (type) {
      case STRING -> object(1, 6) + array(length);
      case BIG_DECIMAL -> object(2, 16);
      default -> type.isFixedWidth() ? object(0, type.size()) : wrappedBytes(length);
    };
  }

  private long wrappedBytes(int length) {
    return object(1, Integer.BYTES) + array(length);
  }

  private long object(int references, int otherBytes) {
    return aligned(HEADER + references * reference + otherBytes);
  }

  private static long array(int bytes) {
    return aligned(ARRAY_HEADER + bytes);
  }

  private static long aligned(int bytes) {
    return (bytes + 7L) & -8;
  }
}
