package org.apache.pinot.segment.local.upsert.kit.comparison;

import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.BigDecimalUtils;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/** Several columns, or one of varying length: each value's bytes behind their length. */
final class TupleComparisons implements Comparisons {
  private static final int NULL_LENGTH = -1;

  private final DataType[] types;

  TupleComparisons(List<DataType> types) {
    this.types = types.stream().map(DataType::getStoredType).toArray(DataType[]::new);
  }

  @Override
  public boolean isBlob() {
    return true;
  }

  @Override
  public void encode(@Nullable Object[] values, ComparisonValue out) {
    byte[][] parts = new byte[types.length][];
    int size = Integer.BYTES * types.length;
    for (int i = 0; i < types.length; i++) {
      Object value = values[i];
      if (value != null) {
        parts[i] = serialize(types[i], value);
        size += parts[i].length;
      }
    }
    ByteBuffer buffer = ByteBuffer.allocate(size);
    for (byte[] part : parts) {
      if (part == null) {
        buffer.putInt(NULL_LENGTH);
      } else {
        buffer.putInt(part.length).put(part);
      }
    }
    out.bytes = buffer.array();
  }

  private @Nullable Object[] decode(ComparisonValue value) {
    ByteBuffer buffer = ByteBuffer.wrap(value.bytes);
    Object[] values = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      int length = buffer.getInt();
      if (length != NULL_LENGTH) {
        byte[] part = new byte[length];
        buffer.get(part);
        values[i] = deserialize(types[i], part);
      }
    }
    return values;
  }

  private static byte[] serialize(DataType type, Object value) {
    switch (type) {
      case STRING:
        return ((String) value).getBytes(StandardCharsets.UTF_8);
      case BIG_DECIMAL:
        return BigDecimalUtils.serialize((BigDecimal) value);
      case BYTES:
        return value instanceof ByteArray ? ((ByteArray) value).getBytes() : (byte[]) value;
      default:
        return Longs.toByteArray(new NumberComparisons(type).toWord(value));
    }
  }

  private static Object deserialize(DataType type, byte[] bytes) {
    switch (type) {
      case STRING:
        return new String(bytes, StandardCharsets.UTF_8);
      case BIG_DECIMAL:
        return BigDecimalUtils.deserialize(bytes);
      case BYTES:
        return new ByteArray(bytes);
      default:
        return new NumberComparisons(type).fromWord(Longs.fromByteArray(bytes));
    }
  }

  @SuppressWarnings("unchecked") // Both values come from deserialize() of one type.
  private static int compareNullsFirst(@Nullable Object value, @Nullable Object other) {
    if (value == null || other == null) {
      return Boolean.compare(value != null, other != null);
    }
    return ((Comparable<Object>) value).compareTo(other);
  }

  @Override
  public int compareRows(ComparisonValue row, ComparisonValue other) {
    return Arrays.compare(decode(row), decode(other), TupleComparisons::compareNullsFirst);
  }

  @Override
  public int compareEvent(ComparisonValue event, int column, ComparisonValue stored) {
    return compareNullsFirst(decode(event)[column], decode(stored)[column]);
  }

  @Override
  public double toDouble(ComparisonValue value) {
    return ((Number) Objects.requireNonNull(decode(value)[0])).doubleValue();
  }

  @Override
  public Object toDisplay(ComparisonValue value) {
    return Arrays.asList(decode(value));
  }
}
