package org.apache.pinot.segment.local.upsert.kit.cli.cluster;

import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;

/** The wait between two looks at a cluster. */
public final class Pause {
  private static final long MILLIS = Long.getLong("upsertkit.pauseMillis", 2000);

  private static final long BRIEF_MILLIS = 200;

  private Pause() {}

  public static void once() {
    of(MILLIS);
  }

  /** While a table waits for the tool. */
  public static void briefly() {
    of(Math.min(MILLIS, BRIEF_MILLIS));
  }

  public static void of(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Mistake("interrupted", e);
    }
  }
}
