package org.apache.pinot.segment.local.upsert.kit.partition;

import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.segment.spi.IndexSegment;

/** What a partition needs of Pinot's base manager: bitmaps with their views, and its tie rule. */
public interface PinotHost {
  long creationTimeOf(IndexSegment segment);

  /** Whether a row of the first segment beats a row of the other at an equal comparison value. */
  boolean winsTie(String name, long creationTime, String otherName, long otherCreationTime);

  void validate(IndexSegment segment, int docId, boolean deleted);

  void invalidate(IndexSegment segment, int docId);

  /** Invalidates one row and validates another, in one step for a consistent view. */
  void supersede(IndexSegment from, int fromDocId, IndexSegment to, int toDocId, boolean deleted);

  void advanceWatermark(double comparisonValue);

  void reportLateEvent(Object storedValue, Object eventValue);

  void meter(ServerMeter meter, long count);
}
