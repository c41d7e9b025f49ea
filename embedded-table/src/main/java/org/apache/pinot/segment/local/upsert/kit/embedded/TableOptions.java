package org.apache.pinot.segment.local.upsert.kit.embedded;

import org.apache.pinot.spi.env.PinotConfiguration;

/**
 * How an embedded table runs.
 *
 * @param instanceUpsertConfig a server's {@code pinot.server.instance.upsert} settings, unprefixed
 * @param autoCommit whether to commit at the table's flush threshold in rows
 * @param keepEvents whether to keep uncommitted events, which consuming them again needs
 * @param startTimeMs the creation time of segment 0; each later one is a minute younger
 */
public record TableOptions(
    PinotConfiguration instanceUpsertConfig,
    boolean autoCommit,
    boolean keepEvents,
    long startTimeMs) {
  /** No server-wide settings, commits on request only, and a fixed start time. */
  public static TableOptions defaults() {
    return new TableOptions(new PinotConfiguration(), false, true, 1_700_000_000_000L);
  }

  public TableOptions withInstanceUpsertConfig(PinotConfiguration config) {
    return new TableOptions(config, autoCommit, keepEvents, startTimeMs);
  }

  public TableOptions withAutoCommit() {
    return new TableOptions(instanceUpsertConfig, true, keepEvents, startTimeMs);
  }
}
