package org.apache.pinot.segment.local.upsert.kit.memory;

import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.function.FailableRunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Background work that is asked for often, and done once for all who have asked meanwhile. */
public final class Chore {
  private final ScheduledExecutorService thread;
  private final FailableRunnable<IOException> work;
  private final AtomicBoolean isScheduled = new AtomicBoolean();
  private volatile @Nullable Future<?> next;
  private volatile boolean hasEnded;

  public Chore(ScheduledExecutorService thread, FailableRunnable<IOException> work) {
    this.thread = thread;
    this.work = work;
  }

  /** Does nothing while an earlier request is waiting. */
  public void runWithin(long millis) {
    if (!hasEnded && !isScheduled.get() && !isScheduled.getAndSet(true)) {
      next = thread.schedule(this::run, millis, TimeUnit.MILLISECONDS);
    }
  }

  private void run() {
    isScheduled.set(false);
    try {
      if (!hasEnded) {
        work.run();
      }
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(Chore.class).error("Background work has failed", e);
    }
  }

  /** Does not wait for a run that has begun. */
  public void end() {
    hasEnded = true;
    Future<?> waiting = next;
    if (waiting != null) {
      waiting.cancel(false);
    }
  }
}
