package org.apache.pinot.segment.local.upsert.kit.expiry;

import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentMetadata;

/** The {@link FutureLimit} of one consuming segment's events. It seldom needs the clock. */
public final class Horizon {
  private final FutureLimit limit;
  private final SegmentMetadata segment;
  private double present = Double.NEGATIVE_INFINITY;
  private double agreed = Double.NEGATIVE_INFINITY;

  public Horizon(FutureLimit limit, IndexSegment consuming) {
    this.limit = limit;
    segment = consuming.getSegmentMetadata();
  }

  public boolean isAhead(double time) {
    if (time > present) {
      present = limit.highestFor(segment.getIndexCreationTime(), System.currentTimeMillis());
    }
    return time > present;
  }

  /**
   * Whether the time may end other keys' TTLs. That goes by the stream's own timestamps, if it has
   * any, so that a replica which consumes the event hours later comes to the same answer.
   */
  public boolean movesWatermark(double time) {
    if (time > agreed) {
      long streamed = segment.getLatestIngestionTimestamp();
      if (streamed <= 0 && segment.getTotalDocs() > 0) {
        return !isAhead(time);
      }
      agreed =
          limit.highestFor(
              segment.getIndexCreationTime(), Math.min(streamed, System.currentTimeMillis()));
    }
    return time <= agreed;
  }
}
