package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.memory.Region;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;

/** A segment that keys can point to, under a number that is never used again. */
final class TrackedSegment {
  final int number;
  final String name;
  final long creationTime;
  final boolean consuming;

  /**
   * For a consuming segment of a table that reverts: by doc id, the location that the doc's key had
   * before it came to this segment.
   */
  final @Nullable Region previous;

  long keys;
  private @Nullable IndexSegment segment;

  TrackedSegment(int number, IndexSegment segment, long creationTime, @Nullable Region previous) {
    this.number = number;
    this.segment = segment;
    this.creationTime = creationTime;
    this.previous = previous;
    name = segment.getSegmentName();
    consuming = segment instanceof MutableSegment;
  }

  /** False once the segment has gone, though its keys may stay until they expire. */
  boolean isReadable() {
    return segment != null;
  }

  boolean is(IndexSegment other) {
    return segment == other;
  }

  IndexSegment segment() {
    return Objects.requireNonNull(segment, "The segment has gone");
  }

  void letGo() {
    segment = null;
    if (previous != null) {
      previous.release();
    }
  }

  long previousOf(int docId) {
    return previous == null || docId >= previous.bytes() / Long.BYTES
        ? Location.NONE
        : previous.getWord(docId);
  }

  void reservePrevious(int docId) {
    if (previous != null) {
      previous.ensureBytes((docId + 1L) * Long.BYTES);
    }
  }

  void setPrevious(int docId, long location) {
    if (previous != null) {
      previous.setWord(docId, location);
    }
  }
}
