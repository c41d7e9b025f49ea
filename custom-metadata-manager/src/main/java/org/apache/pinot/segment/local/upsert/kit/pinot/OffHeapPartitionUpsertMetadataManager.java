package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import org.apache.pinot.common.metrics.ServerGauge;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.BasePartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.local.upsert.kit.partition.EventPath;
import org.apache.pinot.segment.local.upsert.kit.partition.Housekeeping;
import org.apache.pinot.segment.local.upsert.kit.partition.Partition;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotHost;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentChanges;
import org.apache.pinot.segment.local.upsert.kit.partition.TableRules;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.V1Constants;
import org.apache.pinot.segment.spi.index.mutable.ThreadSafeMutableRoaringBitmap;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Joins the kit's partition to Pinot's base manager, which keeps snapshots, watermarks, preloading
 * and consistent views. Only this class touches the base's protected members, which change with
 * each minor release of Pinot.
 */
public final class OffHeapPartitionUpsertMetadataManager
    extends BasePartitionUpsertMetadataManager {
  // The base's bitmap methods take a RecordInfo, and read only its delete flag.
  private static final RecordInfo LIVE = new RecordInfo(new PrimaryKey(new Object[0]), 0, 0, false);
  private static final RecordInfo DELETED = new RecordInfo(LIVE.getPrimaryKey(), 0, 0, true);

  private final Partition partition;
  private final EventPath events;
  private final Housekeeping housekeeping;
  private final SegmentChanges changes;
  private final SegmentJobs jobs = new SegmentJobs();
  private final StartupGate startup;

  public OffHeapPartitionUpsertMetadataManager(
      String table, int partitionId, UpsertContext context, TableRules rules) {
    super(table, partitionId, context);
    partition = new Partition(rules, new Host());
    events = new EventPath(partition);
    housekeeping = new Housekeeping(partition);
    changes = new SegmentChanges(partition, housekeeping);
    startup = new StartupGate(table, context.getTableDataManager());
    _serverMetrics.setOrUpdatePartitionGauge(
        table, partitionId, ServerGauge.UPSERT_PRIMARY_KEYS_COUNT, partition::keyCount);
  }

  @Override
  public long getNumPrimaryKeys() {
    return partition.keyCount();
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
    return events.apply(segment, recordInfo);
  }

  @Override
  public void addSegment(ImmutableSegment segment) {
    awaitQueriesWithout(segment);
    load(segment, () -> super.addSegment(segment));
  }

  @Override
  public void preloadSegment(ImmutableSegment segment) {
    load(segment, () -> super.preloadSegment(segment));
  }

  @Override
  public void replaceSegment(ImmutableSegment segment, IndexSegment oldSegment) {
    awaitQueriesWithout(segment);
    load(segment, () -> super.replaceSegment(segment, oldSegment));
  }

  /**
   * Pinot tracks a segment before it registers it, and a query that picks its segments in between
   * would miss the rows that move there. Tracking it again waits until they have their bitmaps.
   */
  private void awaitQueriesWithout(ImmutableSegment segment) {
    super.trackSegmentForUpsertView(segment);
  }

  private void load(ImmutableSegment segment, Runnable loading) {
    jobs.run(
        segment,
        () -> {
          try {
            loading.run();
            changes.settleFailedLoads(segment);
          } finally {
            startup.arrived(segment);
          }
        });
  }

  // The base's row iterators go unused below: the kit reads segments by column.

  @Override
  protected void addOrReplaceSegment(
      ImmutableSegmentImpl segment,
      ThreadSafeMutableRoaringBitmap validDocIds,
      @Nullable ThreadSafeMutableRoaringBitmap queryableDocIds,
      Iterator<RecordInfo> rows,
      @Nullable IndexSegment oldSegment,
      @Nullable MutableRoaringBitmap oldValidDocIds) {
    doAddOrReplaceSegment(segment, validDocIds, queryableDocIds, rows, oldSegment, oldValidDocIds);
  }

  @Override
  protected void doAddOrReplaceSegment(
      ImmutableSegmentImpl segment,
      ThreadSafeMutableRoaringBitmap validDocIds,
      @Nullable ThreadSafeMutableRoaringBitmap queryableDocIds,
      Iterator<RecordInfo> rows,
      @Nullable IndexSegment oldSegment,
      @Nullable MutableRoaringBitmap oldValidDocIds) {
    segment.enableUpsert(this, validDocIds, queryableDocIds);
    if (oldSegment == null) {
      changes.add(segment);
    } else {
      replace(segment, oldSegment);
    }
  }

  @Override
  protected void addSegmentWithoutUpsert(
      ImmutableSegmentImpl segment,
      ThreadSafeMutableRoaringBitmap validDocIds,
      @Nullable ThreadSafeMutableRoaringBitmap queryableDocIds,
      Iterator<RecordInfo> rows) {
    segment.enableUpsert(this, validDocIds, queryableDocIds);
    changes.preload(
        segment,
        Objects.requireNonNull(
            segment.loadDocIdsFromSnapshot(V1Constants.VALID_DOC_IDS_SNAPSHOT_FILE_NAME)));
  }

  @Override
  public void replaceSegment(
      ImmutableSegment segment,
      @Nullable ThreadSafeMutableRoaringBitmap validDocIds,
      @Nullable ThreadSafeMutableRoaringBitmap queryableDocIds,
      @Nullable Iterator<RecordInfo> rows,
      IndexSegment oldSegment) {
    if (rows == null) {
      replace(null, oldSegment);
      return;
    }
    doAddOrReplaceSegment(
        (ImmutableSegmentImpl) segment,
        validDocIds != null ? validDocIds : new ThreadSafeMutableRoaringBitmap(),
        queryableDocIds != null || _deleteRecordColumn == null
            ? queryableDocIds
            : new ThreadSafeMutableRoaringBitmap(),
        rows,
        oldSegment,
        null);
  }

  private void replace(@Nullable IndexSegment segment, IndexSegment oldSegment) {
    long lostKeys = changes.replace(segment, oldSegment, _largestSeenComparisonValue.get());
    if (lostKeys > 0 && _context.isTableTypeInconsistentDuringConsumption()) {
      logInconsistentResults(oldSegment.getSegmentName(), (int) lostKeys);
    }
  }

  @Override
  public void removeSegment(IndexSegment segment) {
    if (!partition.tracks(segment) && !_trackedSegments.contains(segment)) {
      return;
    }
    jobs.run(
        segment,
        () -> {
          if (startOperation()) {
            try {
              doRemoveSegment(segment);
              changes.settleFailedLoads(segment);
            } finally {
              _trackedSegments.remove(segment);
              finishOperation();
            }
          }
        });
  }

  @Override
  protected void doRemoveSegment(IndexSegment segment) {
    changes.remove(segment, segment instanceof ImmutableSegment && isOutOfMetadataTTL(segment));
    _logger.info(
        "Removed segment: {}, primary keys: {}", segment.getSegmentName(), getNumPrimaryKeys());
  }

  @Override
  protected void removeSegment(IndexSegment segment, MutableRoaringBitmap validDocIds) {
    doRemoveSegment(segment);
  }

  @Override
  protected void revertAndRemoveSegment(
      IndexSegment segment, Iterator<Map.Entry<Integer, PrimaryKey>> keys) {
    doRemoveSegment(segment);
  }

  /** Previous locations live and die with their consuming segment, so none is ever left over. */
  @Override
  protected int getPrevKeyToRecordLocationSize() {
    return 0;
  }

  @Override
  protected void clearPrevKeyToRecordLocation() {}

  /** Pinot calls this for every segment that it registers, whatever the consistency mode. */
  @Override
  public void trackSegmentForUpsertView(IndexSegment segment) {
    if (segment instanceof MutableSegment) {
      partition.announce(segment);
    } else if (segment instanceof ImmutableSegmentImpl && !_trackedSegments.contains(segment)) {
      startup.expect(segment);
    }
    super.trackSegmentForUpsertView(segment);
  }

  /** A segment calls this as the first step of its destruction. */
  @Override
  public void untrackSegmentForUpsertView(IndexSegment segment) {
    if (partition.tracks(segment)) {
      jobs.run(segment, () -> changes.abandon(segment));
    }
    super.untrackSegmentForUpsertView(segment);
  }

  @Override
  protected void doTakeSnapshot() {
    SegmentLockWait.awaitUnlocked(
        Objects.requireNonNull(_context.getTableDataManager()), _trackedSegments);
    super.doTakeSnapshot();
  }

  @Override
  protected void doRemoveExpiredPrimaryKeys() {
    if (startup.isOpen(_gotFirstConsumingSegment)) {
      jobs.runAlone(() -> housekeeping.expireKeys(_largestSeenComparisonValue.get()));
    } else {
      _logger.info("Keys expire at a later commit, because segments may still be loading");
    }
  }

  /** Pinot destroys all segments next, so this waits until no job reads one. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Jobs need the monitor to finish.
  public void stop() {
    super.stop();
    partition.stop();
    jobs.runAlone(() -> {});
  }

  @Override
  protected void doClose() {
    partition.close();
    _serverMetrics.removePartitionGauge(
        _tableNameWithType, _partitionId, ServerGauge.UPSERT_PRIMARY_KEYS_COUNT);
  }

  private static ThreadSafeMutableRoaringBitmap validDocIdsOf(IndexSegment segment) {
    return Objects.requireNonNull(segment.getValidDocIds());
  }

  private final class Host implements PinotHost {
    @Override
    public long creationTimeOf(IndexSegment segment) {
      return getAuthoritativeUpdateOrCreationTime(segment);
    }

    @Override
    public boolean winsTie(String name, long created, String otherName, long otherCreated) {
      return shouldReplaceOnComparisonTie(name, otherName, created, otherCreated);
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
        // A revert makes a sealed row valid again, which its snapshot must learn.
        trackUpdatedSegmentsSinceLastSnapshot(to);
      }
    }

    @Override
    public void advanceWatermark(double value) {
      if (value > _largestSeenComparisonValue.get()) {
        _largestSeenComparisonValue.getAndUpdate(seen -> Math.max(seen, value));
      }
    }

    @Override
    public void reportLateEvent(Object storedValue, Object eventValue) {
      handleOutOfOrderEvent(storedValue, eventValue);
    }

    @Override
    public void meter(ServerMeter meter, long count) {
      if (count > 0) {
        _serverMetrics.addMeteredTableValue(_tableNameWithType, meter, count);
      }
    }
  }
}
