package org.apache.pinot.segment.local.upsert.kit.merge;

import org.jspecify.annotations.Nullable;

/** The row that a key points to now. It can be read only during the merge it was passed to. */
public interface StoredRow {
  /**
   * Reads a column in Pinot's stored form: BOOLEAN as Integer, TIMESTAMP as Long, JSON as String,
   * multi-values as a fresh Object[]. Each call reads the segment.
   *
   * @param column a position in {@link RowMerger#columns()}
   * @return null for NULL, and for a column that the row's segment lacks
   */
  @Nullable Object value(int column);

  /**
   * As {@link #value}, but a NULL gives the default that the segment holds in its place. Pinot
   * orders rows by that default when a table's only comparison column is NULL.
   */
  default @Nullable Object valueOrDefault(int column) {
    return value(column);
  }

  /** Whether the row's segment has the column at all. */
  boolean has(int column);

  /** Whether the row is a tombstone. */
  boolean isDeleted();

  /**
   * Whether the event does not raise the comparison value, and this row's segment wins ties against
   * the consuming one, so that the merged row could never be seen.
   */
  default boolean winsTie() {
    return false;
  }
}
