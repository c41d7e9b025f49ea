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
  /** Older than the key's tombstone. */
  LATE_FIRST,
  /** Older than the row, into which it could be merged. */
  LATE_UPDATE,
  /** A delete that is older than the key's row or tombstone. */
  LATE_DELETE;

  public static EventKind of(@Nullable StoredRow stored, boolean delete, boolean late) {
    if (delete) {
      return late ? LATE_DELETE : DELETE;
    }
    if (stored != null && !stored.isDeleted()) {
      return late ? LATE_UPDATE : UPDATE;
    }
    return late ? LATE_FIRST : FIRST;
  }

  public boolean isLate() {
    return this == LATE_FIRST || this == LATE_UPDATE || this == LATE_DELETE;
  }

  public boolean isUpdate() {
    return this == UPDATE || this == LATE_UPDATE;
  }

  public boolean isDelete() {
    return this == DELETE || this == LATE_DELETE;
  }
}
