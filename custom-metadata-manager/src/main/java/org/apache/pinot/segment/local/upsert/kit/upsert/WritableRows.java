package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.realtime.impl.forward.FixedByteMVMutableForwardIndex;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.release.ArrayRoom;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.partition.PartitionFunction;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.MapUtils;
import org.jspecify.annotations.Nullable;

/**
 * Converts or refuses what Pinot would fail to write into one consuming segment. It fails only
 * after the key has moved, and the next event's row then takes the doc id that the key points to.
 */
final class WritableRows {
  private final List<String> maps = new ArrayList<>();
  private final List<String> decimals = new ArrayList<>();

  /** Columns partitioned by a function that parses their text as a number. */
  private final Map<FieldSpec, PartitionFunction> parsed = new HashMap<>();

  WritableRows(IndexSegment segment) {
    for (String column : segment.getPhysicalColumnNames()) {
      FieldSpec field = segment.getSegmentMetadata().getSchema().getFieldSpecFor(column);
      DataType type = field.getDataType();
      if (type == DataType.BIG_DECIMAL) {
        decimals.add(column);
      }
      if (type == DataType.MAP) {
        maps.add(column);
      } else if (type != DataType.INT && type != DataType.LONG) {
        PartitionFunction function =
            segment.getDataSource(column).getDataSourceMetadata().getPartitionFunction();
        if (function != null && function.getName().equalsIgnoreCase("Modulo")) {
          parsed.put(field, function);
        }
      }
    }
  }

  /** The most values that the segment takes in this array. Pinot checks only before the merge. */
  static int capacityOf(IndexSegment segment, String array) {
    ForwardIndexReader<?> values = segment.getDataSource(array).getForwardIndex();
    return values instanceof FixedByteMVMutableForwardIndex
        ? ArrayRoom.of((FixedByteMVMutableForwardIndex) values)
        : Integer.MAX_VALUE;
  }

  void prepare(GenericRow row) {
    for (int i = 0; i < maps.size(); i++) {
      prepareMap(row, maps.get(i));
    }
    for (int i = 0; i < decimals.size(); i++) {
      requireScale(decimals.get(i), row.getValue(decimals.get(i)));
    }
    if (!parsed.isEmpty()) {
      parsed.forEach((field, function) -> requirePartition(row, field, function));
    }
  }

  /** Pinot keeps only the scale's lower two bytes, and so would store another number. */
  private static void requireScale(String column, @Nullable Object value) {
    if (value instanceof Object[]) {
      for (Object element : (Object[]) value) {
        requireScale(column, element);
      }
    } else if (value instanceof BigDecimal) {
      int scale = ((BigDecimal) value).scale();
      if (scale != (short) scale) {
        throw new EventRefusedException(
            column,
            RefusalCause.OVERFLOW,
            "the decimal's exponent is " + -(long) scale + ", and Pinot stores none past 32767",
            null);
      }
    }
  }

  private static void prepareMap(GenericRow row, String column) {
    Object value = row.getValue(column);
    if (!(value instanceof Map)) {
      throw new EventRefusedException(
          column, RefusalCause.BAD_VALUE, "the value is not a map", null);
    }
    Map<?, ?> entries = (Map<?, ?>) value;
    if (entries.entrySet().stream().allMatch(WritableRows::isPlain)) {
      return;
    }
    Map<String, Object> map = new HashMap<>();
    entries.forEach((key, each) -> map.put(String.valueOf(key), each));
    if (map.size() < entries.size()) {
      throw new EventRefusedException(
          column, RefusalCause.BAD_VALUE, "two keys of the map are the same as text", null);
    }
    try {
      MapUtils.serializeMap(map);
    } catch (RuntimeException | StackOverflowError e) {
      throw new EventRefusedException(
          column, RefusalCause.BAD_VALUE, "the map cannot be written as JSON", e);
    }
    row.putValue(column, map);
  }

  private static boolean isPlain(Map.Entry<?, ?> entry) {
    return entry.getKey() instanceof String
        && (entry.getValue() instanceof String || entry.getValue() instanceof Number);
  }

  private static void requirePartition(
      GenericRow row, FieldSpec field, PartitionFunction function) {
    try {
      function.getPartition(field.getDataType().toString(row.getValue(field.getName())));
    } catch (NumberFormatException e) {
      throw new EventRefusedException(
          field.getName(),
          RefusalCause.BAD_VALUE,
          "the partition function Modulo needs a whole number",
          e);
    }
  }
}
