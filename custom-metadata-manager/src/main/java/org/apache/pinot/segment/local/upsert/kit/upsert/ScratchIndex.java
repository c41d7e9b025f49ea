package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Optional;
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
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.config.table.HashFunction;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** A key index of a job's own, for looking at one segment's rows by key. Needs no lock. */
final class ScratchIndex implements AutoCloseable {
  /** From {@link #verdictOn}: a remembered row that lost is at least as high. */
  static final int LOST = -1;

  /** From {@link #verdictOn}: the key is new, or the row is higher than those that lost. */
  static final int UNKNOWN = -2;

  private static final long PRESENT = 1L << Integer.SIZE;
  private static final long WON = PRESENT << 1;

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
  static MutableRoaringBitmap finalRows(Core core, TrackedSegment tracked) {
    Optional<MutableRoaringBitmap> quick =
        FinalRows.byDictionary(tracked.segment(), core.table.columns);
    if (quick.isPresent()) {
      return quick.get();
    }
    MutableRoaringBitmap docs = SegmentRows.allDocs(tracked.segment());
    if (!hasDistinctKeys(core.table.columns, tracked.segment())) {
      try (ScratchIndex scratch = new ScratchIndex(core.table);
          SegmentRows rows = core.rowsOf(tracked)) {
        rows.forEachBatch(docs.clone(), batch -> scratch.keepHighest(batch, docs::remove));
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

  /** Remembers each key's highest row so far, and reports the docs that lose. */
  void keepHighest(RowBatch batch, IntConsumer losers) {
    index.touch(batch.keys, batch.count);
    for (int row = 0; row < batch.count; row++) {
      long known = entry.seek(batch.keys[row]);
      if (known != Location.NONE) {
        entry.readComparison(best);
        if (comparisons.compareRows(batch.comparisons[row], best) < 0) {
          losers.accept(batch.docIds[row]);
          continue;
        }
        losers.accept((int) known);
      }
      entry.put(batch.comparisons[row], PRESENT | batch.docIds[row]);
    }
  }

  /** Remembers the rows that won, if their keys also have losers or they are below this value. */
  void keepWinners(RowBatch batch, double below) {
    for (int row = 0; row < batch.count; row++) {
      if (entry.seek(batch.keys[row]) != Location.NONE
          || comparisons.toDouble(batch.comparisons[row]) < below) {
        entry.put(batch.comparisons[row], WON | winnerOf(batch, row));
      }
    }
  }

  private static long winnerOf(RowBatch batch, int row) {
    return (long) batch.docIds[row] << 1 | (batch.deleted[row] ? 1 : 0);
  }

  /** The location of the key's remembered winner, in this segment, or else LOST or UNKNOWN. */
  long verdictOn(EncodedKey key, ComparisonValue value, TrackedSegment segment) {
    long known = entry.seek(key);
    if (known >= WON) {
      return Location.of(segment, (int) known >>> 1, (known & 1) != 0);
    } else if (known == Location.NONE) {
      return UNKNOWN;
    }
    entry.readComparison(best);
    return comparisons.compareRows(value, best) <= 0 ? LOST : UNKNOWN;
  }

  @Override
  public void close() {
    pool.close();
  }
}
