package org.apache.pinot.segment.local.upsert.kit.visibility;

import org.apache.pinot.segment.spi.IndexSegment;

/** Changes segments' bitmaps through Pinot's base manager, which keeps its views in step. */
public interface BitmapHost {
  void validate(IndexSegment segment, int docId, boolean deleted);

  void invalidate(IndexSegment segment, int docId);

  /** Invalidates one row and validates another, in one step for a consistent view. */
  void supersede(IndexSegment from, int fromDocId, IndexSegment to, int toDocId, boolean deleted);
}
