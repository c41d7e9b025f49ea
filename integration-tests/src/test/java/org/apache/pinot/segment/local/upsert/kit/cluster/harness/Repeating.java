package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Unchecked.unchecked;

import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;

/** Repeats a step on another thread until it is closed. Closing throws what the step threw. */
public final class Repeating implements AutoCloseable {
  private final AtomicBoolean open = new AtomicBoolean(true);
  private final FutureTask<Void> task;

  public Repeating(Duration pause, Runnable step) {
    task =
        new FutureTask<>(
            () -> {
              while (open.get()) {
                step.run();
                Thread.sleep(pause.toMillis());
              }
              return null;
            });
    new Thread(task).start();
  }

  @Override
  public void close() {
    open.set(false);
    unchecked(() -> task.get());
  }
}
