package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.common.metrics.ServerGauge;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.BasePartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.local.upsert.UpsertViewManager;
import org.apache.pinot.segment.local.upsert.kit.partition.Partition;
import org.apache.pinot.segment.local.upsert.kit.store.SealedBitmap;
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
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Joins the kit's partition to Pinot's base manager, which keeps the tie rule, the list of new
 * segments and the start of preloading. Only this class touches the base's protected members, which
 * change with each minor release of Pinot.
 */
public final class OffHeapPartitionUpsertMetadataManager
    extends BasePartitionUpsertMetadataManager {
  private final TableDataManager server;
  private final ServerView cluster;
  private final UpsertPartition partition;
  private final Partition lifecycle;
  private final TableViews views;
  private final UpsertViewManager idleViews;

  /** Of the event that is between its two steps. */
  private @Nullable UpsertEvents events;

  public OffHeapPartitionUpsertMetadataManager(
      String tableName,
      int partitionId,
      UpsertContext context,
      UpsertTable table,
      TableAssignment assignment,
      TableViews views) {
    super(tableName, partitionId, context);
    this.views = views;
    idleViews = new UpsertViewManager(UpsertConfig.ConsistencyMode.SYNC, context);
    server = Objects.requireNonNull(context.getTableDataManager());
    cluster = new ServerView(server, assignment, partitionId);
    partition = new UpsertPartition(table, new Host(), cluster, getWatermarkFile());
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
    String name = segment.getSegmentName();
    Executor showing =
        seal -> {
          // Brokers have known a committed segment since it began to consume.
          boolean isNews = !cluster.wasConsumed(name);
          views.picks.between(
              () -> {
                seal.run();
                if (isNews) {
                  super.trackNewlyAddedSegment(name);
                }
              });
        };
    load(
        segment,
        () -> lifecycle.load(segment, false, null, showing),
        failure -> FailedSegments.withdraw(server, segment, failure));
  }

  @Override
  public void preloadSegment(ImmutableSegment segment) {
    load(
        segment,
        () -> lifecycle.load(segment, true, null, views.picks::between),
        failure -> segment.destroy());
  }

  @Override
  public void replaceSegment(ImmutableSegment segment, IndexSegment old) {
    Runnable thaw = freezeBitmaps(old);
    load(
        segment,
        () -> lifecycle.load(segment, false, old, seal -> views.picks.switchFrom(old, seal)),
        failure -> {
          thaw.run();
          segment.destroy();
        });
  }

  /**
   * Until the swap, Pinot's compaction tasks ask the old segment for its valid rows, and must not
   * see them pass to the copy. Returns what undoes that.
   */
  private Runnable freezeBitmaps(IndexSegment old) {
    ThreadSafeMutableRoaringBitmap valid = old.getValidDocIds();
    ThreadSafeMutableRoaringBitmap queryable = old.getQueryableDocIds();
    if (valid == null || !(old instanceof ImmutableSegmentImpl)) {
      return () -> {};
    }
    ImmutableSegmentImpl sealed = (ImmutableSegmentImpl) old;
    giveBitmaps(
        sealed,
        valid.getMutableRoaringBitmap(),
        queryable == null ? null : queryable.getMutableRoaringBitmap());
    return () -> sealed.enableUpsert(this, valid, queryable);
  }

  private void giveBitmaps(
      ImmutableSegmentImpl segment,
      MutableRoaringBitmap valid,
      @Nullable MutableRoaringBitmap queryable) {
    segment.enableUpsert(
        this, new SealedBitmap(valid), queryable == null ? null : new SealedBitmap(queryable));
  }

  private void load(ImmutableSegment segment, Runnable loading, Consumer<Throwable> clearUp) {
    long start = System.nanoTime();
    try {
      loading.run();
    } catch (RuntimeException | Error failure) {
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
    views.picks.awaitPicksOf(segment);
    untrackSegmentForUpsertView(segment);
  }

  /** Pinot calls this for every segment, just before it registers it. */
  @Override
  public void trackSegmentForUpsertView(IndexSegment segment) {
    if (segment instanceof MutableSegment) {
      partition.consume((MutableSegment) segment);
    } else if (!(segment instanceof ImmutableSegmentImpl)) {
      return;
    } else if (segment.getValidDocIds() == null) {
      // Without bitmaps, Pinot would count on all its rows to fill a LIMIT.
      giveBitmaps((ImmutableSegmentImpl) segment, new MutableRoaringBitmap(), null);
    }
    views.add(segment, partition.views);
  }

  /**
   * A consuming segment gets its first event after this, which no query without it may see. Any
   * other is new only once it is loaded.
   */
  @Override
  public void trackNewlyAddedSegment(String name) {
    partition
        .eventsOf(name)
        .ifPresent(
            consumer -> {
              ConsumerHooks.attach(server, name, consumer);
              new TableRecords(server)
                  .leftOut(
                      _partitionId,
                      NumberUtils.toLong(cluster.currentOffsetOf(name)),
                      cluster.schema())
                  .ifPresent(consumer::leaveOut);
              views.picks.between(() -> super.trackNewlyAddedSegment(name));
            });
  }

  /** A segment calls this as the first step of its destruction, removed or not. */
  @Override
  public void untrackSegmentForUpsertView(IndexSegment segment) {
    views.remove(segment);
    lifecycle.unload(segment);
  }

  /** Without one, Pinot 1.6 prunes a segment whose rows have all lost since the query's view. */
  @Override
  public UpsertViewManager getUpsertViewManager() {
    return idleViews;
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
    addSegment(segment);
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
    partition.close();
    _serverMetrics.removePartitionGauge(
        _tableNameWithType, _partitionId, ServerGauge.UPSERT_PRIMARY_KEYS_COUNT);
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
    public void attachBitmaps(
        ImmutableSegmentImpl segment,
        MutableRoaringBitmap validDocs,
        @Nullable MutableRoaringBitmap tombstones) {
      giveBitmaps(
          segment,
          validDocs,
          tombstones == null || _deleteRecordColumn == null
              ? getQueryableDocIds(segment, validDocs)
              : MutableRoaringBitmap.andNot(validDocs, tombstones));
    }

    @Override
    @SuppressWarnings("NullAway") // A segment has no bitmaps at first, too.
    public void detachBitmaps(ImmutableSegmentImpl segment) {
      segment.enableUpsert(OffHeapPartitionUpsertMetadataManager.this, null, null);
    }

    @Override
    public void reportLateEvent(Object storedValue, Object eventValue) {
      handleOutOfOrderEvent(storedValue, eventValue);
    }
  }
}
