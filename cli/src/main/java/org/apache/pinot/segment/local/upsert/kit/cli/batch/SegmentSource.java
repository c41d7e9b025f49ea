package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.nio.file.Path;

/** Where a batch gets a table's segments. Any threads may ask. */
public interface SegmentSource {
  /** For a batch that is given no segments. */
  SegmentSource NONE =
      (segment, into) -> {
        throw new IllegalStateException("There is no table to fetch " + segment.name() + " from");
      };

  /** Copies the segment into an empty directory, and gives its own directory in there. */
  Path fetch(SegmentRef segment, Path into);
}
