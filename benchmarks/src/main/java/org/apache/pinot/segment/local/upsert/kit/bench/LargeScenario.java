package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.spi.ImmutableSegment;

/** Loads a large table from real segments, and then updates and checks a sample of its keys. */
final class LargeScenario {
  private static final int SAMPLE = Fixture.KEYS / 50;
  private static final Set<Integer> REPORTED_SEGMENTS = Set.of(1, 20, 200);

  private final Workload workload;
  private final LargeFixture fixture;
  private final int segmentCount;
  private final long keys;

  /** The table has this many times the keys of the usual fixture. */
  LargeScenario(Workload workload, int multiple) {
    this.workload = workload;
    fixture = new LargeFixture(workload);
    segmentCount = multiple;
    keys = (long) multiple * LargeFixture.SEGMENT_ROWS;
  }

  void build() {
    IntStream.range(0, segmentCount).forEach(fixture::build);
  }

  List<ImmutableSegment> open() {
    return IntStream.range(0, segmentCount).mapToObj(fixture::open).toList();
  }

  void run(Manager manager) throws IOException {
    // On another table first, so that compiled code does not count as the index's memory.
    try (BenchTable table = new BenchTable(workload, manager)) {
      table.manager().addSegment(fixture.open(0));
    }
    try (BenchTable table = new BenchTable(workload, manager)) {
      List<ImmutableSegment> segments = open();
      load(table, segments);
      RecordStream stream = new RecordStream(table, workload, Integer.MAX_VALUE);
      new SplittableRandom(1)
          .longs(0, keys)
          .distinct()
          .limit(SAMPLE)
          .forEach(key -> stream.verify(key, segments));
      measureUpdates(stream, "key column cached", 4 * SAMPLE);
      String limitFile = System.getProperty("memoryLimitFile");
      if (limitFile != null) {
        long keyColumn = segments.stream().mapToLong(ImmutableSegment::getSegmentSizeBytes).sum();
        Meters.underCap(
            Path.of(limitFile),
            Meters.residentBytes() + keyColumn / 2,
            () -> measureUpdates(stream, "room to cache half", SAMPLE / 50));
      }
      checkState(table.keyCount() == keys);
    }
  }

  private void load(BenchTable table, List<ImmutableSegment> segments) {
    PartitionUpsertMetadataManager partition = table.manager();
    long heap = Meters.liveHeapBytes();
    long resident = Meters.residentBytes();
    double nanos = 0;
    for (int loaded = 1; loaded <= segments.size(); loaded++) {
      ImmutableSegment segment = segments.get(loaded - 1);
      nanos += Meters.nanosOf(() -> partition.addSegment(segment));
      if (REPORTED_SEGMENTS.contains(loaded) || loaded == segments.size()) {
        long count = table.keyCount();
        String at = " at %,d keys".formatted(count);
        Meters.report("Load, ns a key" + at, nanos / (double) count);
        Meters.report(
            "Resident bytes a key, loading" + at,
            (double) (Meters.residentBytes() - resident) / (double) count);
        awaitTrimming();
        Meters.report(
            "Resident bytes a key" + at,
            (double) (Meters.residentBytes() - resident) / (double) count);
        Meters.report(
            "Heap bytes a key" + at, (double) (Meters.liveHeapBytes() - heap) / (double) count);
      }
    }
  }

  /** The index gives memory back in the background, once no segment has loaded for some seconds. */
  static void awaitTrimming() {
    Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(4));
    while (Thread.getAllStackTraces().keySet().stream()
        .anyMatch(
            thread ->
                thread.getName().equals("upsert-kit-upkeep")
                    && thread.getState() == Thread.State.RUNNABLE)) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));
    }
  }

  private void measureUpdates(RecordStream stream, String where, int updates) {
    Meters.report("Update, " + where + ", ns", stream.nanosPerUpdate(keys, updates, false));
    Meters.report("Update, " + where + ", skewed, ns", stream.nanosPerUpdate(keys, updates, true));
  }
}
