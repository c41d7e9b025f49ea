package org.apache.pinot.segment.local.upsert.kit.store;

import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Shows rows of a segment with their keys. It reads a batch outside the lock, and then takes it.
 */
public final class RowWalk {
  private final KeyStore store;
  private final Visitor visitor;
  private final KeyCursor key;

  /** Runs under the store's lock. */
  public interface Visitor {
    /** The cursor is on the key of this row of the batch. */
    void visit(KeyCursor key, RowBatch batch, int row);
  }

  private RowWalk(KeyStore store, Visitor visitor) {
    this.store = store;
    this.visitor = visitor;
    key = store.newCursor();
  }

  /** The rows of one key come in their order, and the keys in one that suits the index. */
  public static void over(
      KeyStore store, TrackedSegment segment, ImmutableRoaringBitmap docs, Visitor visitor) {
    RowWalk walk = new RowWalk(store, visitor);
    ShardGrouping grouping =
        new ShardGrouping(
            store::groupBits, docs.getCardinality(), batch -> store.run(() -> walk.visit(batch)));
    try (SegmentRows rows = store.rowsOf(segment)) {
      rows.forEachBatch(docs, grouping);
    }
    grouping.flush();
  }

  public static void overAll(KeyStore store, TrackedSegment segment, Visitor visitor) {
    over(store, segment, SegmentRows.allDocs(segment.segment()), visitor);
  }

  private void visit(RowBatch batch) {
    store.touch(batch);
    for (int row = 0; row < batch.count; row++) {
      key.seek(batch.keys[row]);
      visitor.visit(key, batch, row);
    }
  }
}
