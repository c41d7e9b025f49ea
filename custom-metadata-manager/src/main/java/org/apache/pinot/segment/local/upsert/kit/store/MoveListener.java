package org.apache.pinot.segment.local.upsert.kit.store;

import org.jspecify.annotations.Nullable;

/** Hears, under the lock, of every key that moves. A null segment stands for having no row. */
public interface MoveListener {
  void moved(
      @Nullable TrackedSegment from,
      long fromLocation,
      @Nullable TrackedSegment to,
      long toLocation);
}
