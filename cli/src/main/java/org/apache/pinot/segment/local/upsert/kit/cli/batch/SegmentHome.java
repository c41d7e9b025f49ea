package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.nio.file.Path;
import java.util.List;

/** A table whose segments a batch may replace. */
public interface SegmentHome extends SegmentSource {
  /** The new version keeps the old one's place among ties. Any threads may call it. */
  void replace(SegmentRef old, Path built);

  /** Until every replica serves the new versions. */
  void awaitReplaced(List<String> names);
}
