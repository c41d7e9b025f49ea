package org.apache.pinot.segment.local.upsert.kit.segment;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.pinot.segment.local.upsert.kit.memory.NativeBytes;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.BigDecimalUtils;
import org.jspecify.annotations.Nullable;

/**
 * The values of some consecutive docs of one column, in native memory. Numbers lie end to end.
 * Other values lie behind a table of where each ends, and an array's elements each behind their
 * length.
 */
final class DecodedBlock {
  static final int DOCS = 1024;

  /** Decoding more would make one event wait too long. */
  private static final int MAX_BYTES = 1 << 20;

  /** Reads since {@link #countedFrom}, by which the cache judges it. Races only miscount. */
  int reads;

  long countedFrom;

  private final NativeBytes bytes;
  private final DataType type;
  private final @Nullable Class<?> elementClass;

  private DecodedBlock(NativeBytes bytes, DataType type, @Nullable Class<?> elementClass) {
    this.bytes = bytes;
    this.type = type;
    this.elementClass = elementClass;
  }

  static boolean canHold(DataType storedType) {
    return storedType.isNumeric() || storedType == DataType.STRING || storedType == DataType.BYTES;
  }

  /** Null if the values are too large. */
  static @Nullable DecodedBlock of(DataType type, int count, IntFunction<Object> values) {
    ByteBuffer out = ByteBuffer.allocate(2 * DOCS * Long.BYTES).order(ByteOrder.nativeOrder());
    Class<?> elementClass = null;
    for (int i = 0; i < count; i++) {
      Object value = values.apply(i);
      elementClass = value instanceof Object[] ? value.getClass().getComponentType() : null;
      boolean hasEnds = elementClass != null || !type.isFixedWidth();
      if (i == 0 && hasEnds) {
        out.putInt((count + 1) * Integer.BYTES).position((count + 1) * Integer.BYTES);
      }
      for (Object element : elementClass == null ? new Object[] {value} : (Object[]) value) {
        out = append(out, element, elementClass != null);
        if (out.position() > MAX_BYTES) {
          return null;
        }
      }
      if (hasEnds) {
        out.putInt((i + 1) * Integer.BYTES, out.position());
      }
    }
    return new DecodedBlock(new NativeBytes(out.array(), out.position()), type, elementClass);
  }

  private static ByteBuffer append(ByteBuffer out, Object value, boolean isElement) {
    if (value instanceof Integer || value instanceof Float) {
      int bits = value instanceof Float ? Float.floatToRawIntBits((Float) value) : (Integer) value;
      return withRoom(out, Integer.BYTES).putInt(bits);
    }
    if (value instanceof Long || value instanceof Double) {
      long bits =
          value instanceof Double ? Double.doubleToRawLongBits((Double) value) : (Long) value;
      return withRoom(out, Long.BYTES).putLong(bits);
    }
    byte[] bytes =
        value instanceof String
            ? ((String) value).getBytes(StandardCharsets.UTF_8)
            : value instanceof BigDecimal
                ? BigDecimalUtils.serialize((BigDecimal) value)
                : (byte[]) value;
    ByteBuffer roomy = withRoom(out, Integer.BYTES + bytes.length);
    return (isElement ? roomy.putInt(bytes.length) : roomy).put(bytes);
  }

  private static ByteBuffer withRoom(ByteBuffer out, int bytes) {
    return out.remaining() >= bytes
        ? out
        : ByteBuffer.allocate(2 * out.capacity() + bytes).order(out.order()).put(out.flip());
  }

  /** Null once another thread has freed the block. */
  synchronized @Nullable Object value(int position) {
    if (bytes.length() == 0) {
      return null;
    }
    reads++;
    if (elementClass == null && type.isFixedWidth()) {
      return scalar(position * type.size(), type.size());
    }
    int start = bytes.getInt(position * Integer.BYTES);
    int end = bytes.getInt((position + 1) * Integer.BYTES);
    if (elementClass == null) {
      return scalar(start, end - start);
    }
    List<Object> elements = new ArrayList<>();
    int at = start;
    while (at < end) {
      int length = type.isFixedWidth() ? type.size() : bytes.getInt(at);
      at += type.isFixedWidth() ? 0 : Integer.BYTES;
      elements.add(scalar(at, length));
      at += length;
    }
    return elements.toArray((Object[]) Array.newInstance(elementClass, 0));
  }

  private Object scalar(int offset, int length) {
    switch (type) {
      case INT:
        return bytes.getInt(offset);
      case LONG:
        return bytes.getLong(offset);
      case FLOAT:
        return Float.intBitsToFloat(bytes.getInt(offset));
      case DOUBLE:
        return Double.longBitsToDouble(bytes.getLong(offset));
      case STRING:
        return new String(bytes.getBytes(offset, length), StandardCharsets.UTF_8);
      case BIG_DECIMAL:
        return BigDecimalUtils.deserialize(bytes.getBytes(offset, length));
      default:
        return bytes.getBytes(offset, length);
    }
  }

  /** 0 once freed. */
  synchronized int size() {
    return bytes.length();
  }

  synchronized void free() {
    bytes.free();
  }
}
