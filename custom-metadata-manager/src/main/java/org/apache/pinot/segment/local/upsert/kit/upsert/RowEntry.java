package org.apache.pinot.segment.local.upsert.kit.upsert;

import org.apache.pinot.segment.local.upsert.kit.expiry.Watermark;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.Ranking;
import org.apache.pinot.segment.local.upsert.kit.store.RowWalk;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.visibility.ValidRows;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Enters the rows of a loading segment into their keys' chains. */
final class RowEntry {
  private final KeyStore store;
  private final Ranking ranking;
  private final SegmentCounts counts;
  private final ValidRows validRows;
  private final Watermark watermark;

  RowEntry(
      KeyStore store,
      Ranking ranking,
      SegmentCounts counts,
      ValidRows validRows,
      Watermark watermark) {
    this.store = store;
    this.ranking = ranking;
    this.counts = counts;
    this.validRows = validRows;
    this.watermark = watermark;
  }

  /** Returns the lowest value of a row that won without its forgotten rivals' being known. */
  double enter(TrackedSegment loading, ImmutableRoaringBitmap docs, @Nullable OldCopy old) {
    boolean isNew = loading.replaces() == null;
    if (isNew) {
      store.run(
          () -> {
            validRows.withholdNewKeysOf(loading);
            store.expectManyKeys();
          });
    }
    Pass pass = new Pass(loading, old, true);
    if (isNew && pass.onlyMovesNewKeys()) {
      RowWalk.load(store, loading, docs, pass);
    } else {
      RowWalk.over(store, loading, docs, pass);
    }
    store.run(() -> validRows.showWithheld(loading));
    return pass.lowestUnproven;
  }

  /**
   * Puts a commit's rows behind those of the consuming segment that they did not outrank, which are
   * about to go. Most commits take over every key, and need no such pass.
   */
  void enterBehind(
      TrackedSegment consumed,
      TrackedSegment loading,
      ImmutableRoaringBitmap docs,
      @Nullable OldCopy old) {
    if (store.test(() -> isInSomeChain(consumed, loading))) {
      RowWalk.over(store, loading, docs, new Pass(loading, old, false));
    }
  }

  private boolean isInSomeChain(TrackedSegment consumed, TrackedSegment loading) {
    for (TrackedSegment other :
        store.segments(each -> each.isProvisional() && each != loading && each != consumed)) {
      for (int docId = 0; docId < other.previous.docs(); docId++) {
        if (Location.isIn(other.previous.get(docId), consumed)) {
          return true;
        }
      }
    }
    return consumed.keyCount() > 0;
  }

  private final class Pass implements RowWalk.Visitor {
    private final TrackedSegment loading;
    private final @Nullable OldCopy old;
    private final boolean isFirst;

    /** Rows below it may have rivals that a TTL has taken out of the index. */
    private final double forgottenBelow = watermark.forgottenBelow();

    private final ComparisonValue recalled = new ComparisonValue();
    double lowestUnproven = Double.POSITIVE_INFINITY;

    Pass(TrackedSegment loading, @Nullable OldCopy old, boolean isFirst) {
      this.loading = loading;
      this.old = old;
      this.isFirst = isFirst;
    }

    boolean onlyMovesNewKeys() {
      return old == null && !counts.isOn && forgottenBelow == Double.NEGATIVE_INFINITY;
    }

    @Override
    public void visit(KeyCursor key, RowBatch batch, int row) {
      ComparisonValue value = batch.comparisons[row];
      OldCopy.Verdict verdict =
          old == null ? OldCopy.Verdict.UNKNOWN : old.verdictOn(batch.keys[row], value);
      TrackedSegment holder = key.holder();
      if (old != null && verdict == OldCopy.Verdict.WON && holder == null) {
        holder = recall(key, old.winner());
      }
      if (isFirst && holder != null && holder != loading) {
        counts.add(key, false);
      }
      long location = Location.of(loading, batch.docIds[row], batch.deleted[row]);
      boolean hasEntered = verdict != OldCopy.Verdict.LOST && enter(key, holder, value, location);
      if (hasEntered
          && verdict == OldCopy.Verdict.UNKNOWN
          && forgottenBelow > Double.NEGATIVE_INFINITY
          && watermark.timeOf(value) < forgottenBelow) {
        lowestUnproven = Math.min(lowestUnproven, watermark.timeOf(value));
      }
    }

    /** An expired key's row is still valid, and must hand over to its copy as any holder does. */
    private @Nullable TrackedSegment recall(KeyCursor key, long winner) {
      if (store.readComparison(winner, recalled)) {
        store.move(key, recalled, winner);
        counts.add(key, true);
      }
      return key.holder();
    }

    private boolean enter(
        KeyCursor key, @Nullable TrackedSegment holder, ComparisonValue value, long location) {
      if (holder == null) {
        store.move(key, value, location);
        counts.add(key, true);
      } else if ((holder == loading.replaces() && holder.isSealed())
          || ranking.outranks(value, location, key.comparisonAgainst(value), key.location())) {
        // A copy takes over even with a lower value, or the key would go with the original.
        ranking.takeKey(key, value, loading, location);
      } else if (holder.isProvisional()) {
        ranking.enterBehindHolder(
            key, value, loading, location, isFirst ? loading.replaces() : null);
      } else {
        return false;
      }
      return true;
    }
  }
}
