package org.apache.pinot.segment.local.upsert.kit.upsert;

import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.spi.IndexSegment;

/** Gives each consuming segment of a PARTIAL table its merge plan. */
public interface PlanChooser {
  /** Asked once for each, as it starts, and outside the partition's lock if Pinot announces it. */
  MergePlan planFor(IndexSegment consuming);

  /** For an event whose segment is not known. */
  MergePlan planAtStart();
}
