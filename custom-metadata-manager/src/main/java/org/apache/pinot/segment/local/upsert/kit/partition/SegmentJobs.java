package org.apache.pinot.segment.local.upsert.kit.partition;

import com.google.common.util.concurrent.Striped;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;

/**
 * Keeps apart the jobs that read segments outside the partition's lock: those on one segment name
 * from each other, and all of them from sweeps and from the table's shutdown. No job begins after a
 * stop, since its segments may be unmapped by then; it gets a CancellationException.
 */
public final class SegmentJobs {
  private static final int STRIPES = 256;

  private final KeyStore store;
  private final Striped<Lock> nameLocks = Striped.lazyWeakLock(STRIPES);
  private final ReadWriteLock running = new ReentrantReadWriteLock();

  public SegmentJobs(KeyStore store) {
    this.store = store;
  }

  public void run(String segment, Runnable job) {
    holding(nameLocks.get(segment), () -> holding(running.readLock(), () -> begin(job)));
  }

  /** After a stop it only waits for the jobs that may still read the segment. */
  void runUnlessStopped(String segment, Runnable job) {
    store.unlessStopped(() -> run(segment, job));
    if (store.isStopped()) {
      awaitRunning();
    }
  }

  /** Waits for running jobs, and holds back new ones meanwhile. */
  public void runAlone(Runnable job) {
    holding(running.writeLock(), () -> begin(job));
  }

  void awaitRunning() {
    holding(running.writeLock(), () -> {});
  }

  private void begin(Runnable job) {
    store.requireRunning();
    job.run();
  }

  private static void holding(Lock lock, Runnable work) {
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }
}
