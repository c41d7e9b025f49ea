package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.dedup.DedupRecordInfo;
import org.apache.pinot.segment.local.dedup.PartitionDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.dedup.OffHeapTableDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTableDataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.config.table.DedupConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.readers.PrimaryKey;

/** A dedup table over the fixture's segments: its load, its memory, and the check of an event. */
final class DedupScenario {
  private static final int EVENTS = Fixture.SEGMENT_ROWS / 5;

  private static final int WARM_UPS = 3;

  private final Workload workload;
  private final SegmentFactory factory;
  private final SplittableRandom random = new SplittableRandom(1);
  private long nextKey = Fixture.KEYS;

  @SuppressWarnings("NullAway") // Pinot takes these nulls.
  DedupScenario(Workload workload, Manager manager) {
    BenchTable.useARealRegistry();
    this.workload = workload;
    TableConfig config = workload.config(manager);
    DedupConfig dedup = new DedupConfig();
    dedup.setMetadataManagerClass(manager == Manager.STOCK ? null : ManagerNames.DEDUP);
    dedup.setMetadataManagerConfigs(
        Objects.requireNonNull(config.getUpsertConfig()).getMetadataManagerConfigs());
    config.setUpsertConfig(null);
    config.setDedupConfig(dedup);
    factory = new SegmentFactory(config, workload.schema(), Fixture.directoryOf(workload));
  }

  void run() {
    try (EmbeddedTableDataManager server = new EmbeddedTableDataManager(factory)) {
      PartitionDedupMetadataManager partition = server.dedupPartitionManager();
      List<ImmutableSegment> segments =
          Fixture.segmentsOf(workload).stream().map(factory::load).toList();
      long heap = Meters.liveHeapBytes();
      Meters.report(
          "Load, ns a key",
          Meters.nanosOf(() -> segments.forEach(partition::addSegment)) / Fixture.KEYS);
      checkState(partition.getNumPrimaryKeys() == Fixture.KEYS);
      Meters.report("Heap, bytes a key", (double) (Meters.liveHeapBytes() - heap) / Fixture.KEYS);
      LargeScenario.awaitTrimming();
      if (server.getTableDedupMetadataManager() instanceof OffHeapTableDedupMetadataManager kit) {
        Meters.report("Native bytes a key", (double) kit.stats().indexBytes() / Fixture.KEYS);
      }
      ConsumingSegment consuming =
          factory.consuming(
              factory.consumingName(Fixture.SEGMENTS, Fixture.START_TIME),
              Fixture.START_TIME,
              Fixture.SEGMENT_ROWS,
              null);
      for (boolean repeats : new boolean[] {false, true}) {
        double[] rounds =
            IntStream.range(0, 2 * WARM_UPS + 1)
                .mapToDouble(round -> nanosPerCheck(partition, consuming, repeats))
                .skip(WARM_UPS)
                .sorted()
                .toArray();
        Meters.report(
            repeats ? "Check of a duplicate, ns" : "Check of a new event, ns",
            rounds[rounds.length / 2]);
      }
    }
  }

  private double nanosPerCheck(
      PartitionDedupMetadataManager partition, ConsumingSegment consuming, boolean repeats) {
    MutableSegment segment = consuming.getSegment();
    long nanos = 0;
    for (int done = 0; done < EVENTS; done++) {
      long key = repeats ? random.nextLong(Fixture.KEYS) : nextKey++;
      DedupRecordInfo event =
          new DedupRecordInfo(new PrimaryKey(workload.key(key)), (double) Fixture.START_TIME);
      long start = System.nanoTime();
      boolean isDuplicate = partition.checkRecordPresentOrUpdate(event, segment);
      nanos += System.nanoTime() - start;
      checkState(isDuplicate == repeats);
      // The segment has no manager of its own, so this only writes the row, as Pinot does next.
      checkState(
          isDuplicate || !consuming.ingest(workload.update(key, Fixture.START_TIME)).refused());
    }
    return (double) nanos / EVENTS;
  }
}
