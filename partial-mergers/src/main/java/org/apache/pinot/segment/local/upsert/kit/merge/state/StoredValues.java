package org.apache.pinot.segment.local.upsert.kit.merge.state;

import java.util.Arrays;
import java.util.Map;
import org.apache.pinot.spi.utils.MapUtils;
import org.jspecify.annotations.Nullable;

/** Values in Pinot's stored form, as bytes. They are part of the state column's format. */
public final class StoredValues {
  /** Stands for the placeholder of an unchanged value. */
  public static final Object UNAVAILABLE = new Object();

  private static final int NULL = 0;
  private static final int PLACEHOLDER = 1;
  private static final int INT = 2;
  private static final int LONG = 3;
  private static final int FLOAT = 4;
  private static final int ARRAY = 5;
  private static final int MAP = 6;
  private static final int AS_A_TIME = 7;
  private static final int USUAL_BYTES = 8;

  private StoredValues() {}

  public static byte[] encode(@Nullable Object[] values) {
    StateOutput out = new StateOutput(USUAL_BYTES * values.length);
    for (Object value : values) {
      write(value, out);
    }
    return out.toBytes();
  }

  public static @Nullable Object[] decode(byte[] bytes, int count) {
    return readAll(new StateInput(bytes, bytes.length, true), count);
  }

  @SuppressWarnings("unchecked") // Maps have text keys before any rule sees them.
  private static void write(@Nullable Object value, StateOutput out) {
    if (value == null || value == UNAVAILABLE) {
      out.number(value == null ? NULL : PLACEHOLDER);
    } else if (value instanceof Integer || value instanceof Long) {
      out.number(value instanceof Integer ? INT : LONG);
      out.signed(((Number) value).longValue());
    } else if (value instanceof Float) {
      out.number(FLOAT);
      out.int32(Float.floatToIntBits((Float) value));
    } else if (value instanceof Object[]) {
      out.number(ARRAY);
      out.number(((Object[]) value).length);
      Arrays.stream((Object[]) value).forEach(element -> write(element, out));
    } else if (value instanceof Map) {
      out.number(MAP);
      out.bytes(MapUtils.serializeMap((Map<String, Object>) value));
    } else {
      out.number(AS_A_TIME);
      out.time(value);
    }
  }

  private static @Nullable Object[] readAll(StateInput in, int count) {
    @Nullable Object[] read = new Object[count];
    for (int i = 0; i < count; i++) {
      read[i] = read(in);
    }
    return read;
  }

  private static @Nullable Object read(StateInput in) {
    switch ((int) in.number()) {
      case NULL:
        return null;
      case PLACEHOLDER:
        return UNAVAILABLE;
      case INT:
        return (int) in.signed();
      case LONG:
        return in.signed();
      case FLOAT:
        return Float.intBitsToFloat(in.int32());
      case ARRAY:
        return readAll(in, in.count(in.number()));
      case MAP:
        return MapUtils.deserializeMap(in.bytes());
      default:
        return in.time();
    }
  }
}
