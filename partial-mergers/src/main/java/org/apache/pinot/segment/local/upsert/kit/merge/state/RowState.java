package org.apache.pinot.segment.local.upsert.kit.merge.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One row's bookkeeping. */
public final class RowState {
  /** The row's only comparison value. If the row has another, something else has changed it. */
  public @Nullable Object rowTime;

  /** The time of the key's newest delete. */
  public @Nullable Object fence;

  /** One for each comparison column, or none. */
  public final List<AppliedIds> ids = new ArrayList<>(1);

  /** By {@link ColumnTimes#tag}. */
  public final Map<Integer, ColumnTimes> columns = new TreeMap<>();

  /** The state in words, given the name for each tag that the table still uses. */
  public String describe(Map<Integer, String> columnsByTag) {
    List<String> parts = new ArrayList<>();
    ids.forEach(each -> parts.add(each.describe()));
    if (fence != null) {
      parts.add("deleted at " + Times.describe(fence));
    }
    columns.entrySet().stream()
        .filter(entry -> columnsByTag.containsKey(entry.getKey()))
        .map(entry -> columnsByTag.get(entry.getKey()) + " " + entry.getValue().describe())
        .sorted()
        .forEach(parts::add);
    return parts.isEmpty() ? "nothing to remember" : String.join("; ", parts);
  }
}
