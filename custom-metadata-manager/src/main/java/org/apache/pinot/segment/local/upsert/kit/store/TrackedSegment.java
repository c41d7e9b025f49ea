package org.apache.pinot.segment.local.upsert.kit.store;

import java.util.Objects;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentColumns;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;

/** A segment that keys can point to, under a number that is never used again. */
public final class TrackedSegment {
  enum State {
    CONSUMING,
    LOADING,
    SEALED,
    /** Unloaded, but expected back: its keys stay, and its rows cannot be read. */
    AWAY,
    GONE
  }

  /** The {@link #sequence} of a segment that came from no stream. */
  public static final int UPLOADED = -1;

  public final String name;
  public final long creationTime;
  public final int sequence;
  public final PreviousLocations previous;

  /** Of the newest row of a consuming segment, which Pinot may write only after its key moved. */
  public final ComparisonValue newestValue = new ComparisonValue();

  final int number;
  long keys;
  boolean isLeaving;
  private volatile State state;
  private @Nullable IndexSegment segment;
  private @Nullable SegmentColumns columns;
  private @Nullable TrackedSegment replaces;

  TrackedSegment(
      int number,
      IndexSegment segment,
      long creationTime,
      SegmentColumns columns,
      PreviousLocations previous,
      @Nullable TrackedSegment replaces) {
    this.number = number;
    this.segment = segment;
    this.creationTime = creationTime;
    this.columns = columns;
    this.previous = previous;
    this.replaces = replaces;
    name = segment.getSegmentName();
    sequence = sequenceOf(name);
    state = segment instanceof MutableSegment ? State.CONSUMING : State.LOADING;
  }

  public static int sequenceOf(String name) {
    LLCSegmentName streamed = LLCSegmentName.of(name);
    return streamed == null ? UPLOADED : streamed.getSequenceNumber();
  }

  public boolean isConsuming() {
    return state == State.CONSUMING;
  }

  public boolean isLoading() {
    return state == State.LOADING;
  }

  public boolean isSealed() {
    return state == State.SEALED;
  }

  public boolean isAway() {
    return state == State.AWAY;
  }

  /** Whether its rows may yet be taken back. */
  public boolean isProvisional() {
    State now = state;
    return now == State.CONSUMING || now == State.LOADING;
  }

  public boolean isReadable() {
    State now = state;
    return now != State.AWAY && now != State.GONE;
  }

  public boolean is(IndexSegment other) {
    return segment == other;
  }

  public IndexSegment segment() {
    return Objects.requireNonNull(segment, "The segment has gone");
  }

  public SegmentColumns columns() {
    return Objects.requireNonNull(columns, "The segment has gone");
  }

  /** While this one loads, the segment of the same name whose place it takes. */
  public @Nullable TrackedSegment replaces() {
    return replaces;
  }

  public long keyCount() {
    return keys;
  }

  boolean hasWritten(int docId) {
    return !isConsuming() || docId < ((MutableSegment) segment()).getNumDocsIndexed();
  }

  /** No state that follows the first is provisional. */
  void become(State next) {
    state = next;
    previous.release();
    replaces = null;
    if (!isReadable() && columns != null) {
      columns.close();
      columns = null;
      segment = null;
    }
  }

  /** By its number, so that sets of segments have the same order in every run. */
  @Override
  public int hashCode() {
    return number;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }
}
