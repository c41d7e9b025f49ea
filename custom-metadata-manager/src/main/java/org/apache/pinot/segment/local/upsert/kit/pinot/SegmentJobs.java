package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Striped;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.pinot.segment.spi.IndexSegment;

/**
 * Keeps apart the jobs that read segments outside the partition's lock: those on one segment name
 * from each other, and all of them from sweeps and from the table's shutdown.
 */
final class SegmentJobs {
  private static final int STRIPES = 256;

  private final Striped<Lock> nameLocks = Striped.lazyWeakLock(STRIPES);
  private final ReadWriteLock running = new ReentrantReadWriteLock();

  void run(IndexSegment segment, Runnable job) {
    Lock nameLock = nameLocks.get(segment.getSegmentName());
    nameLock.lock();
    running.readLock().lock();
    try {
      job.run();
    } catch (RuntimeException e) {
      // A job that the shutdown cut short is skipped, as one that starts after it is.
      if (!(Throwables.getRootCause(e) instanceof CancellationException)) {
        throw e;
      }
    } finally {
      running.readLock().unlock();
      nameLock.unlock();
    }
  }

  /** Waits for running jobs, and holds back new ones meanwhile. */
  void runAlone(Runnable job) {
    running.writeLock().lock();
    try {
      job.run();
    } finally {
      running.writeLock().unlock();
    }
  }
}
