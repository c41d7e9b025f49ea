package org.apache.pinot.segment.local.upsert.kit.index;

import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;

/** Makes a table's indexes. */
public interface IndexKind {
  KeyIndex newIndex(PagePool pool, IndexOwner owner);

  /** Whether it holds every key and comparison value, and never needs a row. */
  boolean isExact();
}
