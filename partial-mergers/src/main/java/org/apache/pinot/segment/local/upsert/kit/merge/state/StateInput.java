package org.apache.pinot.segment.local.upsert.kit.merge.state;

import com.google.common.base.Preconditions;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.apache.pinot.spi.utils.BigDecimalUtils;
import org.jspecify.annotations.Nullable;

/** Reads what {@link StateOutput} wrote. Damage shows as an exception. */
final class StateInput {
  private final ByteBuffer buffer;
  private final long[] lastWholeTimes = new long[TimeCode.LEVELS];
  private final boolean hasRanks;

  /** Version 1 has no code for a rank, so its steps begin one lower. */
  StateInput(byte[] bytes, int length, boolean hasRanks) {
    this.hasRanks = hasRanks;
    buffer = ByteBuffer.wrap(bytes, 0, length);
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
    return time(0);
  }

  private Object time(int level) {
    Object time = optionalTime(level);
    if (time == null) {
      throw new IllegalArgumentException("a time is missing");
    }
    return time;
  }

  @Nullable Object optionalTime() {
    return optionalTime(0);
  }

  private @Nullable Object optionalTime(int level) {
    long code = number();
    Preconditions.checkArgument(code >= 0 && level < TimeCode.LEVELS, "a time has no known code");
    int firstStep = hasRanks ? TimeCode.STEP : TimeCode.RANKED;
    switch (code >= firstStep ? TimeCode.STEP : (int) code) {
      case TimeCode.STEP:
        lastWholeTimes[level] += TimeCode.unzigzag(code - firstStep);
        return lastWholeTimes[level];
      case TimeCode.WHOLE:
        lastWholeTimes[level] = int64();
        return lastWholeTimes[level];
      case TimeCode.RANKED:
        return Times.ranked(time(level), time(level + 1));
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

  byte[] bytes() {
    byte[] bytes = new byte[count(number())];
    buffer.get(bytes);
    return bytes;
  }
}
