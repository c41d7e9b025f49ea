package org.apache.pinot.segment.local.upsert.kit.partition;

import com.google.common.util.concurrent.Striped;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Keeps apart the jobs that read segments outside the partition's lock: those on one segment name
 * from each other, and all of them from sweeps and from the table's shutdown.
 */
public final class SegmentJobs {
  private static final int STRIPES = 256;

  private final Striped<Lock> nameLocks = Striped.lazyWeakLock(STRIPES);
  private final ReadWriteLock running = new ReentrantReadWriteLock();

  public void run(String segment, Runnable job) {
    Lock nameLock = nameLocks.get(segment);
    nameLock.lock();
    running.readLock().lock();
    try {
      job.run();
    } finally {
      running.readLock().unlock();
      nameLock.unlock();
    }
  }

  /** Waits for running jobs, and holds back new ones meanwhile. */
  public void runAlone(Runnable job) {
    running.writeLock().lock();
    try {
      job.run();
    } finally {
      running.writeLock().unlock();
    }
  }
}
