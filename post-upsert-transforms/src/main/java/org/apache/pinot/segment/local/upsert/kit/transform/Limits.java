package org.apache.pinot.segment.local.upsert.kit.transform;

import java.lang.reflect.Array;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What one call may cost. It counts sizes and steps and never time, so that replicas agree. */
final class Limits {
  /** In characters or bytes. A result may also be as large as the largest argument. */
  static final long MAX_SIZE = 1 << 24;

  static final long MAX_STEPS = 100_000_000;

  /** What an array's element counts for, besides its own size. */
  static final int ELEMENT = 16;

  private Limits() {}

  static long sizeOf(@Nullable Object value) {
    if (value instanceof String) {
      return ((String) value).length();
    }
    if (value instanceof byte[]) {
      return ((byte[]) value).length;
    }
    if (value instanceof Object[]) {
      long size = 0;
      for (Object element : (Object[]) value) {
        size += ELEMENT + sizeOf(element);
      }
      return size;
    }
    return value != null && value.getClass().isArray()
        ? (long) ELEMENT * Array.getLength(value)
        : 0;
  }

  static void requireSize(String function, double size, @Nullable Object... arguments) {
    if (size > MAX_SIZE && Arrays.stream(arguments).allMatch(each -> size > sizeOf(each))) {
      throw EvaluationException.tooLong(
          function + " would build more than " + MAX_SIZE + " characters or bytes");
    }
  }

  static void requireSteps(String function, double steps) {
    if (steps > MAX_STEPS) {
      throw EvaluationException.failure(
          function + " would take more than " + MAX_STEPS + " steps", null);
    }
  }
}
