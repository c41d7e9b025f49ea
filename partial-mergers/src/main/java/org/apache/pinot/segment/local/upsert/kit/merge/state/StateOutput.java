package org.apache.pinot.segment.local.upsert.kit.merge.state;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.pinot.spi.utils.BigDecimalUtils;
import org.jspecify.annotations.Nullable;

/** Writes the numbers and times that a state is made of. */
final class StateOutput {
  private static final int LONGEST_NUMBER = 10;

  private ByteBuffer buffer;
  private final long[] lastWholeTimes = new long[TimeCode.LEVELS];

  StateOutput(int expectedBytes) {
    buffer = ByteBuffer.allocate(expectedBytes + LONGEST_NUMBER);
  }

  /** Unsigned, seven bits to a byte. */
  void number(long number) {
    reserve(LONGEST_NUMBER);
    long rest = number;
    while ((rest & ~0x7FL) != 0) {
      buffer.put((byte) (rest | 0x80));
      rest >>>= 7;
    }
    buffer.put((byte) rest);
  }

  void signed(long number) {
    number(TimeCode.zigzag(number));
  }

  void int32(int number) {
    reserve(Integer.BYTES);
    buffer.putInt(number);
  }

  void int64(long number) {
    reserve(Long.BYTES);
    buffer.putLong(number);
  }

  void time(@Nullable Object time) {
    time(time, 0);
  }

  private void time(@Nullable Object time, int level) {
    if (time instanceof Long) {
      wholeTime((Long) time, level);
    } else if (time instanceof Times.Ranked) {
      number(TimeCode.RANKED);
      time(((Times.Ranked) time).time, level);
      time(((Times.Ranked) time).rank, level + 1);
    } else if (time == null) {
      number(TimeCode.NONE);
    } else if (time instanceof Times.Bound) {
      number(time == Times.Bound.BEFORE_ALL ? TimeCode.BEFORE_ALL : TimeCode.AFTER_ALL);
    } else if (time instanceof Double) {
      number(TimeCode.DOUBLE);
      int64(Double.doubleToLongBits((Double) time));
    } else if (time instanceof BigDecimal) {
      bytes(TimeCode.DECIMAL, BigDecimalUtils.serialize((BigDecimal) time));
    } else if (time instanceof String) {
      bytes(TimeCode.TEXT, ((String) time).getBytes(StandardCharsets.UTF_8));
    } else {
      bytes(TimeCode.BYTES, (byte[]) time);
    }
  }

  byte[] toBytes() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  private void wholeTime(long time, int level) {
    long step = TimeCode.zigzag(time - lastWholeTimes[level]);
    if (step >= 0 && step <= Long.MAX_VALUE - TimeCode.STEP) {
      number(TimeCode.STEP + step);
    } else {
      number(TimeCode.WHOLE);
      int64(time);
    }
    lastWholeTimes[level] = time;
  }

  private void bytes(int code, byte[] bytes) {
    number(code);
    bytes(bytes);
  }

  void bytes(byte[] bytes) {
    number(bytes.length);
    reserve(bytes.length);
    buffer.put(bytes);
  }

  private void reserve(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer = ByteBuffer.allocate(2 * buffer.capacity() + bytes).put(buffer.flip());
    }
  }
}
