package org.apache.pinot.segment.local.upsert.kit.partition;

/** A row's place in one long: segment number (32 bits), tombstone flag (1), doc id (31). */
final class Location {
  static final long NONE = 0;

  /** In segment 0, which never exists, yet not the mark of an empty slot. */
  static final long REMOVED = 1;

  private static final long DELETED = 1L << 31;

  private Location() {}

  static long of(TrackedSegment segment, int docId, boolean deleted) {
    return (long) segment.number << Integer.SIZE | (deleted ? DELETED : 0) | docId;
  }

  static int segmentNumber(long location) {
    return (int) (location >>> Integer.SIZE);
  }

  static int docId(long location) {
    return (int) (location & (DELETED - 1));
  }

  static boolean isDeleted(long location) {
    return (location & DELETED) != 0;
  }
}
