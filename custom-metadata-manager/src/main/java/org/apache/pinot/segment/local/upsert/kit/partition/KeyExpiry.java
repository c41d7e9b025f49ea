package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.Objects;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;

/** One sweep for both TTLs: judges the entry at the index's cursor, and counts its verdicts. */
final class KeyExpiry implements Runnable {
  private final Partition partition;
  private final double keysExpireBelow;
  private final double tombstonesExpireBelow;
  private final ComparisonValue value = new ComparisonValue();
  private long expiredKeys;
  private long expiredTombstones;
  private long youngTombstones;
  private long neededTombstones;

  KeyExpiry(Partition partition, double watermark) {
    this.partition = partition;
    keysExpireBelow = TableRules.expiry(watermark, partition.rules.metadataTtl);
    tombstonesExpireBelow = TableRules.expiry(watermark, partition.rules.deletedKeysTtl);
  }

  @Override
  public void run() {
    KeyIndex index = partition.index;
    long location = index.location();
    index.readComparison(value);
    double age = partition.comparisons.toDouble(value);
    if (age < keysExpireBelow) {
      removeKey(location);
      expiredKeys++;
    } else if (partition.rules.deletedKeysTtl > 0 && Location.isDeleted(location)) {
      if (age >= tombstonesExpireBelow) {
        youngTombstones++;
      } else if (partition.rules.countsSegments && index.counter() > 1) {
        neededTombstones++;
      } else {
        TrackedSegment holder = removeKey(location);
        if (holder.isReadable()) {
          partition.host.invalidate(holder.segment(), Location.docId(location));
        }
        expiredTombstones++;
      }
    }
  }

  private TrackedSegment removeKey(long location) {
    TrackedSegment holder = Objects.requireNonNull(partition.segments.at(location));
    partition.index.setLocation(Location.REMOVED);
    partition.segments.countMove(holder, null);
    return holder;
  }

  void report() {
    PinotHost host = partition.host;
    host.meter(ServerMeter.METADATA_TTL_PRIMARY_KEYS_REMOVED, expiredKeys);
    host.meter(ServerMeter.DELETED_KEYS_TTL_PRIMARY_KEYS_REMOVED, expiredTombstones);
    host.meter(ServerMeter.DELETED_KEYS_WITHIN_TTL_WINDOW, youngTombstones);
    host.meter(ServerMeter.DELETED_TTL_KEYS_IN_MULTIPLE_SEGMENTS, neededTombstones);
    host.meter(
        ServerMeter.TOTAL_KEYS_MARKED_FOR_DELETION,
        expiredTombstones + youngTombstones + neededTombstones);
  }
}
