package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.pinot.common.metrics.ServerGauge;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.BasePartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.local.upsert.kit.partition.Partition;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.upsert.UpsertEvents;
import org.apache.pinot.segment.local.upsert.kit.upsert.UpsertHost;
import org.apache.pinot.segment.local.upsert.kit.upsert.UpsertPartition;
import org.apache.pinot.segment.local.upsert.kit.upsert.UpsertTable;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.index.mutable.ThreadSafeMutableRoaringBitmap;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Joins the kit's partition to Pinot's base manager, which keeps the tie rule, consistent views and
 * the start of preloading. Only this class touches the base's protected members, which change with
 * each minor release of Pinot.
 */
public final class OffHeapPartitionUpsertMetadataManager
    extends BasePartitionUpsertMetadataManager {
  // The base's bitmap methods take a RecordInfo, and read only its delete flag.
  private static final RecordInfo LIVE = new RecordInfo(new PrimaryKey(new Object[0]), 0, 0, false);
  private static final RecordInfo DELETED = new RecordInfo(LIVE.getPrimaryKey(), 0, 0, true);

  private final TableDataManager server;
  private final UpsertPartition partition;
  private final Partition lifecycle;

  /** Of the event that is between its two steps. */
  private @Nullable UpsertEvents events;

  public OffHeapPartitionUpsertMetadataManager(
      String tableName,
      int partitionId,
      UpsertContext context,
      UpsertTable table,
      TableAssignment assignment) {
    super(tableName, partitionId, context);
    server = Objects.requireNonNull(context.getTableDataManager());
    partition =
        new UpsertPartition(
            table, new Host(), new ServerView(server, assignment, partitionId), getWatermarkFile());
    lifecycle = partition.lifecycle;
    _serverMetrics.setOrUpdatePartitionGauge(
        tableName, partitionId, ServerGauge.UPSERT_PRIMARY_KEYS_COUNT, lifecycle::keyCount);
  }

  public UpsertPartition partition() {
    return partition;
  }

  @Override
  public long getNumPrimaryKeys() {
    return lifecycle.keyCount();
  }

  /** The gauge reads the count when asked, instead of being named and set for every record. */
  @Override
  protected void updatePrimaryKeyGauge(long numPrimaryKeys) {}

  // Events bypass the base's count of operations: the partition's lock keeps them from a close.

  @Override
  public GenericRow updateRecord(GenericRow record, RecordInfo recordInfo) {
    return doUpdateRecord(record, recordInfo);
  }

  @Override
  protected GenericRow doUpdateRecord(GenericRow record, RecordInfo recordInfo) {
    events = partition.eventsOfThisThread(recordInfo.getDocId());
    events.prepare(record, recordInfo);
    return record;
  }

  @Override
  public boolean addRecord(MutableSegment segment, RecordInfo recordInfo) {
    if (!_gotFirstConsumingSegment) {
      _gotFirstConsumingSegment = true;
    }
    return doAddRecord(segment, recordInfo);
  }

  @Override
  protected boolean doAddRecord(MutableSegment segment, RecordInfo recordInfo) {
    return Objects.requireNonNull(events).apply();
  }

  /** Pinot never preloads an OFFLINE table, and so would take it to be preloading for ever. */
  @Override
  public boolean isPreloading() {
    return _tableType == TableType.REALTIME && super.isPreloading();
  }

  @Override
  public void addSegment(ImmutableSegment segment) {
    awaitQueriesWithout(segment);
    load(segment, false, null, failure -> FailedSegments.withdraw(server, segment, failure));
  }

  @Override
  public void preloadSegment(ImmutableSegment segment) {
    load(segment, true, null, failure -> segment.destroy());
  }

  @Override
  public void replaceSegment(ImmutableSegment segment, IndexSegment oldSegment) {
    awaitQueriesWithout(segment);
    load(
        segment,
        false,
        oldSegment,
        failure -> {
          if (getUpsertViewManager() == null) {
            segment.destroy();
          } else if (oldSegment instanceof MutableSegment) {
            // Pinot has registered the two as a pair, which a reset could not replace.
            FailedSegments.withdraw(server, segment, failure);
          }
        });
  }

  /**
   * Pinot tracks a segment before it registers it, and a query that picks its segments in between
   * would miss the rows that move there. Tracking it again waits until they have their bitmaps.
   */
  private void awaitQueriesWithout(ImmutableSegment segment) {
    super.trackSegmentForUpsertView(segment);
  }

  private void load(
      ImmutableSegment segment,
      boolean preloading,
      @Nullable IndexSegment old,
      Consumer<Throwable> clearUp) {
    long start = System.nanoTime();
    try {
      lifecycle.load(segment, preloading, old);
    } catch (RuntimeException | Error failure) {
      // Tracking also brings a SNAPSHOT view up to date with the rows that were given back.
      awaitQueriesWithout(segment);
      clearUp.accept(failure);
      // Pinot records only an Exception as the segment's error, and only then tries a download.
      throw new IllegalStateException(
          "Cannot load segment " + segment.getSegmentName() + ": " + failure.getMessage(), failure);
    }
    _logger.info(
        "Loaded segment: {} in {} ms, primary keys: {}",
        segment.getSegmentName(),
        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start),
        getNumPrimaryKeys());
  }

  @Override
  public void removeSegment(IndexSegment segment) {
    lifecycle.unload(segment);
  }

  /** Pinot calls this for every segment that it registers, whatever the consistency mode. */
  @Override
  public void trackSegmentForUpsertView(IndexSegment segment) {
    if (segment instanceof MutableSegment) {
      partition.consume((MutableSegment) segment);
    }
    super.trackSegmentForUpsertView(segment);
  }

  /** A segment calls this as the first step of its destruction, removed or not. */
  @Override
  public void untrackSegmentForUpsertView(IndexSegment segment) {
    lifecycle.unload(segment);
    super.untrackSegmentForUpsertView(segment);
  }

  @Override
  protected void doTakeSnapshot() {
    partition.takeSnapshots();
  }

  @Override
  protected void doRemoveExpiredPrimaryKeys() {
    partition.expireKeys();
  }

  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Jobs need the monitor to finish.
  public void stop() {
    super.stop();
    lifecycle.stop();
  }

  // The kit loads, removes and snapshots segments itself, so the base needs none of these steps.

  @Override
  protected void trackUpdatedSegmentsSinceLastSnapshot(IndexSegment segment) {}

  @Override
  protected void doAddOrReplaceSegment(
      ImmutableSegmentImpl segment,
      ThreadSafeMutableRoaringBitmap validDocIds,
      @Nullable ThreadSafeMutableRoaringBitmap queryableDocIds,
      Iterator<RecordInfo> rows,
      @Nullable IndexSegment oldSegment,
      @Nullable MutableRoaringBitmap oldValidDocIds) {
    lifecycle.load(segment, false, null);
  }

  @Override
  protected void removeSegment(IndexSegment segment, MutableRoaringBitmap validDocIds) {
    lifecycle.unload(segment);
  }

  @Override
  protected void revertAndRemoveSegment(
      IndexSegment segment, Iterator<Map.Entry<Integer, PrimaryKey>> keys) {
    lifecycle.unload(segment);
  }

  @Override
  protected int getPrevKeyToRecordLocationSize() {
    return 0;
  }

  @Override
  protected void clearPrevKeyToRecordLocation() {}

  @Override
  protected void doClose() {
    lifecycle.close();
    _serverMetrics.removePartitionGauge(
        _tableNameWithType, _partitionId, ServerGauge.UPSERT_PRIMARY_KEYS_COUNT);
  }

  private static ThreadSafeMutableRoaringBitmap validDocIdsOf(IndexSegment segment) {
    return Objects.requireNonNull(segment.getValidDocIds());
  }

  private final class Host implements UpsertHost {
    @Override
    public long creationTimeOf(IndexSegment segment) {
      return getAuthoritativeUpdateOrCreationTime(segment);
    }

    @Override
    public boolean winsTie(TrackedSegment segment, TrackedSegment other) {
      return shouldReplaceOnComparisonTie(
          segment.name, other.name, segment.creationTime, other.creationTime);
    }

    @Override
    public void attachBitmaps(ImmutableSegmentImpl segment, MutableRoaringBitmap validDocs) {
      MutableRoaringBitmap queryable = getQueryableDocIds(segment, validDocs);
      segment.enableUpsert(
          OffHeapPartitionUpsertMetadataManager.this,
          new ThreadSafeMutableRoaringBitmap(validDocs),
          queryable == null ? null : new ThreadSafeMutableRoaringBitmap(queryable));
      if (!validDocs.isEmpty() && !isPreloading()) {
        // A SNAPSHOT view has noted the segment as empty, and looks again only after a change.
        int first = validDocs.first();
        validate(segment, first, queryable != null && !queryable.contains(first));
        awaitQueriesWithout(segment);
      }
    }

    @Override
    @SuppressWarnings("NullAway") // A segment has no bitmaps at first, too.
    public void detachBitmaps(ImmutableSegmentImpl segment) {
      segment.enableUpsert(OffHeapPartitionUpsertMetadataManager.this, null, null);
    }

    @Override
    public void validate(IndexSegment segment, int docId, boolean deleted) {
      addDocId(
          segment,
          validDocIdsOf(segment),
          segment.getQueryableDocIds(),
          docId,
          deleted ? DELETED : LIVE);
    }

    @Override
    public void invalidate(IndexSegment segment, int docId) {
      removeDocId(segment, docId);
    }

    @Override
    public void supersede(
        IndexSegment from, int fromDocId, IndexSegment to, int toDocId, boolean deleted) {
      RecordInfo row = deleted ? DELETED : LIVE;
      if (from == to) {
        replaceDocId(to, validDocIdsOf(to), to.getQueryableDocIds(), fromDocId, toDocId, row);
      } else {
        replaceDocId(to, validDocIdsOf(to), to.getQueryableDocIds(), from, fromDocId, toDocId, row);
      }
    }

    @Override
    public void reportLateEvent(Object storedValue, Object eventValue) {
      handleOutOfOrderEvent(storedValue, eventValue);
    }
  }
}
