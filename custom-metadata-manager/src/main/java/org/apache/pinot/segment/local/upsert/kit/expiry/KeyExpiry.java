package org.apache.pinot.segment.local.upsert.kit.expiry;

import java.io.IOException;
import java.util.Objects;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.segment.local.upsert.kit.metrics.PartitionMeters;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;

/** Sweeps an upsert partition for both TTLs: judges each key, and counts its verdicts. */
public final class KeyExpiry {
  private final KeyStore store;
  private final Watermark watermark;
  private final UpsertTtls ttls;
  private final PartitionMeters meters;

  private long expiredKeys;
  private long expiredTombstones;
  private long youngTombstones;
  private long neededTombstones;

  public KeyExpiry(KeyStore store, Watermark watermark, UpsertTtls ttls, PartitionMeters meters) {
    this.store = store;
    this.watermark = watermark;
    this.ttls = ttls;
    this.meters = meters;
  }

  /** No segment may change meanwhile. */
  void sweep() throws IOException {
    watermark.advance();
    expiredKeys = 0;
    expiredTombstones = 0;
    youngTombstones = 0;
    neededTombstones = 0;
    store.forEachKey(this::judge);
    meters.countForTable(ServerMeter.METADATA_TTL_PRIMARY_KEYS_REMOVED, expiredKeys);
    meters.countForTable(ServerMeter.DELETED_KEYS_TTL_PRIMARY_KEYS_REMOVED, expiredTombstones);
    meters.countForTable(ServerMeter.DELETED_KEYS_WITHIN_TTL_WINDOW, youngTombstones);
    meters.countForTable(ServerMeter.DELETED_TTL_KEYS_IN_MULTIPLE_SEGMENTS, neededTombstones);
    meters.countForTable(
        ServerMeter.TOTAL_KEYS_MARKED_FOR_DELETION,
        expiredTombstones + youngTombstones + neededTombstones);
  }

  private void judge(KeyCursor key) {
    boolean canExpire = ttls.ofKeys > 0 || Location.isDeleted(key.location());
    if (!canExpire || !Objects.requireNonNull(key.holder()).isSealed()) {
      return;
    }
    double age = watermark.timeOf(Objects.requireNonNull(key.comparison()));
    if (age < watermark.keysExpireBelow()) {
      store.forget(key);
      expiredKeys++;
    } else if (ttls.ofTombstones > 0 && Location.isDeleted(key.location())) {
      if (age >= watermark.tombstonesExpireBelow()) {
        youngTombstones++;
      } else if (ttls.countsSegments && key.counter() > 1) {
        neededTombstones++;
      } else {
        store.move(key, null, Location.NONE);
        expiredTombstones++;
      }
    }
  }
}
