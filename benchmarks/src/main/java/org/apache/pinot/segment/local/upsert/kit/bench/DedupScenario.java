package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.apache.pinot.segment.local.dedup.DedupRecordInfo;
import org.apache.pinot.segment.local.dedup.PartitionDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.dedup.OffHeapTableDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTableDataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.config.table.DedupConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.readers.PrimaryKey;

/**
 * A dedup table over the fixture's segments: its load, its memory, the check of an event, and a
 * commit.
 */
final class DedupScenario {
  private static final int EVENTS = Fixture.SEGMENT_ROWS / 5;

  private static final int WARM_UPS = 3;
  private static final int ROUNDS = 7;

  /** So long that no key expires. */
  private static final double TTL_MILLIS = Fixture.START_TIME;

  private final Workload workload;
  private final SegmentFactory factory;
  private final SplittableRandom random = new SplittableRandom(1);
  private long nextKey = Fixture.KEYS;

  @SuppressWarnings("NullAway") // Pinot takes these nulls.
  DedupScenario(Workload workload, Manager manager, boolean hasTtl) {
    BenchTable.useARealRegistry();
    this.workload = workload;
    TableConfig config = workload.config(manager);
    DedupConfig dedup = new DedupConfig();
    dedup.setMetadataTTL(hasTtl ? TTL_MILLIS : 0);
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
      checkEvents(partition, consuming);
      commit(partition, consuming);
    }
  }

  /** The kinds take turns, so that both are compiled. Growth comes in bursts, hence the mean. */
  private void checkEvents(PartitionDedupMetadataManager partition, ConsumingSegment consuming) {
    double newEvents = 0;
    double duplicates = 0;
    for (int round = -WARM_UPS; round < ROUNDS; round++) {
      double share = round < 0 ? 0 : 1.0 / ROUNDS;
      newEvents += share * nanosPerCheck(partition, consuming, false);
      duplicates += share * nanosPerCheck(partition, consuming, true);
    }
    Meters.report("Check of a new event, ns", newEvents);
    Meters.report("Check of a duplicate, ns", duplicates);
  }

  private void commit(PartitionDedupMetadataManager partition, ConsumingSegment consuming) {
    factory.install(consuming.getSegmentName(), consuming.seal());
    ImmutableSegment sealed = factory.load(consuming.getSegmentName());
    Meters.report(
        "Replace at commit, ns a row",
        Meters.nanosOf(() -> partition.replaceSegment(consuming.getSegment(), sealed))
            / (nextKey - Fixture.KEYS));
    checkState(partition.getNumPrimaryKeys() == nextKey);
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
