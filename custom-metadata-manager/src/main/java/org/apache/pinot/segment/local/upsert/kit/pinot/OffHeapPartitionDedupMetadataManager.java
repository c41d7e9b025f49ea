package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.io.File;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.apache.pinot.common.metrics.ServerGauge;
import org.apache.pinot.common.metrics.ServerTimer;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.dedup.BasePartitionDedupMetadataManager;
import org.apache.pinot.segment.local.dedup.DedupContext;
import org.apache.pinot.segment.local.dedup.DedupRecordInfo;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.dedup.policy.DedupPartition;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;

/** Joins the kit's partition to Pinot's base manager, which keeps the start of preloading. */
public final class OffHeapPartitionDedupMetadataManager extends BasePartitionDedupMetadataManager {
  private final DedupPartition partition;

  public OffHeapPartitionDedupMetadataManager(
      int partitionId,
      DedupContext context,
      TableAssignment assignment,
      BiFunction<PinotServer, File, DedupPartition> byWatermarkFile) {
    super(context.getTableConfig().getTableName(), partitionId, context);
    TableDataManager server = Objects.requireNonNull(context.getTableDataManager());
    partition =
        byWatermarkFile.apply(new ServerView(server, assignment, partitionId), getWatermarkFile());
    _serverMetrics.setOrUpdatePartitionGauge(
        _tableNameWithType,
        partitionId,
        ServerGauge.DEDUP_PRIMARY_KEYS_COUNT,
        partition.lifecycle::keyCount);
  }

  public DedupPartition partition() {
    return partition;
  }

  @Override
  public boolean checkRecordPresentOrUpdate(DedupRecordInfo event, IndexSegment segment) {
    return partition.eventsOf((MutableSegment) segment).isDuplicate(event);
  }

  @Override
  public long getNumPrimaryKeys() {
    return partition.lifecycle.keyCount();
  }

  /** The gauge reads the count when asked. */
  @Override
  protected void updatePrimaryKeyGauge(long numPrimaryKeys) {}

  @Override
  public void addSegment(IndexSegment segment) {
    try {
      if (segment instanceof ImmutableSegmentImpl) {
        partition.lifecycle.load((ImmutableSegmentImpl) segment, false, null, Runnable::run);
      }
    } catch (RuntimeException | Error failure) {
      // Pinot has not registered it, so nothing else reads or frees it.
      segment.destroy();
      // Pinot records only an Exception as the segment's error, and only then tries a download.
      throw new IllegalStateException(
          "Cannot load segment " + segment.getSegmentName() + ": " + failure.getMessage(), failure);
    }
  }

  @Override
  public void preloadSegment(ImmutableSegment segment) {
    addSegment(segment);
  }

  @Override
  public void replaceSegment(IndexSegment oldSegment, IndexSegment newSegment) {
    addSegment(newSegment);
  }

  @Override
  public void removeSegment(IndexSegment segment) {
    partition.lifecycle.unload(segment);
  }

  @Override
  public void removeExpiredPrimaryKeys() {
    if (_metadataTTL > 0) {
      long start = System.nanoTime();
      doRemoveExpiredPrimaryKeys();
      _serverMetrics.addTimedTableValue(
          _tableNameWithType,
          ServerTimer.DEDUP_REMOVE_EXPIRED_PRIMARY_KEYS_TIME_MS,
          TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start),
          TimeUnit.MILLISECONDS);
    }
  }

  @Override
  protected void doRemoveExpiredPrimaryKeys() {
    partition.expireKeys();
  }

  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It waits for jobs.
  public void stop() {
    super.stop();
    partition.lifecycle.stop();
  }

  @Override
  protected void doClose() {
    partition.lifecycle.close();
    _serverMetrics.removePartitionGauge(
        _tableNameWithType, _partitionId, ServerGauge.DEDUP_PRIMARY_KEYS_COUNT);
  }

  // The kit reads a segment's rows itself, column by column.

  @Override
  protected void doPreloadSegment(ImmutableSegment segment, Iterator<DedupRecordInfo> rows) {
    addSegment(segment);
  }

  @Override
  protected void doAddOrReplaceSegment(
      @Nullable IndexSegment oldSegment, IndexSegment newSegment, Iterator<DedupRecordInfo> rows) {
    addSegment(newSegment);
  }

  @Override
  protected void doRemoveSegment(IndexSegment segment, Iterator<DedupRecordInfo> rows) {
    removeSegment(segment);
  }
}
