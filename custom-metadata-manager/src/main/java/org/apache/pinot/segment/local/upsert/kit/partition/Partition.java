package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.segment.StoredRows;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;

/**
 * One partition's index and segments, under one lock.
 *
 * <p>The index, the registry and the bitmaps change only under {@link #lock}. A registered segment
 * is not destroyed, and it is retired under the lock, so the lock's holder may read any of them.
 * Long jobs take the lock for one batch or shard at a time; it is fair, so that the consumer gets
 * in between.
 */
public final class Partition {
  final Lock lock = new ReentrantLock(true);
  final TableRules rules;
  final PinotHost host;
  final Comparisons comparisons;
  final SegmentRegistry segments = new SegmentRegistry();
  final StoredRows storedRows = new StoredRows();
  final PagePool pool;
  final KeyIndex index;

  /** Segments whose load failed half-way, by name. Until they are loaded or gone, no event is. */
  final Map<String, IndexMemoryError> failedLoads = new HashMap<>();

  private volatile boolean stopped;

  public Partition(TableRules rules, PinotHost host) {
    this.rules = rules;
    this.host = host;
    comparisons = rules.columns.comparisons();
    pool = new PagePool(rules.budget);
    index = new KeyIndex(pool, comparisons.isBlob(), rules.countsSegments, segments);
  }

  public long keyCount() {
    return segments.liveEntries();
  }

  public boolean tracks(IndexSegment segment) {
    return segments.find(segment) != null;
  }

  /** Makes a segment known; a consuming one should be before its first event. */
  public void announce(IndexSegment segment) {
    runUnlessStopped(() -> track(segment));
  }

  /** Ends all work: once this returns, no step under the lock reads a segment or the index. */
  public void stop() {
    runUnlessStopped(() -> stopped = true);
  }

  public void close() {
    lock.lock();
    try {
      stopped = true;
      storedRows.closeAll();
      segments.clear();
      pool.close();
    } finally {
      lock.unlock();
    }
  }

  boolean isStopped() {
    return stopped;
  }

  /** Runs under the lock, and says whether it ran. */
  boolean runUnlessStopped(Runnable step) {
    lock.lock();
    try {
      if (stopped) {
        return false;
      }
      step.run();
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** Runs under the lock; ends the calling job with a CancellationException after a stop. */
  void runStep(Runnable step) {
    if (!runUnlessStopped(step)) {
      throw new CancellationException("The table is shutting down");
    }
  }

  TrackedSegment track(IndexSegment segment) {
    TrackedSegment tracked = segments.find(segment);
    if (tracked != null) {
      return tracked;
    }
    boolean reverts = rules.reverts && segment instanceof MutableSegment;
    return segments.register(
        segment, host.creationTimeOf(segment), reverts ? pool.newRegion() : null);
  }

  void retire(TrackedSegment tracked, boolean keepKeys) {
    storedRows.forget(tracked.segment());
    segments.retire(tracked, keepKeys);
  }

  SegmentRows rowsOf(IndexSegment segment) {
    return new SegmentRows(segment, rules.columns, host.creationTimeOf(segment));
  }

  boolean winsTie(TrackedSegment segment, TrackedSegment other) {
    return host.winsTie(segment.name, segment.creationTime, other.name, other.creationTime);
  }

  /** Moves the validity of a key's row. The row it had may be none, or in a segment now gone. */
  void moveValidity(@Nullable TrackedSegment from, long fromLocation, TrackedSegment to, long at) {
    if (from == null || !from.isReadable()) {
      host.validate(to.segment(), Location.docId(at), Location.isDeleted(at));
    } else {
      host.supersede(
          from.segment(),
          Location.docId(fromLocation),
          to.segment(),
          Location.docId(at),
          Location.isDeleted(at));
    }
  }

  /** For consistent deletes: one more segment holds the key at the cursor, or its first does. */
  void countSegment(boolean isFirst) {
    if (rules.countsSegments) {
      index.setCounter(isFirst ? 1 : index.counter() + 1);
    }
  }
}
