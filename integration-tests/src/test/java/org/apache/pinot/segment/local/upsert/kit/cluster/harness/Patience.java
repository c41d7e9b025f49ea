package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waiting for a cluster. The limit only ends a test that has already failed. */
public final class Patience {
  private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("cluster.patience", 180));

  private Patience() {}

  public static ConditionFactory until(String what) {
    return Awaitility.await(what)
        .atMost(LIMIT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(400))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .ignoreExceptions();
  }

  public static void eventually(String what, ThrowingRunnable assertion) {
    until(what).untilAsserted(assertion);
  }
}
