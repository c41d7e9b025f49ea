package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.Optional;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.config.table.HashFunction;
import org.roaringbitmap.buffer.BufferBitSetUtil;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Finds each key's winning row in a sealed segment from dictionary ids alone, reading no value. */
public final class FinalRows {
  // Bounds the heap that one load takes for a moment, at 8 bytes an entry.
  private static final int MAX_KEYS = 1 << 22;

  private FinalRows() {}

  /**
   * Of each key's rows the highest, and of those the last. Empty unless the key and the comparison
   * value are one column each, whose ids tell them apart and order them.
   */
  public static Optional<MutableRoaringBitmap> byDictionary(
      IndexSegment segment, IndexedColumns columns) {
    // The UUID function joins different spellings.
    if (!(segment instanceof ImmutableSegment)
        || columns.key().size() != 1
        || columns.comparison().size() != 1
        || columns.hashFunction() == HashFunction.UUID) {
      return Optional.empty();
    }
    try (ColumnBatch keys = new ColumnBatch(segment, columns.key().get(0), false);
        ColumnBatch order = new ColumnBatch(segment, columns.comparison().get(0), false)) {
      int docs = segment.getSegmentMetadata().getTotalDocs();
      if (!keys.hasIdsOfPlainValues()
          || !order.hasIdsOfPlainValues()
          || columns.comparisons().isBlob()) {
        return Optional.empty();
      }
      int distinct = Objects.requireNonNull(keys.dictionary()).length();
      if (distinct == docs) {
        return Optional.of(SegmentRows.allDocs(segment));
      }
      return distinct > MAX_KEYS
          ? Optional.empty()
          : Optional.of(winners(keys, order, distinct, docs));
    }
  }

  private static MutableRoaringBitmap winners(
      ColumnBatch keys, ColumnBatch order, int distinct, int docs) {
    long[] best = new long[distinct];
    Arrays.fill(best, -1);
    int[] docIds = new int[RowBatch.SIZE];
    for (int start = 0; start < docs; start += RowBatch.SIZE) {
      int count = Math.min(RowBatch.SIZE, docs - start);
      for (int row = 0; row < count; row++) {
        docIds[row] = start + row;
      }
      int[] keyIds = keys.readDictIds(docIds, count);
      int[] ranks = order.readDictIds(docIds, count);
      for (int row = 0; row < count; row++) {
        best[keyIds[row]] =
            Math.max(best[keyIds[row]], (long) ranks[row] << Integer.SIZE | docIds[row]);
      }
    }
    BitSet winners = new BitSet(docs);
    for (long winner : best) {
      if (winner >= 0) {
        winners.set((int) winner);
      }
    }
    return BufferBitSetUtil.bitmapOf(winners);
  }
}
