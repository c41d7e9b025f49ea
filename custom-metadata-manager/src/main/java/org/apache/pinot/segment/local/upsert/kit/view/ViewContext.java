package org.apache.pinot.segment.local.upsert.kit.view;

import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Carries a view through Pinot's pruning to the plan maker. */
public final class ViewContext extends SegmentContext {
  public final View view;
  final View.Part part;

  ViewContext(IndexSegment segment, View view, View.Part part) {
    super(segment);
    this.view = view;
    this.part = part;
    setQueryableDocIdsSnapshot(part.docs);
  }

  /** A plain context with just these docs. */
  public static SegmentContext of(IndexSegment segment, MutableRoaringBitmap docs) {
    SegmentContext context = new SegmentContext(segment);
    context.setQueryableDocIdsSnapshot(docs);
    return context;
  }
}
