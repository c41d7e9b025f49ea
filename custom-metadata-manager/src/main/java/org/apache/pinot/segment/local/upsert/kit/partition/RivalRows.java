package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.HashMap;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.spi.IndexSegment;

/** Reads comparison values of rows that the index no longer points to. Under the lock. */
final class RivalRows implements AutoCloseable {
  private static final int MAX_OPEN_SEGMENTS = 256;

  private final Partition partition;
  private final Map<TrackedSegment, SegmentRows> open = new HashMap<>();

  RivalRows(Partition partition) {
    this.partition = partition;
  }

  /** The value holds until the next call. */
  ComparisonValue comparisonAt(TrackedSegment tracked, long location) {
    if (open.size() > MAX_OPEN_SEGMENTS) {
      close();
    }
    IndexSegment segment = tracked.segment();
    return open.computeIfAbsent(tracked, unused -> partition.rowsOf(segment))
        .readWithoutKey(Location.docId(location))
        .comparisons[0];
  }

  @Override
  public void close() {
    open.values().forEach(SegmentRows::close);
    open.clear();
  }
}
