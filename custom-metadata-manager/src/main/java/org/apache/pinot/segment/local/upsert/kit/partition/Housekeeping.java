package org.apache.pinot.segment.local.upsert.kit.partition;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Walks the index to expire keys, and to give back the memory of keys that are gone. */
public final class Housekeeping {
  private static final Logger LOGGER = LoggerFactory.getLogger(Housekeeping.class);

  // One thread for the server, alive only while it has work.
  private static final Executor RECLAIMER =
      new ThreadPoolExecutor(
          0,
          1,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("upsert-kit-reclaim").build());

  private final Partition partition;
  private final AtomicBoolean reclaimQueued = new AtomicBoolean();

  public Housekeeping(Partition partition) {
    this.partition = partition;
  }

  public void expireKeys(double watermark) {
    KeyExpiry expiry = new KeyExpiry(partition, watermark);
    walk(expiry);
    expiry.report();
  }

  /** Reclaims in the background once a quarter of the entries belong to segments now gone. */
  void reclaimSoonIfWorthwhile() {
    partition.runUnlessStopped(
        () -> {
          if (partition.keyCount() < partition.index.entries() * 3 / 4
              && reclaimQueued.compareAndSet(false, true)) {
            RECLAIMER.execute(
                () -> {
                  reclaimQueued.set(false);
                  walk(() -> {});
                });
          }
        });
  }

  private void walk(Runnable visitor) {
    KeyIndex.Scan scan = partition.index.scan();
    while (scan.hasNext() && !partition.isStopped()) {
      tryStep(() -> scan.visitNextShard(visitor));
    }
    AtomicBoolean shrank = new AtomicBoolean(true);
    while (shrank.getAndSet(false)) {
      tryStep(() -> shrank.set(partition.pool.shrink()));
    }
  }

  /** Copying to smaller pages needs a few spare ones; without them the keys have still expired. */
  private void tryStep(Runnable step) {
    try {
      partition.runUnlessStopped(step);
    } catch (IndexMemoryError e) {
      LOGGER.warn("The key index keeps its size for now: {}", e.getMessage());
    }
  }
}
