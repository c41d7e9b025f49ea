package org.apache.pinot.segment.local.upsert.kit.merge.state;

import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.jspecify.annotations.Nullable;

/** The pages of one partition, as one merge sees them. */
public interface Pages {
  /** A stored row that has its partition's pages behind it. */
  interface Source {
    Pages pages();
  }

  /** Null if no segment has the page. The row is good until the next call. */
  @Nullable StoredRow find(long name);

  /** Says that a page is useless once this event has applied. */
  void release(long name);

  PagedIds ids();
}
