package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.segment.local.upsert.kit.expiry.Checkpoints;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.metrics.PartitionMeters;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentLoader;
import org.apache.pinot.segment.local.upsert.kit.partition.TablePolicy;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.RowWalk;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an upsert table makes of segments that come and go. */
final class UpsertPolicy implements TablePolicy {
  private static final Logger LOGGER = LoggerFactory.getLogger(UpsertPolicy.class);

  private final UpsertTable table;
  private final KeyStore store;
  private final UpsertLoads loads;
  private final SegmentCounts counts;
  private final Checkpoints checkpoints;
  private final PartitionMeters meters;
  private final RefusedEventLog refusedLog;
  private final Consumer<TrackedSegment> forget;

  UpsertPolicy(
      UpsertTable table,
      KeyStore store,
      UpsertLoads loads,
      SegmentCounts counts,
      Checkpoints checkpoints,
      PartitionMeters meters,
      RefusedEventLog refusedLog,
      Consumer<TrackedSegment> forget) {
    this.table = table;
    this.store = store;
    this.loads = loads;
    this.counts = counts;
    this.checkpoints = checkpoints;
    this.meters = meters;
    this.refusedLog = refusedLog;
    this.forget = forget;
  }

  @Override
  public SegmentLoader loader() {
    return loads;
  }

  @Override
  public void arrived(String name, @Nullable TrackedSegment replaced) {
    refusedLog.committed(name);
    table.reviewUnapplied();
    if (replaced == null) {
      return;
    }
    if (table.merges && replaced.isSealed()) {
      meters.countForTable(
          ServerMeter.PARTIAL_UPSERT_KEYS_NOT_REPLACED, store.call(replaced::keyCount));
    }
    // A commit makes its events final. A refresh comes without the snapshot that a TTL needs.
    if (replaced.isConsuming() || (replaced.isSealed() && table.ttls.arePresent())) {
      checkpoints.oweSnapshots();
    }
  }

  /** They stay so that no older row takes them. A compact index must read them first. */
  @Override
  public boolean keepsKeysOf(TrackedSegment leaving) {
    try {
      if (!table.keys.layout.isExact()) {
        RowWalk.overAll(store, leaving, (key, batch, row) -> hold(key, leaving));
      }
      return true;
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException | IndexMemoryError e) {
      LOGGER.error("The keys of segment {} leave the index until it is back", leaving.name, e);
      return false;
    }
  }

  private static void hold(KeyCursor key, TrackedSegment leaving) {
    TrackedSegment holder = key.holder();
    // A provisional holder may yet give the key back.
    if (holder != null && (holder == leaving || holder.isProvisional())) {
      key.hold();
    }
  }

  @Override
  public void release(TrackedSegment leaving) {
    counts.remove(leaving);
  }

  @Override
  public void forget(TrackedSegment gone) {
    forget.accept(gone);
  }

  @Override
  public double forgottenBelow() {
    return loads.forgottenBelow();
  }

  @Override
  public boolean isFitForImage() {
    return loads.isFitForImage();
  }

  @Override
  public void forEachHeldBack(LongConsumer visitor) {
    loads.forEachHeldBack(visitor);
  }

  @Override
  public void afterChange() {
    checkpoints.makeUp();
  }
}
