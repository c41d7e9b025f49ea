package org.apache.pinot.segment.local.upsert.kit.hash;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.apache.pinot.spi.utils.BigDecimalUtils;
import org.apache.pinot.spi.utils.ByteArray;

/** Serializes keys in the layout of {@link PrimaryKey#asBytes()}. */
final class KeyBytes {

  private final boolean exact;
  private ByteBuffer buffer = ByteBuffer.allocate(64);

  /**
   * Creates a serializer.
   *
   * @param exact whether all NaNs are one key, as for hash function NONE
   */
  KeyBytes(boolean exact) {
    this.exact = exact;
  }

  byte[] of(Object[] values) {
    if (values.length == 1 && !isFixedWidth(values[0])) {
      return ofVariable(values[0]);
    }
    ByteBuffer written = write(values);
    byte[] bytes = new byte[written.position()];
    written.flip().get(bytes);
    return bytes;
  }

  /** Returns a buffer that holds the key up to its position, until the next call. */
  ByteBuffer write(Object[] values) {
    buffer.clear();
    for (Object value : values) {
      if (isFixedWidth(value)) {
        makeRoom(Long.BYTES);
        writeNumber((Number) value);
      } else {
        byte[] bytes = ofVariable(value);
        makeRoom(Integer.BYTES + bytes.length);
        buffer.putInt(bytes.length).put(bytes);
      }
    }
    return buffer;
  }

  byte[] ofVariable(Object value) {
    if (value instanceof String) {
      // As Pinot stores it: half of a character, as maxLength can leave, becomes a question mark.
      return ((String) value).getBytes(StandardCharsets.UTF_8);
    } else if (value instanceof byte[]) {
      return (byte[]) value;
    } else if (value instanceof ByteArray) {
      return ((ByteArray) value).getBytes();
    } else if (value instanceof BigDecimal) {
      return BigDecimalUtils.serialize((BigDecimal) value);
    }
    throw new IllegalArgumentException("A primary key cannot hold the value " + value);
  }

  private static boolean isFixedWidth(Object value) {
    return value instanceof Number && !(value instanceof BigDecimal);
  }

  private void writeNumber(Number value) {
    if (value instanceof Long) {
      buffer.putLong(value.longValue());
    } else if (value instanceof Double) {
      double number = value.doubleValue();
      buffer.putLong(exact ? Double.doubleToLongBits(number) : Double.doubleToRawLongBits(number));
    } else if (value instanceof Float) {
      float number = value.floatValue();
      buffer.putInt(exact ? Float.floatToIntBits(number) : Float.floatToRawIntBits(number));
    } else {
      buffer.putInt(value.intValue());
    }
  }

  private void makeRoom(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer = ByteBuffer.allocate(2 * (buffer.position() + bytes)).put(buffer.flip());
    }
  }
}
