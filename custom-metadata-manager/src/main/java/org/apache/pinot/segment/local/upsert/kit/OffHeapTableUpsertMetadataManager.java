package org.apache.pinot.segment.local.upsert.kit;

import com.google.common.collect.Collections2;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.BasePartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.BaseTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.local.upsert.kit.config.KeySettings;
import org.apache.pinot.segment.local.upsert.kit.config.KitVersion;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.config.TableSettings;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.metrics.EventCounters;
import org.apache.pinot.segment.local.upsert.kit.metrics.EventListener;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableGauges;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.apache.pinot.segment.local.upsert.kit.partition.IndexImages;
import org.apache.pinot.segment.local.upsert.kit.pinot.BaseConfigs;
import org.apache.pinot.segment.local.upsert.kit.pinot.Handover;
import org.apache.pinot.segment.local.upsert.kit.pinot.LivePlans;
import org.apache.pinot.segment.local.upsert.kit.pinot.OffHeapPartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableRecords;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableStart;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableViews;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableWatch;
import org.apache.pinot.segment.local.upsert.kit.pinot.ToolQuestions;
import org.apache.pinot.segment.local.upsert.kit.unapplied.UnappliedEvents;
import org.apache.pinot.segment.local.upsert.kit.upsert.UpsertTable;
import org.apache.pinot.segment.local.utils.SegmentOperationsThrottlerSet;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The class to name in {@code upsertConfig.metadataManagerClass}. */
public final class OffHeapTableUpsertMetadataManager extends BaseTableUpsertMetadataManager {
  private static final Logger LOGGER =
      LoggerFactory.getLogger(OffHeapTableUpsertMetadataManager.class);

  private final Map<Integer, OffHeapPartitionUpsertMetadataManager> partitions =
      new ConcurrentHashMap<>();

  private final TableStart start = new TableStart(KitVersion.refusalOfThisPinot());

  private final List<EventListener> listeners = new CopyOnWriteArrayList<>();

  // Set by init.
  private @Nullable TableViews views;
  private @Nullable UpsertContext queryContext;
  private @Nullable TableWatch watch;

  // Set once the table has started.
  private @Nullable LivePlans plans;
  private @Nullable UpsertTable shared;
  private @Nullable TableStats stats;
  private @Nullable Handover handover;
  private volatile @Nullable ToolQuestions questions;
  private boolean stopped;

  public OffHeapTableUpsertMetadataManager() {
    TableStart.refuseFactory(TableStart.DEDUP_FACTORY, "dedupConfig", ManagerNames.DEDUP);
  }

  @Override
  public void init(
      PinotConfiguration server,
      TableConfig table,
      Schema schema,
      TableDataManager tableDataManager,
      @Nullable SegmentOperationsThrottlerSet throttlers) {
    views = new TableViews(Objects.requireNonNull(table.getUpsertConfig()), tableDataManager);
    super.init(server, BaseConfigs.forQueries(table), schema, tableDataManager, throttlers);
    queryContext = _context;
    super.init(server, BaseConfigs.forChanges(table), schema, tableDataManager, throttlers);
    watch =
        new TableWatch(
            tableDataManager,
            table,
            start,
            (config, columns) ->
                config.getUpsertConfig() == null
                    ? List.of()
                    : TableSettings.scheduleOf(config, columns, server).mistakes());

    start.begin(
        tableDataManager,
        table,
        schema,
        (config, columns) -> {
          super.init(server, BaseConfigs.forChanges(config), columns, tableDataManager, throttlers);
          TableSettings settings =
              TableSettings.of(
                  config,
                  columns,
                  KeySettings.withSeedOfImages(server, _context.getTableIndexDir()));
          start(
              settings,
              new LivePlans(
                  tableDataManager,
                  Objects.requireNonNull(watch),
                  server,
                  config,
                  settings.mergePlan()),
              tableDataManager);
        });
  }

  /** See {@link BaseConfigs}. */
  @Override
  public UpsertContext getContext() {
    return queryContext != null && QueryThreadContext.getIfAvailable() != null
        ? queryContext
        : _context;
  }

