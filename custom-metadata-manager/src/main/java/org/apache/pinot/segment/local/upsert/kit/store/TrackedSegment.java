package org.apache.pinot.segment.local.upsert.kit.store;

import static com.google.common.base.Preconditions.checkState;

import java.util.Objects;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.local.upsert.kit.memory.WordTable;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentColumns;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;

/** A segment that keys can point to, under a number that is never used again. */
public final class TrackedSegment {

  /** The {@link #sequence} of a segment that came from no stream. */
  public static final int UPLOADED = -1;

  public final String name;
  public final long creationTime;
  public final int sequence;
  public final PreviousLocations previous;
  public final SegmentPages pages;

  /** Of the newest row of a consuming segment, which Pinot may write only after its key moved. */
  public final ComparisonValue newestValue = new ComparisonValue();

  public final int number;
  long keys;

  private volatile SegmentState state;
  private volatile boolean hasUnindexedRows;
  private @Nullable IndexSegment segment;
  private @Nullable SegmentColumns columns;
  private @Nullable ValidDocs validDocs;
  private @Nullable TrackedSegment replaces;

  TrackedSegment(
      int number,
      IndexSegment segment,
      long creationTime,
      SegmentColumns columns,
      PagePool pool,
      @Nullable TrackedSegment replaces) {
    this.number = number;
    this.segment = segment;
    this.creationTime = creationTime;
    this.columns = columns;
    previous = new PreviousLocations(pool.newRegion());
    pages = new SegmentPages(this, new WordTable(pool));
    this.replaces = replaces;
    validDocs = ValidDocs.of(segment);
    name = segment.getSegmentName();
    sequence = sequenceOf(name);
    state = segment instanceof MutableSegment ? SegmentState.CONSUMING : SegmentState.LOADING;
  }

  public static int sequenceOf(String name) {
    LLCSegmentName streamed = LLCSegmentName.of(name);
    return streamed == null ? UPLOADED : streamed.getSequenceNumber();
  }

  public boolean isConsuming() {
    return state == SegmentState.CONSUMING || state == SegmentState.REWINDING;
  }

  public boolean isLoading() {
    return state == SegmentState.LOADING || state == SegmentState.UNLOADING;
  }

  public boolean isSealed() {
    return state == SegmentState.SEALED || state == SegmentState.LEAVING;
  }

  public boolean isAway() {
    return state == SegmentState.AWAY;
  }

  /** Whether its rows may yet be taken back. */
  public boolean isProvisional() {
    return isConsuming() || isLoading();
  }

  /** Whether queries see its rows. A load shows all at once, and a departure hides all at once. */
  public boolean isShown() {
    SegmentState now = state;
    return now == SegmentState.CONSUMING || now == SegmentState.SEALED;
  }

  /** Whether it is on its way out. */
  public boolean isDismissed() {
    SegmentState now = state;
    return now == SegmentState.REWINDING
        || now == SegmentState.UNLOADING
        || now == SegmentState.LEAVING;
  }

  /** Whether a TTL has left valid rows in it whose keys are not in the index. */
  public boolean hasUnindexedRows() {
    return hasUnindexedRows;
  }

  public void noteUnindexedRows() {
    hasUnindexedRows = true;
  }

  SegmentState state() {
    return state;
  }

  public boolean isReadable() {
    SegmentState now = state;
    return now != SegmentState.AWAY && now != SegmentState.GONE;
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

  /** False for a segment of a dedup table. */
  boolean hasValidDocs() {
    return validDocs != null;
  }

  public ValidDocs validDocs() {
    return Objects.requireNonNull(validDocs, "The segment has gone");
  }

  /** While this one loads, the segment of the same name whose place it takes. */
  public @Nullable TrackedSegment replaces() {
    return replaces;
  }

  public long keyCount() {
    return keys;
  }

  /** Pinot writes an event's row after its key has moved. Needs no lock. */
  public boolean hasWritten(int docId) {
    IndexSegment now = segment;
    return !isConsuming() || now == null || docId < ((MutableSegment) now).getNumDocsIndexed();
  }

  void become(SegmentState next) {
    checkState(state.mayBecome(next), "Segment %s is %s and cannot become %s", name, state, next);
    state = next;
    if (!isProvisional()) {
      previous.release();
      replaces = null;
    }
    if (!isReadable() && columns != null) {
      pages.clear();
      columns.close();
      columns = null;
      segment = null;
      validDocs = null;
    }
  }
}
