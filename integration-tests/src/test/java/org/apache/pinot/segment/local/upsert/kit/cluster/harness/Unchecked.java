package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.util.concurrent.Callable;

/** Lets set-up code that can only fail the test run inside lambdas. */
public final class Unchecked {
  private Unchecked() {}

  public interface Action {
    void run() throws Exception;
  }

  public static <T> T unchecked(Callable<T> action) {
    try {
      return action.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public static void unchecked(Action action) {
    unchecked(
        () -> {
          action.run();
          return null;
        });
  }
}
