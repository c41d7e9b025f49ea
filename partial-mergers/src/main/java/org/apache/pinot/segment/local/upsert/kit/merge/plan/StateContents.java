package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Deletes;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Paging;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;

/** The layout of a state column, gathered while the rules are bound. */
final class StateContents implements StateLayout {
  private final String column;

  private final Map<Integer, String> columnsByTag = new HashMap<>();
  private int timedColumns;
  private long times;
  private final int keep;
  private int idBytes;
  private int runBytes;
  private int logBytes;
  private boolean erases;

  StateContents(String column, int keep) {
    this.column = column;
    this.keep = keep;
  }

  void keepIds(boolean numbered) {
    idBytes = numbered ? 0 : 11;
    runBytes = numbered ? 10 : 0;
  }

  void log(int columns, Deletes deletes) {
    erases = deletes == Deletes.ERASE;
    logBytes = columns == 0 ? 0 : 5 + 3 * columns;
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

  Map<Integer, String> columnsByTag() {
    return columnsByTag;
  }

  Set<Integer> tags() {
    return columnsByTag.keySet();
  }

  @Override
  public String column() {
    return column;
  }

  @Override
  public boolean erases() {
    return erases;
  }

  @Override
  public boolean hasDeleteSince(byte[] state, Object time) {
    return Times.isWithin(Times.of(time), StateFormat.read(state, column).fence);
  }

  @Override
  public long estimateBytes(long events) {
    return Paging.estimate(events, keep, idBytes, logBytes)
        + runBytes
        + 5L * timedColumns
        + 3 * Math.min(times, timedColumns * Math.min(events, times));
  }

  @Override
  public String describe(byte[] state) {
    return StateFormat.read(state, column).describe(columnsByTag);
  }
}
