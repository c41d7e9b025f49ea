package org.apache.pinot.segment.local.upsert.kit.merge.state;

import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Orders the times of events: comparison values, or the values of a {@code by} column. */
public final class Times {
  /** For a value whose time is not known. */
  public enum Bound {
    BEFORE_ALL,
    AFTER_ALL
  }

  private Times() {}

  /** The time for a value in Pinot's stored form. */
  public static Object of(Object value) {
    if (value instanceof Integer) {
      return ((Integer) value).longValue();
    }
    return value instanceof Float ? (Object) ((Float) value).doubleValue() : value;
  }

  /** Any two times have an order, even if their column has changed its type between them. */
  public static int compare(Object left, Object right) {
    if (left instanceof Long && right instanceof Long) {
      return Long.compare((Long) left, (Long) right);
    }
    int order = Integer.compare(rank(left), rank(right));
    return order != 0 || left instanceof Bound ? order : Values.compare(left, right);
  }

  /** Whether there is a limit, and the time is at or before it. */
  public static boolean isWithin(Object time, @Nullable Object limit) {
    return limit != null && compare(time, limit) <= 0;
  }

  public static Object later(@Nullable Object known, Object time) {
    return known != null && compare(time, known) <= 0 ? known : time;
  }

  static String describe(Object time) {
    if (time instanceof Bound) {
      return time == Bound.BEFORE_ALL ? "before every event" : "after every event";
    }
    return (String) Values.convert(time, DataType.STRING);
  }

  private static int rank(Object time) {
    if (time instanceof Bound) {
      return time == Bound.BEFORE_ALL ? 0 : 4;
    }
    return time instanceof Number ? 1 : time instanceof String ? 2 : 3;
  }
}
