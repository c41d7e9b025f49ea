package org.apache.pinot.segment.local.upsert.kit.merge.row;

import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.jspecify.annotations.Nullable;

/** How an event stands to its key's stored row. */
public enum EventKind {
  /** In order, for a key that has no row or a tombstone. */
  FIRST,
  /** In order, onto a row. */
  UPDATE,
  /** An in-order delete. */
  DELETE,
  /** Older than the row, into which it could be merged. */
  LATE_UPDATE,
  /** Older than the stored row, with nothing to merge: one of the two is a delete. */
  OUTDATED;

  public static EventKind of(@Nullable StoredRow stored, boolean delete, boolean late) {
    if (stored != null && !stored.isDeleted() && !delete) {
      return late ? LATE_UPDATE : UPDATE;
    }
    return late ? OUTDATED : delete ? DELETE : FIRST;
  }

  public boolean isLate() {
    return this == LATE_UPDATE || this == OUTDATED;
  }

  public boolean isUpdate() {
    return this == UPDATE || this == LATE_UPDATE;
  }
}
