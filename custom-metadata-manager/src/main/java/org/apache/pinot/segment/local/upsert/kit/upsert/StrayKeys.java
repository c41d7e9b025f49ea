package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.concurrent.TimeUnit;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;

/**
 * Looks for a sample of one partition's new keys in the table's other partitions on this server.
 */
final class StrayKeys {
  private static final long NANOS_BETWEEN = TimeUnit.MILLISECONDS.toNanos(1);

  private final UpsertTable table;
  private final KeyProbe own;
  private long nextLook = System.nanoTime();

  StrayKeys(UpsertTable table, KeyProbe own) {
    this.table = table;
    this.own = own;
  }

  /** Outside the partition's lock, since it takes those of the others. */
  boolean isFoundElsewhere(EncodedKey key) {
    if (table.probes.size() < 2 || System.nanoTime() - nextLook < 0) {
      return false;
    }
    nextLook = System.nanoTime() + NANOS_BETWEEN;
    return table.probes.values().stream().anyMatch(other -> other != own && other.hasLiveRow(key));
  }
}
