package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.spi.IndexSegment;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Takes a segment out of the index. It must stay alive until that is done. */
final class SegmentRemoval {
  private final Partition partition;
  private final KeyIndex index;
  private final TrackedSegment leaving;

  SegmentRemoval(Partition partition, TrackedSegment leaving) {
    this.partition = partition;
    this.leaving = leaving;
    index = partition.index;
  }

  /** Reads the segment's rows only for a revert and for consistent deletes. */
  void run(boolean keepKeys) {
    try {
      if (leaving.previous != null) {
        revertKeys();
        partition.runStep(this::passOnPreviousLocations);
      }
      if (partition.rules.countsSegments) {
        uncountSegment();
      }
    } finally {
      partition.runUnlessStopped(() -> partition.retire(leaving, keepKeys));
    }
  }

  /** Points the keys that are still here back to the rows they had before. */
  private void revertKeys() {
    IndexSegment segment = leaving.segment();
    if (leaving.keys == 0) {
      return;
    }
    MutableRoaringBitmap docs =
        Objects.requireNonNull(segment.getValidDocIds()).getMutableRoaringBitmap();
    docs.and(SegmentRows.allDocs(segment));
    try (SegmentRows rows = partition.rowsOf(segment);
        RivalRows earlierRows = new RivalRows(partition)) {
      forEachKey(rows, docs, key -> revert(key, earlierRows));
    }
  }

  private void revert(EncodedKey key, RivalRows earlierRows) {
    long from = index.seek(key);
    if (partition.segments.at(from) != leaving) {
      return;
    }
    long to = leaving.previousOf(Location.docId(from));
    TrackedSegment earlier = partition.segments.at(to);
    if (earlier != null && earlier.isReadable()) {
      index.put(key, earlierRows.comparisonAt(earlier, to), to);
      partition.segments.countMove(leaving, earlier);
      partition.moveValidity(leaving, from, earlier, to);
    }
  }

  /** A later consuming segment that would revert to this one must revert past it. */
  private void passOnPreviousLocations() {
    for (TrackedSegment later : partition.segments.readable(other -> other.previous != null)) {
      int docs = (int) (Objects.requireNonNull(later.previous).bytes() / Long.BYTES);
      for (int docId = 0; later != leaving && docId < docs; docId++) {
        long previous = later.previousOf(docId);
        if (Location.segmentNumber(previous) == leaving.number) {
          later.setPrevious(docId, leaving.previousOf(Location.docId(previous)));
        }
      }
    }
  }

  private void uncountSegment() {
    IndexSegment segment = leaving.segment();
    try (SegmentRows rows = partition.rowsOf(segment)) {
      forEachKey(
          rows,
          ScratchIndex.finalRows(partition, segment),
          key -> {
            if (partition.segments.isLive(index.seek(key))) {
              index.setCounter(index.counter() - 1);
            }
          });
    }
  }

  private void forEachKey(
      SegmentRows rows, ImmutableRoaringBitmap docs, Consumer<EncodedKey> action) {
    rows.forEachBatch(
        docs,
        batch ->
            partition.runStep(
                () -> {
                  index.touch(batch.keys, batch.count);
                  Arrays.stream(batch.keys, 0, batch.count).forEach(action);
                }));
  }
}
