package org.apache.pinot.segment.local.upsert.kit.upsert;

import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** What a partition needs of Pinot's base manager. */
public interface UpsertHost {
  long creationTimeOf(IndexSegment segment);

  /** Whether a row of the first segment beats a row of the other at an equal comparison value. */
  boolean winsTie(TrackedSegment segment, TrackedSegment other);

  /**
   * Gives a segment its bitmaps, with these docs valid. It reads which are tombstones unless told.
   */
  void attachBitmaps(
      ImmutableSegmentImpl segment,
      MutableRoaringBitmap validDocs,
      @Nullable MutableRoaringBitmap tombstones);

  /** Takes them away, so that nothing takes the segment for one whose rows have all lost. */
  void detachBitmaps(ImmutableSegmentImpl segment);

  void reportLateEvent(Object storedValue, Object eventValue);
}
