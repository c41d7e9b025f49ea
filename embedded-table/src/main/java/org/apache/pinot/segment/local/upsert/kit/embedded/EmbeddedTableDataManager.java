package org.apache.pinot.segment.local.upsert.kit.embedded;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.core.data.manager.BaseTableDataManager;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.TableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.TableUpsertMetadataManagerFactory;
import org.apache.pinot.segment.local.utils.SegmentLocks;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.config.instance.InstanceDataManagerConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A server's table data manager from start to shutdown, without a cluster. Adding, replacing,
 * reloading, offloading and reference counting are Pinot's own code, so the upsert manager is
 * called as a server calls it.
 */
public final class EmbeddedTableDataManager extends BaseTableDataManager implements AutoCloseable {
  private final SegmentCatalog catalog;
  private final ExecutorService preloadExecutor = Executors.newSingleThreadExecutor();
  private volatile SegmentFactory segments;
  private volatile @Nullable List<String> preloadOrder;
  private volatile @Nullable Throwable preloadFailure;

  /** Starts with no segments and no server-wide upsert settings. */
  public EmbeddedTableDataManager(SegmentFactory segments) {
    this(segments, new PinotConfiguration(), new SegmentCatalog());
  }

  /** Creates the upsert manager that the table config names. It loads no segment yet. */
  @SuppressWarnings("NullAway") // The factory hands the null throttler to a nullable parameter.
  public EmbeddedTableDataManager(
      SegmentFactory segments, PinotConfiguration instanceUpsertConfig, SegmentCatalog catalog) {
    this.segments = segments;
    this.catalog = catalog;
    _instanceId = SegmentCatalog.INSTANCE;
    _instanceDataManagerConfig =
        StandIns.of(
            InstanceDataManagerConfig.class,
            Map.of(
                "getInstanceId", () -> SegmentCatalog.INSTANCE,
                "getInstanceDataDir", () -> segments.directory().toString(),
                "getUpsertConfig", () -> instanceUpsertConfig,
                "getConfig", PinotConfiguration::new,
                "shouldCheckCRCOnSegmentLoad", () -> false));
    _tableNameWithType = segments.tableConfig().getTableName();
    _helixManager =
        catalog.asHelix(
            _tableNameWithType, () -> Objects.requireNonNullElseGet(preloadOrder, catalog::names));
    _segmentLocks = new SegmentLocks();
    _indexDir = segments.directory().toFile();
    _tableDataDir = _indexDir.getPath();
    _segmentPreloadExecutor = preloadExecutor;
    _recentlyDeletedSegments = CacheBuilder.newBuilder().maximumSize(100).build();
    _logger = LoggerFactory.getLogger(EmbeddedTableDataManager.class);
    _tableUpsertMetadataManager =
        TableUpsertMetadataManagerFactory.create(
            instanceUpsertConfig, segments.tableConfig(), segments.schema(), this, null);
  }

  /** The table's upsert manager. */
  public TableUpsertMetadataManager tableManager() {
    return _tableUpsertMetadataManager;
  }

  /** The upsert manager of the only partition. */
  public PartitionUpsertMetadataManager partitionManager() {
    return _tableUpsertMetadataManager.getOrCreatePartitionManager(0);
  }

  /** Makes segments by the current table config and schema. */
  public SegmentFactory segments() {
    return segments;
  }

  void updateSchema(Schema schema) {
    segments = new SegmentFactory(segments.tableConfig(), schema, segments.directory());
  }

  /** Lets the upsert manager preload those of the segments that have a snapshot, if it wants to. */
  public void preload(List<String> order) {
    if (!tableManager().getContext().isPreloadEnabled()) {
      return;
    }
    preloadOrder = order;
    try {
      partitionManager().preloadSegments(fetchIndexLoadingConfig());
    } finally {
      preloadOrder = null;
    }
    if (preloadFailure != null) {
      throw new IllegalStateException("Preloading failed", preloadFailure);
    }
  }

  /** Loads a segment of the catalog from its files, and adds it or replaces its namesake. */
  public void load(String name) {
    locked(name, () -> addSegment(segments.load(name), catalog.get(name)));
  }

  /** Makes freshly built files the segment's own, and adds it or replaces its namesake. */
  public void install(String name, Path built, long creationTimeMs) {
    locked(
        name,
        () -> {
          segments.install(name, built);
          catalog.put(name, creationTimeMs);
          load(name);
        });
  }

  /** Registers a new consuming segment. */
  public void addConsuming(ConsumingSegment segment) {
    String name = segment.getSegmentName();
    locked(
        name,
        () -> {
          registerSegment(name, segment, partitionManager());
          partitionManager().trackNewlyAddedSegment(name);
        });
  }

  /** Replaces a finished segment with a fresh load of its files, under the current schema. */
  public void reload(String name) {
    locked(
        name,
        () -> {
          SegmentZKMetadata metadata = catalog.get(name);
          IndexSegment old = requireNonNull(_segmentDataManagerMap.get(name)).getSegment();
          try {
            reloadSegment(
                name, fetchIndexLoadingConfig(), metadata, old.getSegmentMetadata(), false);
          } catch (Exception e) {
            throw new IllegalStateException("Cannot reload segment " + name, e);
          }
        });
  }

  /** Removes a finished segment and its files. */
  public void drop(String name) {
    locked(
        name,
        () -> {
          offloadSegment(catalog.get(name).getSegmentName());
          catalog.remove(name);
          FileUtils.deleteQuietly(segments.directory().resolve(name).toFile());
        });
  }

  List<String> segmentNames() {
    return List.copyOf(_segmentDataManagerMap.keySet());
  }

  private void locked(String segment, Runnable action) {
    Lock lock = getSegmentLock(segment);
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void addSegment(ImmutableSegment segment, @Nullable SegmentZKMetadata metadata) {
    handleUpsert(segment, metadata);
  }

  @Override
  public boolean tryLoadExistingSegment(SegmentZKMetadata metadata, IndexLoadingConfig config) {
    try {
      addSegment(segments.load(metadata.getSegmentName()), metadata);
      return true;
    } catch (RuntimeException | Error e) {
      // A server logs this and loads the segment the slow way, which would hide a manager's fault.
      preloadFailure = e;
      return false;
    }
  }

  @Override
  public void releaseSegment(SegmentDataManager segment) {
    if (segment.decreaseReferenceCount()) {
      // The pair that stands in during a replacement is never offloaded, which trips an assertion.
      segment.offload();
      segment.destroy();
    }
  }

  @Override
  public Pair<TableConfig, Schema> getCachedTableConfigAndSchema() {
    SegmentFactory current = segments;
    return Pair.of(current.tableConfig(), current.schema());
  }

  @Override
  public IndexLoadingConfig fetchIndexLoadingConfig() {
    SegmentFactory current = segments;
    return new IndexLoadingConfig(current.tableConfig(), current.schema());
  }

  @Override
  public SegmentZKMetadata fetchZKMetadata(String name) {
    return catalog.get(name);
  }

  @Override
  protected void doAddOnlineSegment(String name) {
    load(name);
  }

  @Override
  public void addConsumingSegment(String name) {
    throw new UnsupportedOperationException("There is no stream; use addConsuming");
  }

  @Override
  protected void doInit() {}

  @Override
  protected void doStart() {}

  @Override
  protected void doShutdown() {
    preloadExecutor.shutdown();
    tableManager().stop();
    segmentNames().forEach(this::doOffloadSegment);
    try {
      tableManager().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    shutDown();
  }
}
