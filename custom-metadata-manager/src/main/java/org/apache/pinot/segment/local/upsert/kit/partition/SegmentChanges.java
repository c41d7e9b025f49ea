package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.Objects;
import java.util.function.Supplier;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.index.mutable.ThreadSafeMutableRoaringBitmap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Adds, replaces and removes a partition's segments. The caller keeps the segments that it passes
 * alive, and runs one change at a time for each segment name.
 */
public final class SegmentChanges {
  private final Partition partition;
  private final Housekeeping housekeeping;

  public SegmentChanges(Partition partition, Housekeeping housekeeping) {
    this.partition = partition;
    this.housekeeping = housekeeping;
  }

  /** Loads a segment whose bitmaps are attached and empty. */
  public void add(IndexSegment segment) {
    load(segment, () -> candidates(segment), null, Double.NEGATIVE_INFINITY);
  }

  /** Loads only the docs that a snapshot says are valid. */
  public void preload(IndexSegment segment, ImmutableRoaringBitmap validDocs) {
    load(segment, () -> validDocs, null, Double.NEGATIVE_INFINITY);
  }

  /**
   * Moves the old segment's keys to the new one, which is null if it is empty.
   *
   * @return how many keys the new segment did not take over, and that could not be reverted
   */
  public long replace(@Nullable IndexSegment segment, IndexSegment old, double watermark) {
    if (segment != null) {
      load(segment, () -> candidates(segment), old, watermark);
    }
    TrackedSegment tracked = partition.segments.find(old);
    long leftOver = tracked == null || tracked.previous != null ? 0 : tracked.keys;
    remove(old, false);
    return leftOver;
  }

  /** With {@code keepKeys}, the keys stay in the index until they expire, as in stock. */
  public void remove(IndexSegment segment, boolean keepKeys) {
    TrackedSegment tracked = partition.segments.find(segment);
    if (tracked != null) {
      new SegmentRemoval(partition, tracked).run(keepKeys);
      housekeeping.reclaimSoonIfWorthwhile();
    }
  }

  /** Forgets a segment that is being destroyed without having been removed. Reads nothing. */
  public void abandon(IndexSegment segment) {
    partition.runUnlessStopped(
        () -> {
          TrackedSegment tracked = partition.segments.find(segment);
          if (tracked != null) {
            partition.retire(tracked, false);
          }
        });
  }

  /** Clears up after failed loads under this segment's name, once it is loaded whole or gone. */
  public void settleFailedLoads(IndexSegment segment) {
    String name = segment.getSegmentName();
    partition.runUnlessStopped(
        () -> {
          if (partition.failedLoads.remove(name) != null) {
            partition
                .segments
                .readable(other -> other.name.equals(name) && !other.is(segment))
                .forEach(remnant -> partition.retire(remnant, false));
          }
        });
  }

  /**
   * A merge that runs beside the load must never find a row that a later one supersedes, and
   * consistent deletes count a segment once for each key.
   */
  private ImmutableRoaringBitmap candidates(IndexSegment segment) {
    return partition.rules.mergePlan != null || partition.rules.countsSegments
        ? ScratchIndex.finalRows(partition, segment)
        : SegmentRows.allDocs(segment);
  }

  private void load(
      IndexSegment segment,
      Supplier<ImmutableRoaringBitmap> docs,
      @Nullable IndexSegment old,
      double watermark) {
    partition.runStep(() -> partition.track(segment));
    TrackedSegment loading = Objects.requireNonNull(partition.segments.find(segment));
    TrackedSegment replaced = old == null ? null : partition.segments.find(old);
    try (ScratchIndex knownLosers = new ScratchIndex(partition.rules);
        SegmentLoad load = new SegmentLoad(partition, loading, replaced)) {
      if (old != null && mayHaveExpiredWinners(segment, old, watermark)) {
        collectLosers(old, knownLosers);
      }
      load.run(docs.get(), knownLosers);
    } catch (IndexMemoryError e) {
      partition.runStep(() -> partition.failedLoads.put(loading.name, e));
      // Pinot records only an Exception as the segment's error.
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private boolean mayHaveExpiredWinners(IndexSegment segment, IndexSegment old, double watermark) {
    if (!partition.rules.hasTtl()) {
      return false;
    }
    String column = partition.rules.columns.comparison().get(0);
    Object lowest = segment.getSegmentMetadata().getColumnMetadataFor(column).getMinValue();
    return old instanceof ImmutableSegment
        || !(lowest instanceof Number)
        || ((Number) lowest).doubleValue() < partition.rules.highestExpiry(watermark);
  }

  /** Goes by key and not by doc id, which commits, compaction and refreshes all change. */
  private void collectLosers(IndexSegment old, ScratchIndex losers) {
    ThreadSafeMutableRoaringBitmap validity = old.getValidDocIds();
    if (validity == null) {
      return;
    }
    MutableRoaringBitmap invalid = SegmentRows.allDocs(old);
    MutableRoaringBitmap valid = validity.getMutableRoaringBitmap();
    valid.and(invalid);
    invalid.andNot(valid);
    if (!invalid.isEmpty()) {
      try (SegmentRows rows = partition.rowsOf(old)) {
        rows.forEachBatch(invalid, batch -> losers.keepHighest(batch, docId -> {}));
        rows.forEachBatch(valid, losers::forgetKeys);
      }
    }
  }
}
