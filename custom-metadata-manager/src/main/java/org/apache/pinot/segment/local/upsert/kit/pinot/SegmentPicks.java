package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.google.common.collect.MapMaker;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.spi.IndexSegment;

/**
 * A query first picks its segments from Pinot, and then takes its views. This keeps the two in
 * step: no segment is shown or hidden in between.
 */
final class SegmentPicks {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

  private final TableDataManager server;
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  /** Segments whose copies are shown, and which Pinot may not have swapped yet, with deadlines. */
  private final Map<IndexSegment, Long> outgoing = new MapMaker().weakKeys().makeMap();

  SegmentPicks(TableDataManager server) {
    this.server = server;
  }

  void begin() {
    lock.readLock().lock();
    while (!outgoing.isEmpty()) {
      lock.readLock().unlock();
      outgoing.forEach(this::awaitSwap);
      lock.readLock().lock();
    }
  }

  void end() {
    lock.readLock().unlock();
  }

  /** Pinot swaps as soon as the load returns, and tells nobody when it has. */
  private void awaitSwap(IndexSegment old, long deadline) {
    while (outgoing.containsKey(old) && isServed(old) && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    outgoing.remove(old);
  }

  private boolean isServed(IndexSegment segment) {
    SegmentDataManager served = server.acquireSegment(segment.getSegmentName());
    if (served == null) {
      return false;
    }
    try {
      return served.getSegment() == segment;
    } finally {
      server.releaseSegment(served);
    }
  }

  /** Makes a change while no query is between its pick and its views. */
  void between(Runnable change) {
    lock.writeLock().lock();
    try {
      change.run();
    } finally {
      lock.writeLock().unlock();
    }
  }

  /** As {@link #between}, for a change after which no query may pick the old segment. */
  void switchFrom(IndexSegment old, Runnable change) {
    between(
        () -> {
          change.run();
          outgoing.put(old, System.nanoTime() + PATIENCE_NANOS);
        });
  }

  /** Waits until the queries that picked a segment, which Pinot has let go, have their views. */
  void awaitPicksOf(IndexSegment leaving) {
    between(() -> outgoing.remove(leaving));
  }
}
