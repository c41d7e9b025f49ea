package org.apache.pinot.segment.local.upsert.kit.dedup.policy;

import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.config.DedupSettings;
import org.apache.pinot.segment.local.upsert.kit.expiry.DedupWatermark;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentJobs;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentLoader;
import org.apache.pinot.segment.local.upsert.kit.partition.TablePolicy;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.ImagedSegment;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.Ranking;
import org.apache.pinot.segment.local.upsert.kit.store.RowWalk;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a dedup table makes of segments that come and go. Events wait while one is away, so its keys
 * need not stay for its return.
 */
final class DedupPolicy implements TablePolicy, SegmentLoader {
  private static final Logger LOGGER = LoggerFactory.getLogger(DedupPolicy.class);

  private final KeyStore store;
  private final SegmentJobs jobs;
  private final DedupSettings settings;
  private final IndexedColumns columns;
  private final PinotServer server;
  private final Attendance attendance;
  private final DedupWatermark watermark;
  private final Ranking ranking;

  DedupPolicy(
      KeyStore store,
      SegmentJobs jobs,
      DedupSettings settings,
      PinotServer server,
      Attendance attendance,
      DedupWatermark watermark) {
    this.store = store;
    this.jobs = jobs;
    this.settings = settings;
    this.server = server;
    this.attendance = attendance;
    this.watermark = watermark;
    columns = settings.keys.columns;
    // Of equal rows, the one that is loaded later takes the key, as on stock.
    ranking = new Ranking(store, columns.comparisons(), (one, other) -> one.isLoading());
  }

  @Override
  public SegmentLoader loader() {
    return this;
  }

  /** Without a time column, all of a table's sealed rows have the time 0, as its events do. */
  @Override
  public long creationTimeOf(IndexSegment segment) {
    return segment instanceof MutableSegment
        ? segment.getSegmentMetadata().getIndexCreationTime()
        : 0;
  }

  @Override
  public Load add(ImmutableSegmentImpl segment, @Nullable TrackedSegment away, boolean preloading) {
    store.run(store::expectManyKeys);
    return load(segment, SegmentRows.allDocs(segment), 0);
  }

  @Override
  public Load restore(ImmutableSegmentImpl segment, ImagedSegment imaged) {
    return load(segment, imaged.toEnter, 0);
  }

  /** The times of the duplicates that were dropped count too, if they were the same everywhere. */
  @Override
  public Load commit(ImmutableSegmentImpl segment, TrackedSegment consumed) {
    boolean keepsItsTimes = settings.ttl > 0 && attendance.isCommittedAsItIs(consumed);
    return load(
        segment,
        SegmentRows.allDocs(segment),
        keepsItsTimes ? store.call(() -> watermark.of(consumed)) : 0);
  }

  @Override
  public Load refresh(ImmutableSegmentImpl segment, TrackedSegment old) {
    return load(segment, SegmentRows.allDocs(segment), 0);
  }

  private Load load(IndexSegment segment, MutableRoaringBitmap docs, double timeOfDuplicates) {
    double counted =
        settings.ttl > 0 ? settings.keys.futureLimit.highestIn(segment, columns, server) : 0;
    return new Load() {
      @Override
      public void enterRows(TrackedSegment loading) {
        if (!docs.isEmpty() && !hasExpired(segment)) {
          RowWalk.Visitor visitor = (key, batch, row) -> enter(key, batch, row, loading);
          if (loading.replaces() == null) {
            RowWalk.load(store, loading, docs, visitor);
          } else {
            RowWalk.over(store, loading, docs, visitor);
          }
        }
      }

      @Override
      public void complete(TrackedSegment sealed) {
        watermark.settle(Math.max(counted, timeOfDuplicates));
      }
    };
  }

  private boolean hasExpired(IndexSegment segment) {
    return settings.ttl > 0
        && columns.highestIn(segment) < store.call(watermark::expiredForGoodBelow);
  }

  private void enter(KeyCursor key, RowBatch batch, int row, TrackedSegment loading) {
    long location = Location.of(loading, batch.docIds[row], false);
    ComparisonValue time = batch.comparisons[row];
    TrackedSegment holder = key.holder();
    if (holder == null) {
      store.move(key, time, location);
    } else if (holder == loading.replaces()
        || ranking.outranks(time, location, key.comparisonAgainst(time), key.location())) {
      // A copy takes over whatever its times, or the key would go with the segment it replaces.
      ranking.takeKey(key, time, loading, location);
    } else if (holder.isProvisional()) {
      ranking.enterBehindHolder(key, time, loading, location, null);
    }
  }

  @Override
  public void forget(TrackedSegment gone) {
    watermark.forget(gone);
  }

  @Override
  public double forgottenBelow() {
    return watermark.sweptBelow();
  }

  /** A rebuild enters every row, so one too many does no harm. */
  @Override
  public void forEachHeldBack(LongConsumer visitor) {
    for (TrackedSegment provisional : store.segments(TrackedSegment::isProvisional)) {
      IntStream.range(0, provisional.previous.docs())
          .mapToLong(provisional.previous::get)
          .forEach(visitor);
    }
  }

  void expireKeys() {
    jobs.runAlone(this::saveAndSweep);
  }

  /** A key may go only once a restart would find it expired too. */
  private void saveAndSweep() {
    try {
      store.call(watermark::saver).run();
      double below = store.call(watermark::expiredForGoodBelow);
      store.forEachKey(
          key -> {
            if (Objects.requireNonNull(key.holder()).isSealed()
                && columns.comparisons().toDouble(Objects.requireNonNull(key.comparison()))
                    < below) {
              store.forget(key);
            }
          });
    } catch (CancellationException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      LOGGER.warn("Expired keys stay in the index until the next commit", e);
    }
  }
}
