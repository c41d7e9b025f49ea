package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Objects;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.Location;

/** One sweep for both TTLs: judges each key, and counts its verdicts. */
final class KeyExpiry {
  private final Core core;
  private final double keysExpireBelow;
  private final double tombstonesExpireBelow;
  private long expiredKeys;
  private long expiredTombstones;
  private long youngTombstones;
  private long neededTombstones;

  KeyExpiry(Core core, Watermark watermark) {
    this.core = core;
    keysExpireBelow = watermark.keysExpireBelow();
    tombstonesExpireBelow = watermark.tombstonesExpireBelow();
  }

  void run() {
    core.store.forEachKey(this::judge);
    PinotHost host = core.host;
    host.meter(ServerMeter.METADATA_TTL_PRIMARY_KEYS_REMOVED, expiredKeys);
    host.meter(ServerMeter.DELETED_KEYS_TTL_PRIMARY_KEYS_REMOVED, expiredTombstones);
    host.meter(ServerMeter.DELETED_KEYS_WITHIN_TTL_WINDOW, youngTombstones);
    host.meter(ServerMeter.DELETED_TTL_KEYS_IN_MULTIPLE_SEGMENTS, neededTombstones);
    host.meter(
        ServerMeter.TOTAL_KEYS_MARKED_FOR_DELETION,
        expiredTombstones + youngTombstones + neededTombstones);
  }

  private void judge(KeyCursor key) {
    boolean canExpire = core.table.metadataTtl > 0 || Location.isDeleted(key.location());
    if (!canExpire || !Objects.requireNonNull(key.holder()).isSealed()) {
      return;
    }
    double age =
        core.table.columns.comparisons().toDouble(Objects.requireNonNull(key.comparison()));
    if (age < keysExpireBelow) {
      core.store.forget(key);
      expiredKeys++;
    } else if (core.table.deletedKeysTtl > 0 && Location.isDeleted(key.location())) {
      if (age >= tombstonesExpireBelow) {
        youngTombstones++;
      } else if (core.table.countsSegments && key.counter() > 1) {
        neededTombstones++;
      } else {
        core.store.move(key, null, Location.NONE);
        expiredTombstones++;
      }
    }
  }
}
