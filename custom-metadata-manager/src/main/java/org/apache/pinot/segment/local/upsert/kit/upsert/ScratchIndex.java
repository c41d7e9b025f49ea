package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Optional;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.index.ExactKeyIndex;
import org.apache.pinot.segment.local.upsert.kit.index.IndexEntry;
import org.apache.pinot.segment.local.upsert.kit.index.IndexOwner;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.local.upsert.kit.segment.FinalRows;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.config.table.HashFunction;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** A key index of a job's own, for looking at one segment's rows by key. Needs no lock. */
final class ScratchIndex implements AutoCloseable {
  static final int ABSENT = -1;

  private static final long PRESENT = 1L << Integer.SIZE;

  private final PagePool pool;
  private final KeyIndex index;
  private final IndexEntry entry;
  private final Comparisons comparisons;
  private final ComparisonValue best = new ComparisonValue();

  ScratchIndex(UpsertTable table) {
    pool = new PagePool(table.budget);
    comparisons = table.columns.comparisons();
    index = new ExactKeyIndex(pool, comparisons.form(), false, IndexOwner.KEEPS_ALL);
    entry = index.newEntry();
  }

  /** Of each key's rows in a segment, the one that wins: the highest, and of those the last. */
  static MutableRoaringBitmap finalRows(UpsertTable table, KeyStore store, TrackedSegment tracked) {
    // A minion task need not leave a page before the rows that it ties with.
    boolean isInOrder =
        tracked.sequence != TrackedSegment.UPLOADED || store.test(tracked.pages::isEmpty);
    IntBinaryOperator ages =
        (one, other) ->
            isInOrder ? 0 : store.call(() -> tracked.pages.compareAge(one, tracked.pages, other));
    Optional<MutableRoaringBitmap> quick =
        isInOrder ? FinalRows.byDictionary(tracked.segment(), table.columns) : Optional.empty();
    if (quick.isPresent()) {
      return quick.get();
    }
    MutableRoaringBitmap docs = SegmentRows.allDocs(tracked.segment());
    if (!hasDistinctKeys(table.columns, tracked.segment())) {
      try (ScratchIndex scratch = new ScratchIndex(table);
          SegmentRows rows = store.rowsOf(tracked)) {
        rows.forEachBatch(docs.clone(), batch -> scratch.keepHighest(batch, ages, docs::remove));
      }
    }
    return docs;
  }

  private static boolean hasDistinctKeys(IndexedColumns columns, IndexSegment segment) {
    // The UUID function joins different spellings.
    if (columns.hashFunction() == HashFunction.UUID || segment instanceof MutableSegment) {
      return false;
    }
    int docs = segment.getSegmentMetadata().getTotalDocs();
    return columns.key().stream()
        .map(column -> segment.getDataSource(column).getDictionary())
        .anyMatch(dictionary -> dictionary != null && dictionary.length() == docs);
  }

  /**
   * Remembers each key's highest row so far, or else the younger, and reports the docs that lose.
   */
  void keepHighest(RowBatch batch, IntBinaryOperator ages, IntConsumer losers) {
    index.touch(batch.keys, batch.count);
    for (int row = 0; row < batch.count; row++) {
      int known = seek(batch.keys[row]);
      int order = known == ABSENT ? 1 : compare(batch.comparisons[row]);
      if (known == ABSENT) {
        put(batch, row);
      } else if ((order != 0 ? order : ages.applyAsInt(batch.docIds[row], known)) < 0) {
        losers.accept(batch.docIds[row]);
      } else {
        losers.accept(known);
        put(batch, row);
      }
    }
  }

  /** Turns to a key, and gives the doc id of its row. */
  int seek(EncodedKey key) {
    long known = entry.seek(key);
    return known == Location.NONE ? ABSENT : (int) known;
  }

  /** Orders a value against that of the key's row. */
  int compare(ComparisonValue value) {
    entry.readComparison(best);
    return comparisons.compareRows(value, best);
  }

  /** Makes this the key's row. */
  void put(RowBatch batch, int row) {
    entry.put(batch.comparisons[row], PRESENT | batch.docIds[row]);
  }

  @Override
  public void close() {
    pool.close();
  }
}
