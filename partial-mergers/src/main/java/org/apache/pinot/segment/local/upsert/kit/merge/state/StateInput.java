package org.apache.pinot.segment.local.upsert.kit.merge.state;

import com.google.common.base.Preconditions;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.apache.pinot.spi.utils.BigDecimalUtils;
import org.jspecify.annotations.Nullable;

/** Reads what {@link StateOutput} wrote. Damage shows as an exception. */
final class StateInput {
  private final ByteBuffer buffer;
  private long lastWholeTime;

  StateInput(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes);
  }

  long number() {
    long number = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = buffer.get();
      number |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return number;
      }
    }
    throw new IllegalArgumentException("a number does not end");
  }

  long signed() {
    return TimeCode.unzigzag(number());
  }

  int int32() {
    return buffer.getInt();
  }

  long int64() {
    return buffer.getLong();
  }

  /** Checks a count of things that each take a byte or more, before room is made for them. */
  int count(long count) {
    Preconditions.checkArgument(count >= 0 && count <= buffer.remaining(), "a count is too high");
    return (int) count;
  }

  Object time() {
    Object time = optionalTime();
    if (time == null) {
      throw new IllegalArgumentException("a time is missing");
    }
    return time;
  }

  @Nullable Object optionalTime() {
    long code = number();
    Preconditions.checkArgument(code >= 0, "a time has no known code");
    switch ((int) Math.min(code, TimeCode.STEP)) {
      case TimeCode.STEP:
        lastWholeTime += TimeCode.unzigzag(code - TimeCode.STEP);
        return lastWholeTime;
      case TimeCode.WHOLE:
        lastWholeTime = int64();
        return lastWholeTime;
      case TimeCode.BEFORE_ALL:
        return Times.Bound.BEFORE_ALL;
      case TimeCode.AFTER_ALL:
        return Times.Bound.AFTER_ALL;
      case TimeCode.DOUBLE:
        return Double.longBitsToDouble(int64());
      case TimeCode.DECIMAL:
        byte[] decimal = bytes();
        Preconditions.checkArgument(decimal.length > Short.BYTES, "a decimal has no digits");
        return BigDecimalUtils.deserialize(decimal);
      case TimeCode.TEXT:
        return new String(bytes(), StandardCharsets.UTF_8);
      case TimeCode.BYTES:
        return bytes();
      default:
        return null;
    }
  }

  void requireEnd() {
    Preconditions.checkArgument(!buffer.hasRemaining(), "bytes are left over");
  }

  private byte[] bytes() {
    byte[] bytes = new byte[count(number())];
    buffer.get(bytes);
    return bytes;
  }
}
