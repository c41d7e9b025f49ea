package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;

/**
 * Pinot starts a PARTIAL table's next consumer a moment before it unlocks the segment that it has
 * just swapped in. That consumer takes the snapshot, and one locked segment makes it leave out
 * every segment that has none yet. A replica can lose this race at commit after commit, and then
 * neither preloading nor the compaction tasks have anything to work with.
 */
final class SegmentLockWait {
  // Bounded, because a lock's holder may be slow, or be waiting for this consumer.
  private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private SegmentLockWait() {}

  static void awaitUnlocked(TableDataManager table, Collection<IndexSegment> segments) {
    long deadline = System.nanoTime() + LIMIT_NANOS;
    try {
      for (IndexSegment segment : segments) {
        if (segment instanceof ImmutableSegment) {
          Lock lock = table.getSegmentLock(segment.getSegmentName());
          if (lock.tryLock(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
            lock.unlock();
          }
        }
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }
}
