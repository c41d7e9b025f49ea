package org.apache.pinot.segment.local.upsert.kit.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;

/** A workload's sealed segments, built once and kept for later runs. */
final class Fixture {
  static final int KEYS = Integer.getInteger("keys", 5_000_000);
  static final int SEGMENTS = 10;
  static final int SEGMENT_ROWS = KEYS / SEGMENTS;
  static final long START_TIME = 1_700_000_000_000L;
  static final Path DATA = Path.of(System.getProperty("data", "benchmarks/target/data"));

  private Fixture() {}

  static Path directoryOf(Workload workload) {
    return DATA.resolve((workload == Workload.HASHED ? Workload.UUID_TEXT : workload) + "-" + KEYS);
  }

  static int distinctKeys(Workload workload) {
    BitSet keys = new BitSet();
    IntStream.range(0, KEYS).forEach(row -> keys.set((int) workload.keyOfRow(row)));
    return keys.cardinality();
  }

  /** Builds the segments that are missing, and returns all their names. */
  static List<String> segmentsOf(Workload workload) {
    return segmentsOf(
        workload,
        new SegmentFactory(
            workload.config(Manager.STOCK), workload.schema(), directoryOf(workload)),
        SEGMENTS,
        SEGMENT_ROWS);
  }

  static List<String> segmentsOf(
      Workload workload, SegmentFactory factory, int count, int rowsEach) {
    List<String> names = new ArrayList<>();
    for (int sequence = 0; sequence < count; sequence++) {
      String name = factory.consumingName(sequence, START_TIME);
      names.add(name);
      if (!Files.exists(factory.directory().resolve(name))) {
        List<Map<String, Object>> rows =
            LongStream.range((long) sequence * rowsEach, (sequence + 1L) * rowsEach)
                .mapToObj(row -> workload.wholeRow(workload.keyOfRow(row), START_TIME + row))
                .toList();
        factory.install(name, factory.build(name, rows, START_TIME));
      }
    }
    return names;
  }
}
