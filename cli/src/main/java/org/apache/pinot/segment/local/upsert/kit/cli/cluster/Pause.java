package org.apache.pinot.segment.local.upsert.kit.cli.cluster;

import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;

/** The wait between two looks at a cluster. */
public final class Pause {
  private static final long MILLIS = Long.getLong("upsertkit.pauseMillis", 2000);

  private Pause() {}

  public static void once() {
    try {
      Thread.sleep(MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Mistake("interrupted", e);
    }
  }
}
