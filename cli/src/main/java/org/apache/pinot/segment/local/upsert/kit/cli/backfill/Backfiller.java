package org.apache.pinot.segment.local.upsert.kit.cli.backfill;

import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;

/** The heavy part of a backfill, on this machine or on Spark. */
interface Backfiller extends AutoCloseable {
  /** Reads the events, once. */
  BatchResult read();

  /** Merges them onto the rows of these segments. It only counts, unless it builds. */
  BatchResult merge(List<SegmentRef> stored, Job job, boolean builds);

  /** Whether a second merge costs only what the table has gained since the first. */
  boolean keepsItsWork();

  @Override
  void close();
}
