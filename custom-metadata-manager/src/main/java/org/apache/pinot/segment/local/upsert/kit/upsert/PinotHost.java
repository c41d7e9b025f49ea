package org.apache.pinot.segment.local.upsert.kit.upsert;

import org.apache.pinot.common.metrics.ServerGauge;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.spi.IndexSegment;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** What a partition needs of Pinot's base manager: bitmaps with their views, ties and metrics. */
public interface PinotHost {
  long creationTimeOf(IndexSegment segment);

  /** Whether a row of the first segment beats a row of the other at an equal comparison value. */
  boolean winsTie(String name, long creationTime, String otherName, long otherCreationTime);

  /** Gives a segment its bitmaps, with these docs valid. */
  void attachBitmaps(ImmutableSegmentImpl segment, MutableRoaringBitmap validDocs);

  /** Takes them away, so that nothing takes the segment for one whose rows have all lost. */
  void detachBitmaps(ImmutableSegmentImpl segment);

  void validate(IndexSegment segment, int docId, boolean deleted);

  void invalidate(IndexSegment segment, int docId);

  /** Invalidates one row and validates another, in one step for a consistent view. */
  void supersede(IndexSegment from, int fromDocId, IndexSegment to, int toDocId, boolean deleted);

  void reportLateEvent(Object storedValue, Object eventValue);

  void meter(ServerMeter meter, long count);

  void meterOfPartition(ServerMeter meter, long count);

  void gauge(ServerGauge gauge, long value);
}
