package org.apache.pinot.segment.local.upsert.kit.store;

import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Shows rows of a segment with their keys. It reads a batch outside the lock, and then takes it.
 */
public final class RowWalk {
  private final KeyStore store;
  private final Visitor visitor;
  private final KeyCursor key;

  /** The segment that takes keys without a holder unasked, if any does. */
  private final @Nullable TrackedSegment taker;

  /** Runs under the store's lock. */
  public interface Visitor {
    /** The cursor is on the key of this row of the batch. */
    void visit(KeyCursor key, RowBatch batch, int row);
  }

  private RowWalk(KeyStore store, @Nullable TrackedSegment taker, Visitor visitor) {
    this.taker = taker;
    this.store = store;
    this.visitor = visitor;
    key = store.newCursor();
  }

  /** The rows of one key come in their order, and the keys in one that suits the index. */
  public static void over(
      KeyStore store, TrackedSegment segment, ImmutableRoaringBitmap docs, Visitor visitor) {
    new RowWalk(store, null, visitor).walk(segment, docs);
  }

  /**
   * As {@link #over}, for a visitor that does nothing with a key without a holder but move it to
   * the row. Most such keys move without being shown, which is quicker.
   */
  public static void load(
      KeyStore store, TrackedSegment loading, ImmutableRoaringBitmap docs, Visitor visitor) {
    new RowWalk(store, loading, visitor).walk(loading, docs);
  }

  public static void overAll(KeyStore store, TrackedSegment segment, Visitor visitor) {
    over(store, segment, SegmentRows.allDocs(segment.segment()), visitor);
  }

  private void walk(TrackedSegment segment, ImmutableRoaringBitmap docs) {
    ShardGrouping grouping =
        new ShardGrouping(
            store::groupBits,
            docs.getCardinality(),
            store.turnOfWalks,
            batch -> store.run(() -> visit(batch)));
    try (SegmentRows rows = store.rowsOf(segment)) {
      rows.forEachBatch(docs, grouping);
    }
    grouping.flush();
  }

  private void visit(RowBatch batch) {
    store.touch(batch);
    for (int row = 0; row < batch.count; row++) {
      if (taker == null || !store.addIfNew(batch, row, taker)) {
        key.seek(batch.keys[row]);
        visitor.visit(key, batch, row);
      }
    }
  }
}
