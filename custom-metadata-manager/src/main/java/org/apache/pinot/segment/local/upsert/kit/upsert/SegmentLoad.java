package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Arrays;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.partition.ShardGrouping;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Enters the rows of one sealed segment into the index, a batch at a time. */
final class SegmentLoad implements AutoCloseable {
  private final Core core;
  private final KeyStore store;
  private final TrackedSegment loading;
  private final @Nullable TrackedSegment replaced;
  private final double forgottenBelow;
  private final boolean ranksByMemory;

  /** Whether a row of a new key needs nothing but its move. */
  private final boolean isPlain;

  private final KeyCursor key;
  private final ComparisonValue recalled = new ComparisonValue();
  private final long[] verdicts = new long[RowBatch.SIZE];
  private @Nullable ScratchIndex oldCopy;
  private double lowestUnproven = Double.POSITIVE_INFINITY;

  /** Rows below {@code forgottenBelow} may have rivals that a TTL has taken out of the index. */
  SegmentLoad(Core core, TrackedSegment loading, double forgottenBelow) {
    this.core = core;
    this.loading = loading;
    this.forgottenBelow = forgottenBelow;
    store = core.store;
    replaced = loading.replaces();
    ranksByMemory =
        replaced != null && !core.table.merges() && core.table.columns.comparison().size() > 1;
    isPlain = !core.table.hasTtl() && !core.table.countsSegments;
    key = store.call(store::newCursor);
    Arrays.fill(verdicts, ScratchIndex.UNKNOWN);
  }

  /**
   * Notes which rows won and lost in the copy that is replaced, so that none wins now only because
   * its rival has expired. It goes by key, since commits, compaction and refreshes change doc ids.
   */
  void learnFrom(TrackedSegment old) {
    MutableRoaringBitmap won =
        store.call(
            () -> {
              MutableRoaringBitmap docs = Bitmaps.validDocsOf(old.segment());
              core.forEachHeldBack(
                  location -> {
                    if (Location.isIn(location, old)) {
                      docs.add(Location.docId(location));
                    }
                  });
              return docs;
            });
    MutableRoaringBitmap lost = SegmentRows.allDocs(old.segment());
    won.and(lost);
    lost.andNot(won);
    ScratchIndex known = new ScratchIndex(core.table);
    oldCopy = known;
    try (SegmentRows rows = core.rowsOf(old)) {
      rows.forEachBatch(lost, batch -> known.keepHighest(batch, docId -> {}));
      rows.forEachBatch(won, batch -> known.keepWinners(batch, forgottenBelow));
    }
  }

  void run(ImmutableRoaringBitmap docs) {
    if (replaced == null) {
      store.run(
          () -> {
            core.bitmaps.withholdNewKeysOf(loading);
            store.expectManyKeys();
          });
    }
    enter(docs, true);
    // Most commits take over every key, and need not look behind the consuming segment's rows.
    if (replaced != null && replaced.isConsuming() && store.call(() -> isInSomeChain(replaced))) {
      enter(docs, false);
    }
    boolean more = replaced == null;
    while (more) {
      more = store.call(() -> core.bitmaps.showSomeWithheld(loading));
    }
  }

  /** The lowest value of a row that won without its forgotten rivals' being known. */
  double lowestUnproven() {
    return lowestUnproven;
  }

  private boolean isInSomeChain(TrackedSegment old) {
    for (TrackedSegment other : store.segments(each -> each.isProvisional() && each != loading)) {
      for (int docId = 0; other != old && docId < other.previous.docs(); docId++) {
        if (Location.isIn(other.previous.get(docId), old)) {
          return true;
        }
      }
    }
    return old.keyCount() > 0;
  }

  private void enter(ImmutableRoaringBitmap docs, boolean firstPass) {
    ShardGrouping grouping =
        new ShardGrouping(
            form -> core.table.columns.comparisons().isBlob() ? 0 : store.groupBits(form),
            docs.getCardinality(),
            batch -> {
              for (int row = 0; oldCopy != null && replaced != null && row < batch.count; row++) {
                verdicts[row] =
                    oldCopy.verdictOn(batch.keys[row], batch.comparisons[row], replaced);
              }
              store.run(() -> enter(batch, firstPass));
            });
    try (SegmentRows rows = core.rowsOf(loading)) {
      rows.forEachBatch(docs, grouping);
    }
    grouping.flush();
  }

  private void enter(RowBatch batch, boolean firstPass) {
    store.touch(batch);
    for (int row = 0; row < batch.count; row++) {
      boolean isNew = !key.seek(batch.keys[row]);
      long location = Location.of(loading, batch.docIds[row], batch.deleted[row]);
      ComparisonValue value = batch.comparisons[row];
      if (isNew && isPlain) {
        store.move(key, value, location);
      } else {
        enter(ranksByMemory ? rankOf(value) : value, location, verdicts[row], firstPass);
      }
    }
  }

  /**
   * A FULL row holds one of several comparison values, and its key remembers the others. The copy
   * of a holder must rank as the holder does, or it would lose to its own key's memory.
   */
  private ComparisonValue rankOf(ComparisonValue value) {
    TrackedSegment holder = key.holder();
    if (holder != null
        && (holder == replaced || holder == loading)
        && store.readComparison(key.location(), recalled)
        && core.table.columns.comparisons().compareRows(value, recalled) == 0) {
      recalled.copy(Objects.requireNonNull(key.comparison()));
      return recalled;
    }
    return value;
  }

  private void enter(ComparisonValue value, long location, long verdict, boolean firstPass) {
    TrackedSegment holder = key.holder();
    if (holder == null && verdict > 0 && store.readComparison(verdict, recalled)) {
      // An expired key's row is still valid, and must hand over to its copy as any holder does.
      store.move(key, recalled, verdict);
      core.countSegment(key, true);
      holder = replaced;
    }
    if (firstPass && holder != null && holder != loading) {
      core.countSegment(key, false);
    }
    if (verdict == ScratchIndex.LOST) {
      return;
    }
    if (holder == null
        || core.ranking.outranks(value, location, key.comparisonAgainst(value), key.location())) {
      core.ranking.takeKey(key, value, loading, location);
      if (holder == null) {
        core.countSegment(key, true);
      }
    } else if (holder.isProvisional()) {
      core.ranking.enterBehindHolder(key, value, loading, location, firstPass ? replaced : null);
    } else {
      return;
    }
    if (verdict == ScratchIndex.UNKNOWN && forgottenBelow > Double.NEGATIVE_INFINITY) {
      double age = core.table.columns.comparisons().toDouble(value);
      lowestUnproven = age < forgottenBelow ? Math.min(lowestUnproven, age) : lowestUnproven;
    }
  }

  @Override
  public void close() {
    if (oldCopy != null) {
      oldCopy.close();
    }
  }
}
