package org.apache.pinot.segment.local.upsert.kit.partition;

import it.unimi.dsi.fastutil.ints.Int2BooleanOpenHashMap;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Enters the rows of one sealed segment into the index, a batch at a time. */
final class SegmentLoad implements AutoCloseable {
  private final Partition partition;
  private final KeyIndex index;
  private final TrackedSegment loading;
  private final @Nullable TrackedSegment replaced;
  private final RivalRows rivals;
  private final ComparisonValue stored = new ComparisonValue();
  private final boolean[] superseded = new boolean[RowBatch.SIZE];
  private final Int2BooleanOpenHashMap winsTieByNumber = new Int2BooleanOpenHashMap();
  private long keysInWrongSegment;

  SegmentLoad(Partition partition, TrackedSegment loading, @Nullable TrackedSegment replaced) {
    this.partition = partition;
    this.loading = loading;
    this.replaced = replaced;
    index = partition.index;
    rivals = new RivalRows(partition);
  }

  /**
   * Loads the docs.
   *
   * @param knownLosers rows that lost to rows which the index may have forgotten, and cannot win
   */
  void run(ImmutableRoaringBitmap docs, ScratchIndex knownLosers) {
    boolean mayHaveLosers = partition.rules.hasTtl();
    ShardGrouping grouping =
        new ShardGrouping(
            form -> partition.comparisons.isBlob() ? 0 : index.groupBits(form),
            docs.getCardinality(),
            batch -> {
              for (int row = 0; mayHaveLosers && row < batch.count; row++) {
                superseded[row] = knownLosers.covers(batch.keys[row], batch.comparisons[row]);
              }
              partition.runStep(() -> enter(batch));
            });
    try (SegmentRows rows = partition.rowsOf(loading.segment())) {
      rows.forEachBatch(docs, grouping);
    }
    grouping.flush();
    partition.host.meter(ServerMeter.UPSERT_KEYS_IN_WRONG_SEGMENT, keysInWrongSegment);
  }

  private void enter(RowBatch batch) {
    index.touch(batch.keys, batch.count);
    for (int row = 0; row < batch.count; row++) {
      long location = Location.of(loading, batch.docIds[row], batch.deleted[row]);
      enter(batch.keys[row], batch.comparisons[row], location, superseded[row]);
    }
  }

  private void enter(EncodedKey key, ComparisonValue value, long location, boolean hadLost) {
    long from = index.seek(key);
    TrackedSegment holder = partition.segments.at(from);
    // A revert may have given the key back to the old copy since its losers were collected.
    boolean cannotWin = hadLost && (holder == null || holder != replaced);
    if (holder != null) {
      index.readComparison(stored);
      if (holder != loading) {
        partition.countSegment(false);
      }
      if (cannotWin || !wins(value, stored, holder)) {
        offerAsPrevious(holder, Location.docId(from), value, location, cannotWin);
        return;
      }
    } else if (cannotWin) {
      return;
    }
    index.put(key, value, location);
    if (holder == null) {
      partition.countSegment(true);
    } else if (holder != loading && holder != replaced && holder.name.equals(loading.name)) {
      keysInWrongSegment++;
    }
    partition.segments.countMove(holder, loading);
    // Without a consistent view, queries see only the old segment until the swap: leave it whole.
    boolean keepOldRowValid = holder == replaced && !partition.rules.hasConsistentView;
    partition.moveValidity(keepOldRowValid ? null : holder, from, loading, location);
  }

  /** The one rule: higher wins; a tie goes to a later row or copy, else to the newer segment. */
  private boolean wins(ComparisonValue value, ComparisonValue rivalValue, TrackedSegment rival) {
    int order = partition.comparisons.compareRows(value, rivalValue);
    if (order != 0) {
      return order > 0;
    }
    if (!winsTieByNumber.containsKey(rival.number)) {
      winsTieByNumber.put(
          rival.number, rival.name.equals(loading.name) || partition.winsTie(loading, rival));
    }
    return winsTieByNumber.get(rival.number);
  }

  /** A row that loses to an uncommitted one may be what the key must revert to. */
  private void offerAsPrevious(
      TrackedSegment holder, int docId, ComparisonValue value, long location, boolean onlyAsCopy) {
    if (holder.previous == null) {
      return;
    }
    long previous = holder.previousOf(docId);
    TrackedSegment rival = partition.segments.at(previous);
    if (rival == null || !rival.isReadable()) {
      if (!onlyAsCopy) {
        holder.setPrevious(docId, location);
      }
    } else if (onlyAsCopy && rival != replaced && rival != loading) {
      offerAsPrevious(rival, Location.docId(previous), value, location, true);
    } else if (wins(value, rivals.comparisonAt(rival, previous), rival)
        || (rival == replaced && !rival.consuming)) {
      holder.setPrevious(docId, location);
    } else {
      offerAsPrevious(rival, Location.docId(previous), value, location, onlyAsCopy);
    }
  }

  @Override
  public void close() {
    rivals.close();
  }
}
