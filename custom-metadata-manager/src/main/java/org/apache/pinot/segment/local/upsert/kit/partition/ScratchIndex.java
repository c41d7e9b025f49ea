package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.function.IntConsumer;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.index.Liveness;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.segment.UpsertColumns;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.config.table.HashFunction;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** A key index of a job's own, for looking at one segment's rows by key. Needs no lock. */
final class ScratchIndex implements AutoCloseable {
  private static final long PRESENT = 1L << Integer.SIZE;

  private final PagePool pool;
  private final KeyIndex index;
  private final Comparisons comparisons;
  private final ComparisonValue best = new ComparisonValue();

  ScratchIndex(TableRules rules) {
    pool = new PagePool(rules.budget);
    comparisons = rules.columns.comparisons();
    index = new KeyIndex(pool, comparisons.isBlob(), false, Liveness.ALL);
  }

  /** Of each key's rows in a segment, the one that wins: the highest, and of those the last. */
  static MutableRoaringBitmap finalRows(Partition partition, IndexSegment segment) {
    MutableRoaringBitmap docs = SegmentRows.allDocs(segment);
    if (!hasDistinctKeys(partition.rules.columns, segment)) {
      try (ScratchIndex scratch = new ScratchIndex(partition.rules);
          SegmentRows rows = partition.rowsOf(segment)) {
        rows.forEachBatch(docs.clone(), batch -> scratch.keepHighest(batch, docs::remove));
      }
    }
    return docs;
  }

  private static boolean hasDistinctKeys(UpsertColumns columns, IndexSegment segment) {
    // The UUID function joins different spellings.
    if (columns.hashFunction() == HashFunction.UUID || segment instanceof MutableSegment) {
      return false;
    }
    int docs = segment.getSegmentMetadata().getTotalDocs();
    return columns.key().stream()
        .map(column -> segment.getDataSource(column).getDictionary())
        .anyMatch(dictionary -> dictionary != null && dictionary.length() == docs);
  }

  /** Remembers each key's highest row so far, and reports the docs that lose. */
  void keepHighest(RowBatch batch, IntConsumer losers) {
    index.touch(batch.keys, batch.count);
    for (int row = 0; row < batch.count; row++) {
      long known = index.seek(batch.keys[row]);
      if (known >= PRESENT) {
        index.readComparison(best);
        if (comparisons.compareRows(batch.comparisons[row], best) < 0) {
          losers.accept(batch.docIds[row]);
          continue;
        }
        losers.accept((int) known);
      }
      index.put(batch.keys[row], batch.comparisons[row], PRESENT | batch.docIds[row]);
    }
  }

  void forgetKeys(RowBatch batch) {
    for (int row = 0; row < batch.count; row++) {
      if (index.seek(batch.keys[row]) != Location.NONE) {
        index.setLocation(Location.REMOVED);
      }
    }
  }

  /** Whether a remembered row of this key is at least as high. */
  boolean covers(EncodedKey key, ComparisonValue value) {
    if (index.seek(key) < PRESENT) {
      return false;
    }
    index.readComparison(best);
    return comparisons.compareRows(value, best) <= 0;
  }

  @Override
  public void close() {
    pool.close();
  }
}
