package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.V1Constants;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.utils.Enablement;

/** Churn, and spilling, for which keys arrive as events without rows. */
final class ScaleScenarios {
  private static final int SEGMENT_ROWS = Fixture.KEYS;
  private static final int SAMPLE = Fixture.KEYS / 50;
  private static final int CHURN_KEYS = Fixture.KEYS / 5;
  private static final int CHURN_SEGMENTS = 10;
  private static final double MEGABYTE = 1 << 20;

  private final Workload workload;
  private final Manager manager;

  /** Warms up on another table, so that compiled code does not count as the index's memory. */
  ScaleScenarios(Workload workload, Manager manager) {
    this.workload = workload;
    this.manager = manager;
    try (BenchTable table = new BenchTable(workload, manager)) {
      RecordStream stream = new RecordStream(table, workload, SEGMENT_ROWS / 5);
      LongStream.range(0, SEGMENT_ROWS / 2).forEach(stream::add);
    }
  }

  /** Ten times the live keys pass through; old ones go by TTL sweeps or with their segments. */
  void churn(boolean byTtl) {
    Consumer<UpsertConfig> ttl =
        upsert -> {
          upsert.setSnapshot(Enablement.ENABLE);
          upsert.setMetadataTTL(byTtl ? CHURN_KEYS : 0);
        };
    // An earlier run's watermark would expire every key at once.
    FileUtils.deleteQuietly(
        Fixture.directoryOf(workload)
            .resolve(V1Constants.TTL_WATERMARK_TABLE_PARTITION + 0)
            .toFile());
    try (BenchTable table = new BenchTable(workload, manager, ttl)) {
      long resident = Meters.residentBytes();
      Deque<ImmutableSegment> segments = new ArrayDeque<>();
      for (int turn = 1; turn <= 10; turn++) {
        passThrough(
            table,
            segments,
            LongStream.range((turn - 1L) * CHURN_KEYS, (long) turn * CHURN_KEYS),
            byTtl);
        if (turn <= 2 || turn % 5 == 0) {
          Meters.report(
              "Resident MB after turn " + turn, (Meters.residentBytes() - resident) / MEGABYTE);
        }
      }
      passThrough(
          table,
          segments,
          LongStream.range(0, 2L * CHURN_KEYS).map(i -> i % (CHURN_KEYS / 20)),
          byTtl);
      checkState(table.keyCount() == CHURN_KEYS / 20);
      // Memory of dropped segments is returned in the background.
      Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(2));
      Meters.report(
          "Resident MB with 5% of the keys left", (Meters.residentBytes() - resident) / MEGABYTE);
    }
  }

  private static void passThrough(
      BenchTable table, Deque<ImmutableSegment> segments, LongStream keys, boolean byTtl) {
    PrimitiveIterator.OfLong remaining = keys.iterator();
    while (remaining.hasNext()) {
      segments.add(
          table.addSealed(
              LongStream.generate(remaining::nextLong).limit(CHURN_KEYS / CHURN_SEGMENTS)));
      table.manager().removeExpiredPrimaryKeys();
      while (segments.size() > (byTtl ? CHURN_SEGMENTS + 2 : CHURN_SEGMENTS)) {
        ImmutableSegment oldest = segments.remove();
        oldest.offload();
        oldest.destroy();
        FileUtils.deleteQuietly(oldest.getSegmentMetadata().getIndexDir());
      }
    }
  }

  /** With -DmemoryLimitFile, that of the run's own cgroup, it also measures under a memory cap. */
  void spill() throws IOException {
    long keys = 4L * Fixture.KEYS;
    for (boolean spills : new boolean[] {false, true}) {
      String where = spills ? "spilled and cached" : "in memory";
      try (BenchTable table =
          new BenchTable(
              workload,
              manager,
              upsert ->
                  upsert.setMetadataManagerConfigs(
                      spills ? Map.of("index.maxMemory", "0") : Map.of()))) {
        RecordStream stream = new RecordStream(table, workload, SEGMENT_ROWS);
        Meters.report(
            "New key " + where + ", ns",
            LongStream.range(0, keys).map(stream::add).average().orElseThrow());
        Meters.report("Update " + where + ", ns", stream.nanosPerUpdate(keys, 10 * SAMPLE));
        Meters.report("Longest event " + where + ", ms", stream.takeLongestMillis());
        String limitFile = System.getProperty("memoryLimitFile");
        if (spills && limitFile != null) {
          Meters.underCap(
              Path.of(limitFile),
              Meters.residentBytes() + table.kitStats().spilledBytes() / 2,
              () ->
                  Meters.report(
                      "Update with half of the pages cached, ns",
                      stream.nanosPerUpdate(keys, SAMPLE / 50)));
        }
      }
    }
  }
}
