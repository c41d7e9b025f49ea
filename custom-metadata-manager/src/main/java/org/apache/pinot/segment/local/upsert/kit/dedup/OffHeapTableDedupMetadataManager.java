package org.apache.pinot.segment.local.upsert.kit.dedup;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.dedup.BaseTableDedupMetadataManager;
import org.apache.pinot.segment.local.dedup.PartitionDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.KitVersion;
import org.apache.pinot.segment.local.upsert.kit.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.TableGauges;
import org.apache.pinot.segment.local.upsert.kit.TableStart;
import org.apache.pinot.segment.local.upsert.kit.TableStats;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.partition.EventCounters;
import org.apache.pinot.segment.local.upsert.kit.partition.EventListener;
import org.apache.pinot.segment.local.upsert.kit.pinot.ServerView;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableAssignment;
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

  // Set once the table has started.
  private @Nullable IntFunction<OffHeapPartitionDedupMetadataManager> partitions;
  private @Nullable TableStats stats;
  private @Nullable TableGauges gauges;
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
    start.begin(
        server,
        table,
        schema,
        (config, columns) -> {
          super.init(instanceConfig, config, columns, server, throttlers);
          // The caps are the server's, for both kinds of table together.
          start(
              new DedupSettings(
                  config, columns, server.getInstanceDataManagerConfig().getUpsertConfig()),
              server);
        });
  }

  private void start(DedupSettings settings, TableDataManager server) {
    MemoryBudget budget = settings.keys.newBudget(_context.getTableIndexDir());
    TableAssignment assignment = new TableAssignment(_tableNameWithType, server.getHelixManager());
    ServerView.Tiers tiers =
        _context.isIgnoreNonDefaultTiers()
            ? ServerView.Tiers.IGNORED
            : ServerView.Tiers.THOSE_ON_THIS_SERVER;
    partitions =
        id ->
            new OffHeapPartitionDedupMetadataManager(
                _tableNameWithType,
                id,
                _context,
                file ->
                    new DedupPartition(
                        settings,
                        budget,
                        new ServerView(server, assignment, id, tiers),
                        listeners,
                        file));
    EventCounters counters = new EventCounters(true);
    listeners.add(counters);
    stats =
        new TableStats(
            () -> sum(DedupPartition::keyCount),
            () -> sum(DedupPartition::awaitedCount),
            budget,
            counters);
    gauges = new TableGauges(_tableNameWithType, stats);
    LOGGER.info(
        "Pinot Upsert Kit {} runs table {}; index: {}; it drops duplicates",
        KitVersion.get(),
        _tableNameWithType,
        settings.keys.layout.describe());
  }

  private long sum(ToLongFunction<DedupPartition> count) {
    return _partitionMetadataManagerMap.values().stream()
        .mapToLong(
            each -> count.applyAsLong(((OffHeapPartitionDedupMetadataManager) each).partition()))
        .sum();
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
  }

  @Override
  public void close() throws IOException {
    if (gauges != null) {
      gauges.close();
    }
    super.close();
  }
}
