package org.apache.pinot.segment.local.upsert.kit.bench;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTableDataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentCatalog;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.metrics.PinotMetricUtils;
import org.jspecify.annotations.Nullable;

/** One partition's upsert manager, called directly so that only its own work is timed. */
final class BenchTable implements AutoCloseable {
  static {
    useARealRegistry();
  }

  private final Workload workload;
  private final EmbeddedTableDataManager server;
  private final SegmentCatalog catalog = new SegmentCatalog();
  private final SegmentFactory factory;
  private final boolean upserts;
  private @Nullable ConsumingSegment lastConsuming;
  private int sequence = LargeFixture.MOST_SEGMENTS;
  private long clock = Fixture.START_TIME + Fixture.KEYS;

  BenchTable(Workload workload, Manager manager) {
    this(workload, manager, upsert -> {});
  }

  BenchTable(Workload workload, Manager manager, Consumer<UpsertConfig> settings) {
    this(workload, workload.schema(), workload.config(manager), manager, settings);
  }

  BenchTable(Workload workload, Manager manager, Map<String, Object> serverSettings) {
    this(
        workload,
        workload.schema(),
        workload.config(manager),
        manager,
        upsert -> {},
        serverSettings);
  }

  BenchTable(
      Workload workload,
      Schema schema,
      TableConfig config,
      Manager manager,
      Consumer<UpsertConfig> settings) {
    this(workload, schema, config, manager, settings, Map.of());
  }

  private BenchTable(
      Workload workload,
      Schema schema,
      TableConfig config,
      Manager manager,
      Consumer<UpsertConfig> settings,
      Map<String, Object> serverSettings) {

    this.workload = workload;
    upserts = manager != Manager.NO_UPSERT;
    settings.accept(requireNonNull(config.getUpsertConfig()));
    factory = new SegmentFactory(config, schema, Fixture.directoryOf(workload));
    server = new EmbeddedTableDataManager(factory, new PinotConfiguration(serverSettings), catalog);
  }

  /** Stock sets a gauge for every record, which costs less without one. */
  static void useARealRegistry() {
    ServerMetrics.register(new ServerMetrics(PinotMetricUtils.getPinotMetricsRegistry()));
  }

  PartitionUpsertMetadataManager manager() {
    return server.partitionManager();
  }

  long keyCount() {
    return server.tableManager().getPartitionToPrimaryKeyCount().getOrDefault(0, 0L);
  }

  TableStats kitStats() {
    return ((OffHeapTableUpsertMetadataManager) server.tableManager()).stats();
  }

  /** Opens the fixture's segments; the manager hears of none. */
  List<ImmutableSegment> openSegments() {
    return Fixture.segmentsOf(workload).stream().map(factory::load).toList();
  }

  BenchTable loaded() {
    if (upserts) {
      openSegments().forEach(manager()::addSegment);
    }
    return this;
  }

  /** Builds a segment with these keys' newest rows, and has the manager load it. */
  ImmutableSegment addSealed(LongStream keys) {
    String name = factory.consumingName(sequence++, Fixture.START_TIME);
    List<Map<String, Object>> rows =
        keys.mapToObj(key -> workload.wholeRow(key, nextTime())).toList();
    factory.install(name, factory.build(name, rows, Fixture.START_TIME));
    ImmutableSegment segment = factory.load(name);
    manager().addSegment(segment);
    return segment;
  }

  ConsumingSegment nextConsuming(int capacity) {
    if (lastConsuming != null) {
      server.announceCommit(lastConsuming);
    }
    ConsumingSegment segment =
        factory.consuming(
            factory.consumingName(sequence++, Fixture.START_TIME),
            Fixture.START_TIME,
            capacity,
            upserts ? manager() : null);
    server.addConsuming(segment);
    // As Pinot does for a consumer.
    Thread.currentThread().setName(segment.getSegmentName());
    lastConsuming = segment;
    return segment;
  }

  /** Later than any time handed out before. */
  long nextTime() {
    return clock++;
  }

  /** Builds and opens the sealed form of a consuming segment, ready to replace it. */
  ImmutableSegment seal(ConsumingSegment segment) {
    factory.install(segment.getSegmentName(), segment.seal());
    return factory.load(segment.getSegmentName());
  }

  /** Swaps a committed segment in, with the two calls that a server makes. */
  void replace(ConsumingSegment consumed, ImmutableSegment sealed) {
    manager().replaceSegment(sealed, consumed.getSegment());
    consumed.offload();
  }

  /** Tells the cluster of a segment. */
  void list(ImmutableSegment segment) {
    catalog.list(
        segment.getSegmentName(), Fixture.START_TIME, segment.getSegmentMetadata().getTotalDocs());
  }

  void stopAsPlanned() {
    server.stopAsPlanned();
  }

  @Override
  public void close() {
    server.close();
  }
}
