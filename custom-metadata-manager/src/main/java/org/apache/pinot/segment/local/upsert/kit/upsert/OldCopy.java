package org.apache.pinot.segment.local.upsert.kit.upsert;

import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Which rows won and lost in a segment that is being replaced, so that none wins in the new copy
 * only because its rival has expired. It goes by key, since commits, compaction and refreshes
 * change doc ids.
 */
final class OldCopy implements AutoCloseable {
  enum Verdict {
    /** The key had a valid row, which is the {@link OldCopy#winner}. */
    WON,
    /** A row that lost was at least as high. */
    LOST,
    /** The key is new, or the row is higher than those that lost. */
    UNKNOWN
  }

  private final TrackedSegment segment;
  private final ScratchIndex rows;
  private final Comparisons comparisons;
  private final MutableRoaringBitmap won;
  private final MutableRoaringBitmap tombstones = new MutableRoaringBitmap();
  private int docId;

  private OldCopy(UpsertTable table, TrackedSegment segment, MutableRoaringBitmap won) {
    this.segment = segment;
    this.won = won;
    rows = new ScratchIndex(table);
    comparisons = table.columns.comparisons();
  }

  /** Of the winners it notes only those that have rivals here, or that a TTL may have forgotten. */
  static OldCopy read(
      UpsertTable table,
      KeyStore store,
      TrackedSegment segment,
      MutableRoaringBitmap won,
      double forgottenBelow) {
    MutableRoaringBitmap lost = SegmentRows.allDocs(segment.segment());
    won.and(lost);
    lost.andNot(won);
    OldCopy old = new OldCopy(table, segment, won);
    try (SegmentRows reader = store.rowsOf(segment)) {
      reader.forEachBatch(
          lost, batch -> old.rows.keepHighest(batch, (one, other) -> 0, loser -> {}));
      reader.forEachBatch(won, batch -> old.keepWinners(batch, forgottenBelow));
      return old;
    } catch (RuntimeException | Error e) {
      old.close();
      throw e;
    }
  }

  private void keepWinners(RowBatch batch, double forgottenBelow) {
    for (int row = 0; row < batch.count; row++) {
      if (rows.seek(batch.keys[row]) != ScratchIndex.ABSENT
          || comparisons.toDouble(batch.comparisons[row]) < forgottenBelow) {
        rows.put(batch, row);
        if (batch.deleted[row]) {
          tombstones.add(batch.docIds[row]);
        }
      }
    }
  }

  Verdict verdictOn(EncodedKey key, ComparisonValue value) {
    docId = rows.seek(key);
    if (docId == ScratchIndex.ABSENT) {
      return Verdict.UNKNOWN;
    }
    return won.contains(docId)
        ? Verdict.WON
        : rows.compare(value) <= 0 ? Verdict.LOST : Verdict.UNKNOWN;
  }

  /** The location of the row that the last verdict was about. */
  long winner() {
    return Location.of(segment, docId, tombstones.contains(docId));
  }

  @Override
  public void close() {
    rows.close();
  }
}