  private void start(TableSettings settings, LivePlans live, TableDataManager server) {
    MergePlan plan = settings.mergePlan();
    MemoryBudget budget = settings.keys().newBudget(_context.getTableIndexDir());
    EventCounters counters =
        new EventCounters(_context.getUpsertMode() == UpsertConfig.Mode.PARTIAL);
    UpsertTable table =
        new UpsertTable(
            _context,
            settings.keys(),
            budget,
            live::planFor,
            live::stateColumn,
            live::newestPlan,
            new TableRecords(server).creationTime(),
            listeners);
    TableStats counts =
        new TableStats(this::countKeys, this::countAwaitedSegments, budget, counters);
    shared = table;
    plans = live;
    stats = counts;
    listeners.add(counters);
    handover = new Handover(server, Objects.requireNonNull(watch).assignment, table.unapplied);
    questions = new ToolQuestions(server, table.unapplied, this::status);
    Objects.requireNonNull(watch).publish(counts);
    TableGauges gauges = watch.gauges;
    gauges.addForUpserts(
        counts,
        () -> live.newestPlan().fingerprint(),
        this::countDroppedByPinot,
        table.unapplied::discarded);
    LOGGER.info(
        "Pinot Upsert Kit {} runs table {}; index: {}; merge plan {}: {}",
        KitVersion.get(),
        _tableNameWithType,
        settings.keys().layout.describe(),
        plan.fingerprint(),
        plan.describe());
  }

  /** Empty if the table has not started. */
  public Optional<IndexImages> images() {
    return Optional.ofNullable(shared).map(table -> table.images);
  }

  public TableStats stats() {
    return start.require(() -> stats);
  }

  @Override
  public synchronized BasePartitionUpsertMetadataManager getOrCreatePartitionManager(int id) {
    OffHeapPartitionUpsertMetadataManager partition = partitions.get(id);
    if (partition == null) {
      if (stopped) {
        throw new IllegalStateException("Table " + _tableNameWithType + " is shutting down");
      }
      start.retry();

      partition =
          new OffHeapPartitionUpsertMetadataManager(
              _tableNameWithType,
              id,
              _context,
              start.require(() -> shared),
              start.require(() -> watch).assignment,
              views());
      partitions.put(id, partition);
    }
    return partition;
  }

  /** Has the listener hear of every event from now on. */
  public void addListener(EventListener listener) {
    listeners.add(listener);
  }

  private Map<String, Object> status() {
    countDroppedByPinot();
    Objects.requireNonNull(watch).look();
    return Map.of(
        "mistakes",
        watch.mistakes(),
        "awaitedSegments",
        countAwaitedSegments(),
        "arriving",
        Objects.requireNonNull(handover).isArriving(),
        "discarded",
        Objects.requireNonNull(shared).unapplied.discarded());
  }

  private long countDroppedByPinot() {
    partitions.values().forEach(each -> each.partition().reportDropped());
    return Objects.requireNonNull(stats).droppedByPinot();
  }

  private long countAwaitedSegments() {
    return partitions.values().stream()
        .mapToLong(each -> each.partition().lifecycle.awaitedCount())
        .sum();
  }

  private long countKeys() {
    return getPartitionToPrimaryKeyCount().values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public Map<Integer, Long> getPartitionToPrimaryKeyCount() {
    Map<Integer, Long> counts = new HashMap<>();
    partitions.forEach((id, partition) -> counts.put(id, partition.getNumPrimaryKeys()));
    return counts;
  }

  @Override
  public Set<String> getNewlyAddedSegments() {
    Set<String> names = new HashSet<>();
    partitions.values().forEach(partition -> names.addAll(partition.getNewlyAddedSegments()));
    views().offer(names);
    return names;
  }

  @Override
  public void lockForSegmentContexts() {
    views().beginPick();
  }

  @Override
  public void unlockForSegmentContexts() {
    views().endPick();
    if (questions != null) {
      questions.answer();
    }
  }

  @Override
  public void setSegmentContexts(List<SegmentContext> contexts, Map<String, String> queryOptions) {
    views().assign(contexts, queryOptions);
    if (questions != null) {
      questions.hear(queryOptions);
    }
  }

  private TableViews views() {
    return Objects.requireNonNull(views);
  }

  @Override
  public synchronized void stop() {
    stopped = true;
    partitions.values().forEach(BasePartitionUpsertMetadataManager::stop);
    if (shared != null) {
      Objects.requireNonNull(watch)
          .leaveImages(
              shared.images,
              Collections2.transform(partitions.values(), each -> each.partition().lifecycle));
    }
  }

  @Override
  public void close() throws IOException {
    if (watch != null) {
      watch.close();
    }
    if (plans != null && shared != null && handover != null) {
      handover.close();
      plans.close();
      shared.unapplied.close();
    }
    if (watch != null && Objects.requireNonNull(_context.getTableDataManager()).isDeleted()) {
      UnappliedEvents.deleteIn(_context.getTableIndexDir());
    }
    for (BasePartitionUpsertMetadataManager partition : partitions.values()) {
      partition.close();
    }
  }
}
