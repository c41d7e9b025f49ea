package org.apache.pinot.segment.local.upsert.kit.dedup;

import com.google.common.collect.Iterables;
import java.util.Objects;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.partition.FutureLimit;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.partition.ShardGrouping;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.Ranking;
import org.apache.pinot.segment.local.upsert.kit.store.Retirement;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Loads, removes and expires the keys of a dedup partition's segments. */
final class DedupSegments {
  private final KeyStore store;
  private final DedupSettings settings;
  private final IndexedColumns columns;
  private final PinotServer server;
  private final Attendance attendance;
  private final DedupWatermark watermark;
  private final Ranking ranking;
  private final Retirement retirement;

  DedupSegments(
      KeyStore store,
      DedupSettings settings,
      PinotServer server,
      Attendance attendance,
      DedupWatermark watermark) {
    this.store = store;
    this.settings = settings;
    this.server = server;
    this.attendance = attendance;
    this.watermark = watermark;
    columns = settings.keys.columns;
    // Of equal rows, the one that is loaded later takes the key, as on stock.
    ranking = new Ranking(store, columns.comparisons(), (one, other) -> one.isLoading());
    retirement = new Retirement(store, watermark::forget);
  }

  void load(ImmutableSegmentImpl segment) {
    String name = segment.getSegmentName();
    TrackedSegment replaced =
        Iterables.getLast(store.segments(each -> each.name.equals(name)), null);
    boolean keepsItsTimes =
        settings.ttl > 0
            && replaced != null
            && replaced.isConsuming()
            && attendance.isCommittedAsItIs(replaced);
    double counted = settings.ttl > 0 ? highestCounted(segment) : 0;
    TrackedSegment loading = store.call(() -> store.register(segment, 0, replaced));
    try {
      if (!hasExpired(segment)) {
        enterRows(loading);
      }
    } catch (RuntimeException | Error e) {
      retirement.remove(loading);
      throw e;
    }
    store.run(
        () -> {
          watermark.settle(
              keepsItsTimes && replaced != null
                  ? Math.max(counted, watermark.of(replaced))
                  : counted);
          store.seal(loading);
        });
    if (replaced != null) {
      boolean heldKeysWhole = replaced.isConsuming() && !settings.keys.layout.isExact();
      retirement.remove(replaced);
      if (heldKeysWhole) {
        store.shedWholeKeys();
      }
    }
  }

  private double highestCounted(IndexSegment segment) {
    FutureLimit limit = settings.keys.futureLimit;
    return limit.highestIn(
        segment, columns, limit.isOn() ? server.creationTimeOf(segment.getSegmentName()) : 0);
  }

  private boolean hasExpired(IndexSegment segment) {
    if (settings.ttl == 0) {
      return false;
    }
    Object highest =
        segment
            .getSegmentMetadata()
            .getColumnMetadataFor(columns.comparison().get(0))
            .getMaxValue();
    return highest instanceof Number
        && ((Number) highest).doubleValue() < store.call(watermark::expiredForGoodBelow);
  }

  private void enterRows(TrackedSegment loading) {
    if (loading.replaces() == null) {
      store.run(store::expectManyKeys);
    }
    KeyCursor key = store.call(store::newCursor);
    MutableRoaringBitmap docs = SegmentRows.allDocs(loading.segment());
    ShardGrouping grouping =
        new ShardGrouping(
            form -> columns.comparisons().isBlob() ? 0 : store.groupBits(form),
            docs.getCardinality(),
            batch -> store.run(() -> enter(batch, key, loading)));
    try (SegmentRows rows = new SegmentRows(loading.segment(), columns, 0)) {
      rows.forEachBatch(docs, grouping);
    }
    grouping.flush();
  }

  private void enter(RowBatch batch, KeyCursor key, TrackedSegment loading) {
    store.touch(batch);
    for (int row = 0; row < batch.count; row++) {
      long location = Location.of(loading, batch.docIds[row], false);
      ComparisonValue time = batch.comparisons[row];
      if (!key.seek(batch.keys[row])) {
        store.move(key, time, location);
        continue;
      }
      TrackedSegment holder = key.holder();
      // A copy takes over whatever its times, or the key would go with the segment it replaces.
      if (holder == null
          || holder == loading.replaces()
          || ranking.outranks(time, location, key.comparisonAgainst(time), key.location())) {
        ranking.takeKey(key, time, loading, location);
      } else if (holder.isProvisional()) {
        ranking.enterBehindHolder(key, time, loading, location, null);
      }
    }
  }

  /** Events wait while a segment is away, so its keys need not stay for its return. */
  void unload(IndexSegment segment) {
    TrackedSegment tracked = store.find(segment);
    if (tracked != null) {
      retirement.remove(tracked);
    }
  }

  void sweep() {
    double below = store.call(watermark::expiredForGoodBelow);
    store.forEachKey(
        key -> {
          if (Objects.requireNonNull(key.holder()).isSealed()
              && columns.comparisons().toDouble(Objects.requireNonNull(key.comparison())) < below) {
            store.forget(key);
          }
        });
  }
}
