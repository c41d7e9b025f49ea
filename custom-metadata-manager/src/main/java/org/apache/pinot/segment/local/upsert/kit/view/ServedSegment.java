package org.apache.pinot.segment.local.upsert.kit.view;

import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;

/** A segment that queries may pick. It spares each of them the search for its number. */
public final class ServedSegment {
  public final PartitionViews partition;

  private final IndexSegment segment;

  /** 0 until its load has begun. Any thread may find it. */
  private int number;

  public ServedSegment(IndexSegment segment, PartitionViews partition) {
    this.segment = segment;
    this.partition = partition;
  }

  /** What a query with this view of the partition is to read of it. */
  public SegmentContext contextIn(View view) {
    if (number == 0) {
      TrackedSegment tracked = partition.store.find(segment);
      if (tracked != null) {
        number = tracked.number;
      }
    }
    View.Part part = view.parts.get(number);
    return part == null
        ? ViewContext.of(segment, View.NO_DOCS)
        : new ViewContext(segment, view, part);
  }
}
