package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.apache.pinot.common.utils.RoaringBitmapUtils;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.V1Constants;
import org.apache.pinot.segment.spi.store.SegmentDirectoryPaths;
import org.apache.pinot.spi.utils.Enablement;

/** Loading, replacing and dropping the fixture's segments, in a JVM that has just started. */
final class SegmentScenarios {
  private static final int ROUNDS = 2;

  private final Workload workload;
  private final Manager manager;

  SegmentScenarios(Workload workload, Manager manager) {
    this.workload = workload;
    this.manager = manager;
  }

  void loadAndDrop() {
    try (BenchTable table = new BenchTable(workload, manager)) {
      List<ImmutableSegment> segments = table.openSegments();
      PartitionUpsertMetadataManager partition = table.manager();
      long heap = Meters.liveHeapBytes();
      reportLoad("Load, ns a key", table, () -> segments.forEach(partition::addSegment));
      Meters.report("Heap, bytes a key", (double) (Meters.liveHeapBytes() - heap) / Fixture.KEYS);
      Meters.report("Full collection, ms", Meters.nanosOf(System::gc) / 1e6);
      Meters.report(
          "Drop a segment, ms",
          Meters.nanosOf(() -> segments.subList(0, ROUNDS).forEach(partition::removeSegment))
              / ROUNDS
              / 1e6);
      checkState(table.keyCount() == Fixture.KEYS - (long) ROUNDS * Fixture.SEGMENT_ROWS);
    }
  }

  void loadSuperseded() {
    try (BenchTable table = new BenchTable(workload, manager)) {
      List<ImmutableSegment> segments = table.openSegments();
      reportLoad("Load, ns a row", table, () -> segments.forEach(table.manager()::addSegment));
    }
  }

  void preload() throws IOException {
    try (BenchTable table =
        new BenchTable(workload, manager, upsert -> upsert.setSnapshot(Enablement.ENABLE))) {
      List<ImmutableSegment> segments = table.openSegments();
      for (ImmutableSegment segment : segments) {
        File files =
            SegmentDirectoryPaths.findSegmentDirectory(segment.getSegmentMetadata().getIndexDir());
        Files.write(
            files.toPath().resolve(V1Constants.VALID_DOC_IDS_SNAPSHOT_FILE_NAME),
            RoaringBitmapUtils.serialize(SegmentRows.allDocs(segment)));
      }
      PartitionUpsertMetadataManager partition = table.manager();
      reportLoad("Preload, ns a key", table, () -> segments.forEach(partition::preloadSegment));
    }
  }

  /** After a load to warm up, during which the compiler takes the second core. */
  void loadOnTwoThreads() {
    nanosToLoad(1);
    double[] nanos = new double[2];
    for (int round = 0; round < nanos.length * ROUNDS; round++) {
      nanos[round % 2] += nanosToLoad(round % 2 + 1) / ROUNDS / Fixture.KEYS;
    }
    Meters.report("Load in a warm JVM, ns a key", nanos[0]);
    Meters.report("The same on two threads, ns a key", nanos[1]);
  }

  private double nanosToLoad(int threads) {
    try (BenchTable table = new BenchTable(workload, manager)) {
      List<List<ImmutableSegment>> shares =
          Lists.partition(table.openSegments(), Fixture.SEGMENTS / threads);
      PartitionUpsertMetadataManager partition = table.manager();
      System.gc();
      double nanos =
          Meters.nanosOf(
              () ->
                  shares.stream()
                      .map(share -> inBackground(() -> share.forEach(partition::addSegment)))
                      .toList()
                      .forEach(CompletableFuture::join));
      checkState(table.keyCount() == Fixture.KEYS);
      return nanos;
    }
  }

  /** A load of another table shares only the cores with the events, and shows what that costs. */
  void consumeBesideLoad(boolean ofItsOwnTable) {
    try (BenchTable table = new BenchTable(workload, manager);
        BenchTable other = new BenchTable(workload, manager)) {
      BenchTable loading = ofItsOwnTable ? table : other;
      List<ImmutableSegment> segments = loading.openSegments();
      RecordStream stream = new RecordStream(table, workload, Integer.MAX_VALUE);
      stream.nanosPerUpdate(Fixture.KEYS, 10_000);
      stream.takeLongestMillis();
      PartitionUpsertMetadataManager partition = loading.manager();
      CompletableFuture<Void> load = inBackground(() -> segments.forEach(partition::addSegment));
      while (!load.isDone()) {
        stream.nanosPerUpdate(Fixture.KEYS, 100);
      }
      load.join();
      Meters.report(
          "Longest event beside "
              + (ofItsOwnTable ? "a" : "another table's")
              + " load, collections aside, ms",
          stream.takeLongestMillis());
    }
  }

  /** Each committed segment has two updates for each of its keys. */
  void commit(boolean compacts) {
    try (BenchTable table =
        new BenchTable(workload, manager, upsert -> upsert.setEnableCommitTimeCompaction(compacts))
            .loaded()) {
      double nanos = 0;
      for (int round = 0; round < ROUNDS; round++) {
        ConsumingSegment consuming = table.nextConsuming(Fixture.SEGMENT_ROWS);
        long[] keys =
            new SplittableRandom(round).longs(Fixture.SEGMENT_ROWS / 2, 0, Fixture.KEYS).toArray();
        for (int row = 0; row < Fixture.SEGMENT_ROWS; row++) {
          checkState(
              !consuming
                  .ingest(workload.update(keys[row % keys.length], table.nextTime()))
                  .refused());
        }
        ImmutableSegment sealed = table.seal(consuming);
        nanos += Meters.nanosOf(() -> table.replace(consuming, sealed));
      }
      checkState(table.keyCount() == Fixture.KEYS);
      Meters.report(
          compacts ? "Replace at commit with compaction, ms" : "Replace at commit, ms",
          nanos / ROUNDS / 1e6);
    }
  }

  private static CompletableFuture<Void> inBackground(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task).start());
  }

  private void reportLoad(String name, BenchTable table, Runnable load) {
    Meters.report(name, Meters.nanosOf(load) / Fixture.KEYS);
    checkState(table.keyCount() == Fixture.distinctKeys(workload));
  }
}
