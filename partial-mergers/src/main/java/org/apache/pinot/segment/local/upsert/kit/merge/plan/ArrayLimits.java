package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.Arrays;
import java.util.function.ToIntFunction;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Draft;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;

/** Refuses a row with an array that a merge has made too long. */
final class ArrayLimits {
  private final Column[] arrays;
  private final int[] capacities;
  private final int[] growthLimits;

  ArrayLimits(Binding binding, RowSettings row, ToIntFunction<String> arrayCapacity) {
    arrays = binding.columns.where(column -> column.array);
    capacities =
        Arrays.stream(arrays).mapToInt(column -> arrayCapacity.applyAsInt(column.name)).toArray();
    growthLimits =
        Arrays.stream(arrays)
            .mapToInt(
                column ->
                    row.isBookkeeping(column) ? Integer.MAX_VALUE : binding.settings.maxArrayLength)
            .toArray();
  }

  void check(Draft draft) {
    for (int i = 0; i < arrays.length; i++) {
      checkLength(draft, arrays[i], growthLimits[i], capacities[i]);
    }
  }

  /** An array has grown when it is longer than both the event's and the stored one. */
  private static void checkLength(Draft draft, Column column, int growthLimit, int capacity) {
    int length = ArrayUtils.getLength(draft.merged(column));
    boolean grewTooLong =
        length > growthLimit
            && length > ArrayUtils.getLength(draft.incoming(column))
            && length > ArrayUtils.getLength(draft.previous(column));
    if (grewTooLong || length > capacity) {
      throw column.refusal(
          RefusalCause.TOO_LONG,
          "the array would have "
              + length
              + " values, and "
              + (grewTooLong
                  ? "maxArrayLength is " + growthLimit
                  : "the consuming segment has room for " + capacity));
    }
  }
}
