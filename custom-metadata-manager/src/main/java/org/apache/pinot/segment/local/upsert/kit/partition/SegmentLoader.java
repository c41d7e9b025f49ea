package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.Optional;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.store.ImagedSegment;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.jspecify.annotations.Nullable;

/** A policy's way of loading a segment, for each way in which one can come. */
public interface SegmentLoader {
  /** What breaks a tie between two segments' rows, or orders rows that have no other value. */
  long creationTimeOf(IndexSegment segment);

  /** A segment that is new to the partition, or back from being away. */
  Load add(ImmutableSegmentImpl segment, @Nullable TrackedSegment away, boolean preloading);

  /** A segment whose keys an image has put into the index. */
  Load restore(ImmutableSegmentImpl segment, ImagedSegment imaged);

  /** The column in which a load of the segment would look for pages. */
  default Optional<String> stateColumnOf(IndexSegment segment) {
    return Optional.empty();
  }

  /** The sealed form of a consuming segment, as this replica or another has built it. */
  Load commit(ImmutableSegmentImpl segment, TrackedSegment consumed);

  /** Another copy of a sealed segment, after a reload or with new rows. */
  Load refresh(ImmutableSegmentImpl segment, TrackedSegment old);

  /** One segment's load. */
  interface Load {
    /** Gives keys to the segment's rows. If this throws, they go back. */
    void enterRows(TrackedSegment loading);

    /** Under the store's lock, in one step with the segment's sealing. It cannot fail. */
    void complete(TrackedSegment sealed);

    /** The load has failed, and its keys have gone back. */
    default void undo() {}
  }
}
