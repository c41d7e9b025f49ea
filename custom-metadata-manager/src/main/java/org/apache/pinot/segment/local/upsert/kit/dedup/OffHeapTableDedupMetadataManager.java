package org.apache.pinot.segment.local.upsert.kit.dedup;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.dedup.BaseTableDedupMetadataManager;
import org.apache.pinot.segment.local.dedup.PartitionDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.config.DedupSettings;
import org.apache.pinot.segment.local.upsert.kit.config.KeySettings;
import org.apache.pinot.segment.local.upsert.kit.config.KitVersion;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.dedup.policy.DedupPartition;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.metrics.EventCounters;
import org.apache.pinot.segment.local.upsert.kit.metrics.EventListener;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.apache.pinot.segment.local.upsert.kit.partition.IndexImages;
import org.apache.pinot.segment.local.upsert.kit.partition.Partition;
import org.apache.pinot.segment.local.upsert.kit.pinot.OffHeapPartitionDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableRecords;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableStart;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableWatch;
import org.apache.pinot.segment.local.utils.SegmentOperationsThrottlerSet;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The class to name in {@code dedupConfig.metadataManagerClass}. */
public final class OffHeapTableDedupMetadataManager extends BaseTableDedupMetadataManager {
  private static final Logger LOGGER =
      LoggerFactory.getLogger(OffHeapTableDedupMetadataManager.class);

  private final TableStart start = new TableStart(KitVersion.refusalOfThisPinot());
  private final List<EventListener> listeners = new CopyOnWriteArrayList<>();

  // Set by init.
  private @Nullable TableWatch watch;

  // Set once the table has started.
  private @Nullable IntFunction<OffHeapPartitionDedupMetadataManager> partitions;
  private @Nullable TableStats stats;
  private @Nullable IndexImages images;

  private boolean stopped;

  public OffHeapTableDedupMetadataManager() {
    TableStart.refuseFactory(TableStart.UPSERT_FACTORY, "upsertConfig", ManagerNames.UPSERT);
  }

  @Override
  public void init(
      PinotConfiguration instanceConfig,
      TableConfig table,
      Schema schema,
      TableDataManager server,
      @Nullable SegmentOperationsThrottlerSet throttlers) {
    super.init(instanceConfig, table, schema, server, throttlers);
    // The caps are the server's, for both kinds of table together.
    PinotConfiguration caps = server.getInstanceDataManagerConfig().getUpsertConfig();
    TableWatch watching =
        new TableWatch(
            server,
            table,
            start,
            (config, columns) -> DedupSettings.mistakesIn(config, columns, caps));
    watch = watching;
    start.begin(
        server,
        table,
        schema,
        (config, columns) -> {
          super.init(instanceConfig, config, columns, server, throttlers);
          start(
              new DedupSettings(
                  config, columns, KeySettings.withSeedOfImages(caps, _context.getTableIndexDir())),
              watching);
        });
  }

  private void start(DedupSettings settings, TableWatch watching) {
    MemoryBudget budget = settings.keys.newBudget(_context.getTableIndexDir());

    IndexImages folder =
        settings.keys.imagesIn(
            _context.getTableIndexDir(),
            _context.getSchema(),
            List.of(
                new TableRecords(Objects.requireNonNull(_context.getTableDataManager()))
                    .creationTime(),
                "dedup",
                settings.ttl));
    images = folder;
    partitions =
        id ->
            new OffHeapPartitionDedupMetadataManager(
                id,
                _context,
                watching.assignment,
                (view, file) ->
                    new DedupPartition(settings, budget, folder, view, listeners, file));
    EventCounters counters = new EventCounters(true);
    listeners.add(counters);
    stats =
        new TableStats(
            () -> sum(Partition::keyCount), () -> sum(Partition::awaitedCount), budget, counters);
    watching.publish(stats);
    LOGGER.info(
        "Pinot Upsert Kit {} runs table {}; index: {}; it drops duplicates",
        KitVersion.get(),
        _tableNameWithType,
        settings.keys.layout.describe());
  }

  private long sum(ToLongFunction<Partition> count) {
    return lifecycles().stream().mapToLong(count).sum();
  }

  private List<Partition> lifecycles() {
    return _partitionMetadataManagerMap.values().stream()
        .map(each -> ((OffHeapPartitionDedupMetadataManager) each).partition().lifecycle)
        .collect(Collectors.toList());
  }

  /** Empty if the table has not started. */
  public Optional<IndexImages> images() {
    return Optional.ofNullable(images);
  }

  public TableStats stats() {
    return start.require(() -> stats);
  }

  /** Has the listener hear of every event from now on. */
  public void addListener(EventListener listener) {
    listeners.add(listener);
  }

  @Override
  public synchronized PartitionDedupMetadataManager getOrCreatePartitionManager(int id) {
    return super.getOrCreatePartitionManager(id);
  }

  @Override
  protected PartitionDedupMetadataManager createPartitionDedupMetadataManager(Integer id) {
    if (stopped) {
      throw new IllegalStateException("Table " + _tableNameWithType + " is shutting down");
    }
    start.retry();
    return start.require(() -> partitions).apply(id);
  }

  @Override
  public synchronized void stop() {
    stopped = true;
    super.stop();
    if (images != null) {
      Objects.requireNonNull(watch).leaveImages(images, lifecycles());
    }
  }

  @Override
  public void close() throws IOException {
    if (watch != null) {
      watch.close();
    }
    super.close();
  }
}
