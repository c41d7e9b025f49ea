package org.apache.pinot.segment.local.upsert.kit.transform;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The sketch library allocates what a header says before it looks for the data, so the counts in an
 * event's sketch are checked first.
 */
final class SketchCosts {
  private static final Pattern READERS =
      Pattern.compile("get.*sketchestimate|.*sketch(union|intersect|diff|tostring)");
  private static final int TUPLE = 9;
  private static final int CPC = 16;
  private static final int MOST_LG = 20;
  private static final int MOST_COUPONS = 1 << 22;

  /** A shorter sketch reads as if it went on with zeros. */
  private static final int HEADER_BYTES = 40;

  private SketchCosts() {}

  static boolean appliesTo(String function) {
    return READERS.matcher(function).matches();
  }

  static void check(String function, @Nullable Object[] arguments) {
    for (Object argument : arguments) {
      Object bytes =
          argument instanceof String ? Base64.getDecoder().decode((String) argument) : argument;
      if (bytes instanceof byte[] && !isBounded((byte[]) bytes)) {
        throw EvaluationException.failure(
            function + " was given a damaged or oversized sketch", null);
      }
    }
  }

  private static boolean isBounded(byte[] sketch) {
    ByteBuffer header =
        ByteBuffer.wrap(Arrays.copyOf(sketch, HEADER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
    int preamble = header.get(0) & 0x3f;
    int version = header.get(1);
    int family = header.get(2);
    if (family == CPC) {
      // Its counts are the first two and, with both kinds of data, the last two words.
      IntStream words =
          preamble == 6 || preamble == 10
              ? IntStream.of(2, 3, preamble - 2, preamble - 1)
              : IntStream.of(2, 3);
      return isUpTo(header.get(3), MOST_LG)
          && words.allMatch(word -> isUpTo(header.getInt(word * Integer.BYTES), MOST_COUPONS));
    } else if (family == TUPLE) {
      boolean isCompact = header.get(3) == 1;
      return isCompact
          ? version >= 3 && (preamble == 1 || isUpTo(header.getInt(8), sketch.length))
          : isUpTo(header.get(5), MOST_LG) && isUpTo(header.get(6), MOST_LG);
    } else if (version == 4) {
      // Compressed: an entry takes a bit or more, and their count has a width of its own.
      long count =
          preamble > 2
              ? Long.MAX_VALUE
              : header.getLong(preamble * Long.BYTES)
                  & ((1L << (Byte.SIZE * (header.get(4) & 7))) - 1);
      return header.get(3) > 0
          && isUpTo(header.get(4), Integer.BYTES)
          && count <= (long) Byte.SIZE * sketch.length;
    }
    return (preamble == 1 && version >= 3) || isUpTo(header.getInt(8), sketch.length);
  }

  private static boolean isUpTo(int value, int most) {
    return value >= 0 && value <= most;
  }
}
