package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.function.LongConsumer;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.jspecify.annotations.Nullable;

/** What a kind of table makes of its segments. Each call is part of that segment's job. */
public interface TablePolicy {
  SegmentLoader loader();

  /** A finished segment is in place, be it one without rows, and its namesake is about to go. */
  default void arrived(String name, @Nullable TrackedSegment replaced) {}

  /** Readies the keys of a sealed segment to stay until it is back, and says whether they can. */
  default boolean keepsKeysOf(TrackedSegment leaving) {
    return false;
  }

  /** The last chance to read the rows of a segment that has been in use. */
  default void release(TrackedSegment leaving) {}

  /** Under the store's lock, in one step with the segment's going. */
  void forget(TrackedSegment gone);

  /** No key at or above this time has left the index by a TTL. It is the same after a restart. */
  double forgottenBelow();

  /** After a stop: whether the index and the bitmaps are all that a start would need. */
  default boolean isFitForImage() {
    return true;
  }

  /** After a stop, under the lock: visits the rows that only provisional ones outrank. */
  void forEachHeldBack(LongConsumer visitor);

  /** A segment has come or gone. This call alone is outside any job. */
  default void afterChange() {}
}
