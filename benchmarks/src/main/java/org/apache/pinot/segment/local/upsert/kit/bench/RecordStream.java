package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.index.mutable.ThreadSafeMutableRoaringBitmap;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.PrimaryKey;

/** Feeds the manager events without rows, and keeps the longest that met no garbage collection. */
final class RecordStream {
  private final BenchTable table;
  private final Workload workload;
  private final int segmentRows;
  private final PartitionUpsertMetadataManager manager;
  private final List<MutableSegment> segments = new ArrayList<>();
  private final GenericRow row = new GenericRow();
  private int docId;
  private long longestNanos;

  RecordStream(BenchTable table, Workload workload, int segmentRows) {
    this.table = table;
    this.workload = workload;
    this.segmentRows = segmentRows;
    manager = table.manager();
    row.putValues(workload.update(0, 0));
  }

  /** Adds a key's newest row, and returns how long the manager took. */
  long add(long key) {
    return add(key, table.nextTime(), true);
  }

  /**
   * Checks by a late event that the index holds the key, and by a new one that it finds its row.
   * The segments hold the keys in their order.
   */
  void verify(long key, List<? extends IndexSegment> loaded) {
    add(key, 0, false);
    IndexSegment segment = loaded.get((int) (key / LargeFixture.SEGMENT_ROWS));
    ThreadSafeMutableRoaringBitmap valid = requireNonNull(segment.getValidDocIds());
    int row = (int) (key % LargeFixture.SEGMENT_ROWS);
    checkState(valid.contains(row), "Key %s has no valid row", key);
    add(key);
    checkState(!valid.contains(row), "Key %s has two valid rows", key);
  }

  private long add(long key, long time, boolean expected) {
    if (docId == 0) {
      segments.add(table.nextConsuming(1).getSegment());
    }
    RecordInfo record = new RecordInfo(new PrimaryKey(workload.key(key)), docId, time, false);
    docId = (docId + 1) % segmentRows;
    long collections = Meters.collections();
    long start = System.nanoTime();
    manager.updateRecord(row, record);
    boolean applied = manager.addRecord(segments.get(segments.size() - 1), record);
    long nanos = System.nanoTime() - start;
    checkState(applied == expected, "Key %s has a wrong comparison value", key);
    if (nanos > longestNanos && Meters.collections() == collections) {
      longestNanos = nanos;
    }
    return nanos;
  }

  /** The mean time of updates of random keys. */
  double nanosPerUpdate(long keys, int updates) {
    return nanosPerUpdate(keys, updates, false);
  }

  double nanosPerUpdate(long keys, int updates, boolean skewed) {
    return new SplittableRandom(table.nextTime())
        .doubles(updates)
        .mapToLong(position -> Workload.pick(keys, position, skewed))
        .map(this::add)
        .average()
        .orElseThrow();
  }

  /** The longest call since this was last asked. */
  double takeLongestMillis() {
    double millis = longestNanos / 1e6;
    longestNanos = 0;
    return millis;
  }
}
