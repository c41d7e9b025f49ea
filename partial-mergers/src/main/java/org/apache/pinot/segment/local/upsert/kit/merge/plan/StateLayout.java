package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;

/** What a plan keeps in its state column. */
public final class StateLayout {
  public final String column;

  private final Map<Integer, String> columnsByTag = new HashMap<>();
  private int timedColumns;
  private long times;
  private int hashedIds;
  private int runs;

  StateLayout(String column) {
    this.column = column;
  }

  void keepIds(boolean numbered, int keep) {
    hashedIds = numbered ? 0 : keep;
    runs = numbered ? 1 : 0;
  }

  /** Gives the column a place for this many times, besides that of a clear. */
  void keepTimes(String setting, int tag, Column timed, int count) {
    String other = columnsByTag.put(tag, timed.name);
    if (other != null) {
      throw Problems.of(
          setting,
          "'" + timed.name + "' and '" + other + "' have the same tag in the state column",
          "Rename one of the two");
    }
    timedColumns += Math.min(1, count);
    times += count;
  }

  Set<Integer> tags() {
    return columnsByTag.keySet();
  }

  /** About the bytes in the row of a key that has had this many events, with no gap in numbers. */
  public long estimateBytes(long events) {
    return StateFormat.estimate(
        Math.min(hashedIds, events),
        runs,
        timedColumns,
        Math.min(times, timedColumns * Math.min(events, times)));
  }

  /** A row's state in words. */
  public String describe(byte[] state) {
    return StateFormat.read(state, column).describe(columnsByTag);
  }
}
