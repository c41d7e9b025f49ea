package org.apache.pinot.segment.local.upsert.kit.release;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.segment.local.realtime.impl.forward.FixedByteMVMutableForwardIndex;

/**
 * The most values that a consuming segment takes in one array. No method tells in every release.
 */
public final class ArrayRoom {
  /**
   * The first that exists holds the limit: 1.6.0 enforces one, and before it a buffer's size did.
   */
  public static final List<String> FIELDS = List.of("_maxNumMultiValues", "_incrementalCapacity");

  private ArrayRoom() {}

  /** Ask once for each segment, since this is reflective. */
  public static int of(FixedByteMVMutableForwardIndex values) {
    Field limit =
        FIELDS.stream()
            .map(name -> FieldUtils.getField(FixedByteMVMutableForwardIndex.class, name, true))
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow();
    try {
      return limit.getInt(values);
    } catch (IllegalAccessException e) {
      throw new LinkageError(limit + " cannot be read", e);
    }
  }
}
