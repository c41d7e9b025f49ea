package org.apache.pinot.segment.local.upsert.kit.merge.state;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** When one column got its values, and when it was last cleared. It is immutable. */
public final class ColumnTimes {
  public static final ColumnTimes NONE = new ColumnTimes(List.of(), null);

  /** One for each value, in the values' order. */
  public final List<Object> times;

  public final @Nullable Object cleared;

  public ColumnTimes(List<Object> times, @Nullable Object cleared) {
    this.times = times;
    this.cleared = cleared;
  }

  /** Stands for a column in the state, and changes with the meaning of its times. */
  public static int tag(String column, String meaning) {
    return Hashing.murmur3_32_fixed()
        .hashString(column + '\0' + meaning, StandardCharsets.UTF_8)
        .asInt();
  }

  /** With no time from this place on that is later than the limit. */
  public ColumnTimes turnedBackTo(Object time, int first) {
    List<Object> turned = new ArrayList<>(times);
    turned.subList(Math.max(0, first), turned.size()).replaceAll(each -> Times.atMost(each, time));
    return new ColumnTimes(turned, cleared == null ? null : Times.atMost(cleared, time));
  }

  String describe() {
    List<String> parts = new ArrayList<>();
    if (!times.isEmpty()) {
      parts.add(times.stream().map(Times::describe).collect(Collectors.joining(", ", "from ", "")));
    }
    if (cleared != null) {
      parts.add("cleared at " + Times.describe(cleared));
    }
    return String.join(", ", parts);
  }
}
