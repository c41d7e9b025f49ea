package org.apache.pinot.segment.local.upsert.kit.cli.io;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Work for when the user interrupts the tool. The newest is done first. */
public final class AtExit implements AutoCloseable {
  private static final Deque<Runnable> PENDING = new ConcurrentLinkedDeque<>();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(AtExit::runAll));
  }

  private final Runnable work;

  public AtExit(Runnable work) {
    this.work = work;
    PENDING.push(work);
  }

  private static void runAll() {
    Runnable work = PENDING.poll();
    if (work != null) {
      try {
        work.run();
      } finally {
        runAll();
      }
    }
  }

  /** The work is no longer needed. */
  @Override
  public void close() {
    PENDING.remove(work);
  }
}
