package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Which stored rows a batch needs, and where they go. Any threads may ask. */
public interface Selection {
  /** Sees each segment once, and gives those of its rows whose keys are wanted. */
  default RoaringBitmap inspect(SegmentRef segment, Path files) {
    return new RoaringBitmap();
  }

  /** Null if all keys are wanted. */
  @Nullable WordFilter wanted();

  default int partitionOf(SegmentRef segment, @Nullable Object[] row) {
    return segment.partition();
  }

  /** What a column is called in the segments. */
  default String storedName(String column) {
    return column;
  }
}
