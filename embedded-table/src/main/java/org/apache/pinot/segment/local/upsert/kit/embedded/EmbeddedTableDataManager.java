package org.apache.pinot.segment.local.upsert.kit.embedded;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.function.FailableRunnable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.core.data.manager.realtime.RealtimeTableDataManager;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.dedup.PartitionDedupMetadataManager;
import org.apache.pinot.segment.local.dedup.TableDedupMetadataManager;
import org.apache.pinot.segment.local.dedup.TableDedupMetadataManagerFactory;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.TableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.TableUpsertMetadataManagerFactory;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.dedup.OffHeapTableDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.partition.IndexImages;
import org.apache.pinot.segment.local.upsert.kit.pinot.OffHeapPartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.utils.SegmentLocks;
import org.apache.pinot.segment.local.utils.SegmentReloadSemaphore;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.index.metadata.SegmentMetadataImpl;
import org.apache.pinot.spi.config.instance.InstanceDataManagerConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;
import org.slf4j.LoggerFactory;

/**
 * A server's table data manager from start to shutdown, without a cluster. Loading, downloading,
 * retrying, replacing, reloading, offloading and reference counting are Pinot's own code, so the
 * upsert manager is called as a server calls it.
 */
public final class EmbeddedTableDataManager extends RealtimeTableDataManager
    implements AutoCloseable {
  private final SegmentCatalog catalog;
  private final DeepStore deepStore;

  /** Held for reading by every change of a segment. */
  private final ReadWriteLock changes = new ReentrantReadWriteLock();

  private final ExecutorService preloadExecutor = Executors.newSingleThreadExecutor();
  private @Nullable QueryRunner queries;
  private volatile SegmentFactory segments;
  private volatile @Nullable List<String> preloadOrder;
  private volatile Consumer<ImmutableSegment> beforeAdding = segment -> {};

  /** Starts with no segments and no server-wide upsert settings. */
  public EmbeddedTableDataManager(SegmentFactory segments) {
    this(segments, new PinotConfiguration(), new SegmentCatalog());
  }

  /** Creates the manager that the table config names. It loads no segment yet. */
  @SuppressWarnings("NullAway") // The factory hands the null throttler to a nullable parameter.
  public EmbeddedTableDataManager(
      SegmentFactory segments, PinotConfiguration instanceUpsertConfig, SegmentCatalog catalog) {
    super(new Semaphore(1));
    this.segments = segments;
    cacheConfig();
    deepStore = new DeepStore(segments.directory());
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
                "shouldCheckCRCOnSegmentLoad", () -> true));
    _tableNameWithType = segments.tableConfig().getTableName();
    _helixManager =
        catalog.asHelix(
            _tableNameWithType, () -> Objects.requireNonNullElseGet(preloadOrder, catalog::names));
    _propertyStore = _helixManager.getHelixPropertyStore();
    _segmentLocks = new SegmentLocks();
    _segmentReloadSemaphore = new SegmentReloadSemaphore(Integer.MAX_VALUE);
    _indexDir = segments.directory().toFile();
    _tableDataDir = _indexDir.getPath();
    _resourceTmpDir = new File(_indexDir, "tmp");
    _numSegmentsAcquiredDownloadSemaphore = new AtomicInteger();
    // Pinot's data manager for OFFLINE tables differs only in that it never preloads.
    _segmentPreloadExecutor = isRealtime() ? preloadExecutor : null;
    _recentlyDeletedSegments = CacheBuilder.newBuilder().maximumSize(100).build();
    _logger = LoggerFactory.getLogger(EmbeddedTableDataManager.class);
    if (segments.tableConfig().isDedupEnabled()) {
      startDedup();
    } else {
      _tableUpsertMetadataManager =
          TableUpsertMetadataManagerFactory.create(
              instanceUpsertConfig, segments.tableConfig(), segments.schema(), this, null);
    }
  }

  /** Pinot's field is private, and its own start needs a cluster. */
  @SuppressWarnings("NullAway") // The factory hands the null throttler to a nullable parameter.
  private void startDedup() {
    TableDedupMetadataManager manager =
        TableDedupMetadataManagerFactory.create(
            new PinotConfiguration(), segments.tableConfig(), segments.schema(), this, null);
    try {
      FieldUtils.writeField(this, "_tableDedupMetadataManager", manager, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The dedup manager of the only partition. */
  public PartitionDedupMetadataManager dedupPartitionManager() {
    return getTableDedupMetadataManager().getOrCreatePartitionManager(0);
  }

  /** The table's upsert manager. */
  public TableUpsertMetadataManager tableManager() {
    checkState(!isDedupEnabled(), "A dedup table has no upsert manager");
    return _tableUpsertMetadataManager;
  }

  /** The upsert manager of the only partition. */
  public PartitionUpsertMetadataManager partitionManager() {
    return tableManager().getOrCreatePartitionManager(0);
  }

  /** Makes segments by the current table config and schema. */
  public SegmentFactory segments() {
    return segments;
  }

  /** The rows that are valid only because they hold their keys' histories. */
  MutableRoaringBitmap keptPagesOf(IndexSegment segment) {
    return isUpsertOnKit()
        ? ((OffHeapPartitionUpsertMetadataManager) partitionManager())
            .partition()
            .keptPagesOf(segment)
        : new MutableRoaringBitmap();
  }

  boolean isUpsertOnKit() {
    return _tableUpsertMetadataManager instanceof OffHeapTableUpsertMetadataManager;
  }

  /** Answers SQL with Pinot's single-stage engine. A query that fails throws its error. */
  public ResultTable query(String sql) {
    return queries().run(sql);
  }

  private synchronized QueryRunner queries() {
    if (queries == null) {
      queries = new QueryRunner(this);
    }
    return queries;
  }

  boolean isRealtime() {
    return segments.tableConfig().getTableType() == TableType.REALTIME;
  }

  void beforeAdding(Consumer<ImmutableSegment> action) {
    beforeAdding = action;
  }

  void updateSchema(Schema schema) {
    segments = new SegmentFactory(segments.tableConfig(), schema, segments.directory());
    cacheConfig();
  }

  /** Only the next fetch sees it. */
  void updateConfig(TableConfig config) {
    segments = new SegmentFactory(config, segments.schema(), segments.directory());
  }

  private void cacheConfig() {
    _cachedTableConfigAndSchema = Pair.of(segments.tableConfig(), segments.schema());
  }

  /** Lets the manager preload those of the segments that have a snapshot, if it wants to. */
  public void preload(List<String> order) {
    if (!(isDedupEnabled()
        ? getTableDedupMetadataManager().getContext().isPreloadEnabled()
        : tableManager().getContext().isPreloadEnabled())) {
      return;
    }
    preloadOrder = order;
    try {
      if (isDedupEnabled()) {
        dedupPartitionManager().preloadSegments(fetchIndexLoadingConfig());
      } else {
        partitionManager().preloadSegments(fetchIndexLoadingConfig());
      }
    } finally {
      preloadOrder = null;
    }
  }

  /** Brings a finished segment ONLINE: from its local copy, or else from the deep store. */
  public void load(String name) {
    locked(name, () -> addOnlineSegment(name));
  }

  /** Uploads freshly built files, and adds the segment or replaces its namesake. */
  public void install(String name, Path built, long creationTimeMs) {
    upload(name, built, creationTimeMs, creationTimeMs);
  }

  void upload(String name, Path built, long creationTimeMs, long arrivalTimeMs) {
    locked(
        name,
        () -> {
          SegmentZKMetadata metadata =
              publish(name, built, creationTimeMs, record -> record.setPushTime(arrivalTimeMs));
          if (hasSegment(name)) {
            downloadAndLoadSegment(metadata, fetchIndexLoadingConfig());
          } else {
            addOnlineSegment(name);
          }
        });
  }

  /** Hands built files to the cluster, of which this server hears only with {@link #load}. */
  SegmentZKMetadata publish(
      String name, Path built, long creationTimeMs, Consumer<SegmentZKMetadata> details) {
    SegmentZKMetadata metadata = deepStore.put(name, built, creationTimeMs);
    details.accept(metadata);
    catalog.put(metadata);
    FileUtils.deleteQuietly(requireNonNull(built.getParent()).toFile());
    return metadata;
  }

  /** Commits files that this server has built, and swaps them in without a download. */
  void commit(ConsumingSegment segment, Path built) {
    String name = segment.getSegmentName();
    locked(
        name,
        () -> {
          SegmentZKMetadata metadata = deepStore.put(name, built, segment.creationTimeMs());
          metadata.setEndOffset(Long.toString(segment.getCurrentOffset()));
          segments.install(name, built);
          catalog.put(metadata);
          addSegment(segments.load(name), metadata);
        });
  }

  /** Records that a consuming segment was committed as it is, so that the next may consume. */
  public void announceCommit(ConsumingSegment segment) {
    catalog.announce(segment);
  }

  /** Registers a new consuming segment. */
  public void addConsuming(ConsumingSegment segment) {
    String name = segment.getSegmentName();
    locked(
        name,
        () -> {
          if (isDedupEnabled()) {
            registerSegment(name, segment);
          } else {
            registerSegment(name, segment, partitionManager());
            partitionManager().trackNewlyAddedSegment(name);
          }
        });
  }

  /** Loads a finished segment afresh from its files, under the current schema. */
  public void reload(String name) {
    locked(
        name,
        () -> {
          SegmentZKMetadata metadata = catalog.get(name);
          SegmentDataManager old = _segmentDataManagerMap.get(name);
          if (old == null || old instanceof ConsumingSegment) {
            addOnlineSegment(name);
          } else {
            reloadSegment(
                name,
                fetchIndexLoadingConfig(),
                metadata,
                old.getSegment().getSegmentMetadata(),
                false);
          }
        });
  }

  /** Removes a finished segment and its files. */
  public void drop(String name) {
    locked(
        name,
        () -> {
          catalog.remove(catalog.get(name).getSegmentName());
          offloadSegment(name);
          deepStore.remove(name);
          FileUtils.deleteQuietly(segments.directory().resolve(name).toFile());
        });
  }

  void forget(String name) {
    catalog.remove(name);
    deepStore.remove(name);
  }

  List<SegmentDataManager> acquireConsumingSegments() {
    List<SegmentDataManager> held = new ArrayList<>();
    for (SegmentDataManager segment : _segmentDataManagerMap.values()) {
      if (segment instanceof ConsumingSegment && segment.increaseReferenceCount()) {
        held.add(segment);
      }
    }
    return held;
  }

  List<String> segmentNames() {
    return List.copyOf(_segmentDataManagerMap.keySet());
  }

  /** Waits for the changes of segments that are under way, and holds back new ones meanwhile. */
  <T> T whileNoSegmentChanges(Supplier<T> action) {
    changes.writeLock().lock();
    try {
      return action.get();
    } finally {
      changes.writeLock().unlock();
    }
  }

  private void locked(String segment, FailableRunnable<Exception> action) {
    Lock lock = getSegmentLock(segment);
    changes.readLock().lock();
    lock.lock();
    try {
      action.run();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("Cannot load segment " + segment, e);
    } finally {
      lock.unlock();
      changes.readLock().unlock();
    }
  }

  @Override
  public void addSegment(ImmutableSegment segment, @Nullable SegmentZKMetadata metadata) {
    beforeAdding.accept(segment);
    if (isDedupEnabled() && metadata != null) {
      // Rows are listed by it, and Pinot sets it only for upserts.
      ((SegmentMetadataImpl) segment.getSegmentMetadata())
          .setZkCreationTime(metadata.getCreationTime());
    }
    super.addSegment(segment, metadata);
  }

  @Override
  public void releaseSegment(SegmentDataManager segment) {
    if (segment.decreaseReferenceCount()) {
      // The pair that stands in during a replacement is not offloaded in time, which trips an
      // assertion.
      segment.offload();
      if (segment.hasMultiSegments()) {
        segment.doOffload();
      }
      segment.destroy();
    }
  }

  @Override
  public IndexLoadingConfig fetchIndexLoadingConfig() {
    cacheConfig();
    SegmentFactory current = segments;
    return new IndexLoadingConfig(current.tableConfig(), current.schema());
  }

  /** Overrides a method that only Pinot 1.6.0 has, and that needs a real server's settings. */
  @SuppressWarnings({"MissingOverride", "ProtectedMembersInFinalClass"})
  protected IndexLoadingConfig getCachedIndexLoadingConfig() {
    Pair<TableConfig, Schema> cached = getCachedTableConfigAndSchema();
    return new IndexLoadingConfig(cached.getLeft(), cached.getRight());
  }

  @Override
  public SegmentZKMetadata fetchZKMetadata(String name) {
    return catalog.get(name);
  }

  @Override
  protected void doAddOnlineSegment(String name) throws Exception {
    if (_segmentDataManagerMap.get(name) instanceof ConsumingSegment) {
      // What Pinot's consumer does for a segment that it has not built itself.
      downloadAndLoadSegment(catalog.get(name), fetchIndexLoadingConfig());
    } else {
      super.doAddOnlineSegment(name);
    }
  }

  @Override
  public void addConsumingSegment(String name) {
    throw new UnsupportedOperationException("There is no stream; use addConsuming");
  }

  /** There is no stream whose delay could be known. */
  @Override
  public long getPartitionIngestionTimeMs(String name) {
    return Long.MIN_VALUE;
  }

  @Override
  protected void doInit() {}

  @Override
  protected void doShutdown() {
    preloadExecutor.shutdown();
    if (queries != null) {
      queries.close();
    }
    if (isDedupEnabled()) {
      getTableDedupMetadataManager().stop();
    } else {
      tableManager().stop();
    }
    segmentNames().forEach(this::doOffloadSegment);
    try {
      (isDedupEnabled() ? getTableDedupMetadataManager() : tableManager()).close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Stops as a server does when it is asked to: the kit leaves an image of its index. */
  public void stopAsPlanned() {
    shutDown();
  }

  /** Leaves no image, so the next start builds the index from the segments. */
  @Override
  public void close() {
    if (_tableUpsertMetadataManager instanceof OffHeapTableUpsertMetadataManager upserts) {
      upserts.images().ifPresent(IndexImages::doWithout);
    } else if (getTableDedupMetadataManager() instanceof OffHeapTableDedupMetadataManager dedup) {
      dedup.images().ifPresent(IndexImages::doWithout);
    }
    shutDown();
  }
}
