package org.apache.pinot.segment.local.upsert.kit.store;

/** A row's place in one long: segment number (32 bits), tombstone flag (1), doc id (31). */
public final class Location {
  public static final long NONE = 0;

  /** In segment 0, which never exists, yet not the mark of an empty slot. */
  static final long REMOVED = 1;

  private static final long DELETED = 1L << 31;

  private Location() {}

  public static long of(TrackedSegment segment, int docId, boolean deleted) {
    return (long) segment.number << Integer.SIZE | (deleted ? DELETED : 0) | docId;
  }

  public static int segmentNumber(long location) {
    return (int) (location >>> Integer.SIZE);
  }

  public static boolean isIn(long location, TrackedSegment segment) {
    return segmentNumber(location) == segment.number;
  }

  /** Names the two locations' segments, in this order. */
  public static long pairOfSegments(long first, long second) {
    return (long) segmentNumber(first) << Integer.SIZE | segmentNumber(second);
  }

  public static int docId(long location) {
    return (int) (location & (DELETED - 1));
  }

  public static boolean isDeleted(long location) {
    return (location & DELETED) != 0;
  }
}
