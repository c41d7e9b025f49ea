package org.apache.pinot.segment.local.upsert.kit.merge.state;

import java.util.Arrays;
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

  /** A time, and what decides between events that share it. */
  static final class Ranked {
    final Object time;
    final Object rank;

    Ranked(Object time, Object rank) {
      this.time = time;
      this.rank = rank;
    }
  }

  private Times() {}

  /** The rank is a time too, and counts only against another rank. */
  public static Object ranked(Object time, Object rank) {
    return new Ranked(time, rank);
  }

  /** The time without its rank. */
  public static Object plain(Object time) {
    return time instanceof Ranked ? ((Ranked) time).time : time;
  }

  public static Object rankOf(@Nullable Object time, Object ifNone) {
    return time instanceof Ranked ? ((Ranked) time).rank : ifNone;
  }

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
    if (left instanceof Ranked || right instanceof Ranked) {
      int order = compare(plain(left), plain(right));
      return order == 0 && left instanceof Ranked && right instanceof Ranked
          ? compare(((Ranked) left).rank, ((Ranked) right).rank)
          : order;
    }
    int order = Integer.compare(kindOf(left), kindOf(right));
    return order != 0 || left instanceof Bound ? order : Values.compare(left, right);
  }

  /** Whether there is a limit, and the time is at or before it. */
  public static boolean isWithin(Object time, @Nullable Object limit) {
    return limit != null && compare(time, limit) <= 0;
  }

  /** Whether there is a limit, and the time is before it. A tie goes to the later arrival. */
  public static boolean isBefore(Object time, @Nullable Object limit) {
    return limit != null && compare(time, limit) < 0;
  }

  public static Object earlier(@Nullable Object known, Object time) {
    return known != null && compare(time, known) >= 0 ? known : time;
  }

  public static Object later(@Nullable Object known, Object time) {
    return known != null && compare(time, known) <= 0 ? known : time;
  }

  /** The time or, if that is later than the limit, the limit with the time's rank. */
  public static Object atMost(Object time, Object limit) {
    if (time instanceof Bound || compare(time, limit) <= 0) {
      return time;
    }
    return time instanceof Ranked ? ranked(limit, ((Ranked) time).rank) : limit;
  }

  static String describe(Object time) {
    if (time instanceof Bound) {
      return time == Bound.BEFORE_ALL ? "before every event" : "after every event";
    }
    return (String) Values.convert(plain(time), DataType.STRING);
  }

  /** Equal for times that tie, whatever their column's type was. */
  static long hash(Object time) {
    return time instanceof Number
        ? Double.doubleToLongBits(((Number) time).doubleValue())
        : time instanceof byte[] ? Arrays.hashCode((byte[]) time) : time.hashCode();
  }

  private static int kindOf(Object time) {
    if (time instanceof Bound) {
      return time == Bound.BEFORE_ALL ? 0 : 4;
    }
    return time instanceof Number ? 1 : time instanceof String ? 2 : 3;
  }
}
