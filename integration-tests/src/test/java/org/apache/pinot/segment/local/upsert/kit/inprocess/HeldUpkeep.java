package org.apache.pinot.segment.local.upsert.kit.inprocess;

import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.memory.BackgroundThread;

/** Keeps the kit's background thread busy, so that its work happens only where a test says. */
final class HeldUpkeep implements AutoCloseable {
  private final Semaphore release = new Semaphore(0);

  HeldUpkeep() {
    Semaphore held = new Semaphore(0);
    BackgroundThread.UPKEEP.execute(
        () -> {
          held.release();
          release.acquireUninterruptibly();
        });
    held.acquireUninterruptibly();
  }

  /** Does what has been put off so far, however long for. */
  void catchUp() {
    Stream.of(BackgroundThread.UPKEEP.getQueue().toArray(Runnable[]::new))
        .sorted()
        .filter(BackgroundThread.UPKEEP::remove)
        .forEach(Runnable::run);
  }

  @Override
  public void close() {
    release.release();
  }
}
