package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.MoreExecutors;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.helix.HelixDataAccessor;
import org.apache.helix.HelixManager;
import org.apache.helix.PropertyKey;
import org.apache.helix.model.IdealState;
import org.apache.helix.store.zk.ZkHelixPropertyStore;
import org.apache.helix.zookeeper.datamodel.ZNRecord;
import org.apache.helix.zookeeper.zkclient.DataUpdater;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.core.data.manager.realtime.ConsumerCoordinator;
import org.apache.pinot.core.data.manager.realtime.RealtimeSegmentDataManager;
import org.apache.pinot.core.data.manager.realtime.RealtimeTableDataManager;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.dedup.PartitionDedupMetadataManager;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.dedup.OffHeapTableDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableRecords;
import org.apache.pinot.segment.local.utils.SegmentLocks;
import org.apache.pinot.segment.local.utils.SegmentReloadSemaphore;
import org.apache.pinot.segment.local.utils.ServerReloadJobStatusCache;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.config.instance.InstanceDataManagerConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.CommonConstants.Segment.Realtime.Status;
import org.apache.pinot.spi.utils.retry.AttemptsExceededException;
import org.apache.pinot.spi.utils.retry.RetriableOperationException;

/** Pinot's data manager with its own consumer threads. The test plays ZooKeeper and Helix. */
final class StreamingServer extends RealtimeTableDataManager implements AutoCloseable {
  private static final long START = 1_700_000_000_000L;

  private final TableConfig config;
  private final Schema schema;
  private final SegmentFactory batchJob;
  private final Map<String, SegmentZKMetadata> records = new ConcurrentHashMap<>();
  private final Map<String, ZNRecord> kitRecords = new ConcurrentHashMap<>();
  private final Map<String, Path> deepStore = new ConcurrentHashMap<>();
  private final Set<String> online = ConcurrentHashMap.newKeySet();

  /** The segments that the ideal state gives to another server, with their state there. */
  private final Map<String, String> elsewhere = new ConcurrentHashMap<>();

  /** Runs before each download. */
  volatile Runnable downloading = () -> {};

  StreamingServer(TableConfig config, Schema schema, Path directory) {
    super(new Semaphore(1));
    this.config = config;
    this.schema = schema;
    batchJob = new SegmentFactory(config, schema, directory.resolve("batch"));
    config.getIndexingConfig().setStreamConfigs(MemoryStream.config());
    InstanceDataManagerConfig instance = mock(InstanceDataManagerConfig.class);
    when(instance.getInstanceId()).thenReturn("server");
    when(instance.getInstanceDataDir()).thenReturn(directory.toString());
    when(instance.getUpsertConfig()).thenReturn(new PinotConfiguration());
    when(instance.getDedupConfig()).thenReturn(new PinotConfiguration());
    init(
        instance,
        helix(),
        new SegmentLocks(),
        config,
        schema,
        new SegmentReloadSemaphore(1),
        MoreExecutors.newDirectExecutorService(),
        null,
        CacheBuilder.newBuilder().build(),
        null,
        false,
        mock(ServerReloadJobStatusCache.class));
  }

  @SuppressWarnings("unchecked")
  private HelixManager helix() {
    HelixDataAccessor accessor = mock(HelixDataAccessor.class);
    when(accessor.keyBuilder()).thenReturn(new PropertyKey.Builder("cluster"));
    when(accessor.getProperty(any(PropertyKey.class)))
        .thenAnswer(
            call -> {
              IdealState state = new IdealState(config.getTableName());
              online.forEach(name -> state.setPartitionState(name, "server", "ONLINE"));
              elsewhere.forEach(
                  (name, wanted) -> state.getRecord().setMapField(name, Map.of("other", wanted)));
              return state;
            });
    ZkHelixPropertyStore<ZNRecord> store = mock(ZkHelixPropertyStore.class);
    when(store.get(anyString(), any(), anyInt()))
        .thenAnswer(
            call ->
                call.<String>getArgument(0).startsWith(TableRecords.ROOT)
                    ? kitRecords.get(call.<String>getArgument(0))
                    : records
                        .get(StringUtils.substringAfterLast(call.getArgument(0), "/"))
                        .toZNRecord());
    when(store.update(anyString(), any(), anyInt()))
        .thenAnswer(
            call ->
                kitRecords.compute(
                        call.getArgument(0),
                        (path, old) -> call.<DataUpdater<ZNRecord>>getArgument(1).update(old))
                    != null);
    HelixManager helix = mock(HelixManager.class);
    when(helix.getInstanceName()).thenReturn("server");
    when(helix.getHelixDataAccessor()).thenReturn(accessor);
    when(helix.getHelixPropertyStore()).thenReturn(store);
    return helix;
  }

  String name(int sequence) {
    return batchJob.consumingName(sequence, START + sequence);
  }

  private SegmentZKMetadata record(int sequence, Status status) {
    SegmentZKMetadata record = new SegmentZKMetadata(name(sequence));
    record.setCreationTime(START + sequence);
    record.setStatus(status);
    return record;
  }

  void consume(int sequence, int startOffset) throws Exception {
    SegmentZKMetadata record = record(sequence, Status.IN_PROGRESS);
    record.setStartOffset("" + startOffset);
    records.put(name(sequence), record);
    addConsumingSegment(name(sequence));
  }

  /** Another replica has committed these rows. Helix has not yet told this server. */
  void committedElsewhere(int sequence, int endOffset, List<Map<String, Object>> rows) {
    SegmentZKMetadata record = record(sequence, Status.DONE);
    record.setEndOffset("" + endOffset);
    record.setTotalDocs(rows.size());
    deepStore.put(name(sequence), batchJob.build(name(sequence), rows, START));
    records.put(name(sequence), record);
    online.add(name(sequence));
  }

  void moveAway(int sequence, String state) {
    elsewhere.put(name(sequence), state);
  }

  SegmentZKMetadata recordOf(int sequence) {
    return records.get(name(sequence));
  }

  void drop(int sequence) {
    online.remove(name(sequence));
  }

  TableStats stats() {
    return getTableDedupMetadataManager() instanceof OffHeapTableDedupMetadataManager dedup
        ? dedup.stats()
        : ((OffHeapTableUpsertMetadataManager) getTableUpsertMetadataManager()).stats();
  }

  /** The values of column n in the valid rows. */
  List<Object> totals() {
    List<Object> totals = new ArrayList<>();
    List<SegmentDataManager> held = acquireAllSegments();
    for (SegmentDataManager manager : held) {
      IndexSegment segment = manager.getSegment();
      int written = segment.getSegmentMetadata().getTotalDocs();
      (isDedupEnabled()
              ? IntStream.range(0, written)
              : segment.getValidDocIds().getMutableRoaringBitmap().stream())
          .filter(docId -> docId < written)
          .forEach(docId -> totals.add(segment.getValue(docId, "n")));
    }
    held.forEach(this::releaseSegment);
    return totals;
  }

  @Override
  public SegmentZKMetadata fetchZKMetadata(String name) {
    return records.get(name);
  }

  @Override
  public IndexLoadingConfig fetchIndexLoadingConfig() {
    return new IndexLoadingConfig(config, schema);
  }

  @Override
  public File downloadSegment(SegmentZKMetadata record) throws IOException {
    downloading.run();
    File home = new File(getTableDataDir(), record.getSegmentName());
    FileUtils.copyDirectory(deepStore.get(record.getSegmentName()).toFile(), home);
    return home;
  }

  /** Pinot waits for all segments only once, when the table starts; these tests come later. */
  @Override
  protected RealtimeSegmentDataManager createRealtimeSegmentDataManager(
      SegmentZKMetadata record,
      TableConfig table,
      IndexLoadingConfig loading,
      Schema columns,
      LLCSegmentName name,
      ConsumerCoordinator order,
      PartitionUpsertMetadataManager upsert,
      PartitionDedupMetadataManager dedup,
      BooleanSupplier ready)
      throws AttemptsExceededException, RetriableOperationException {
    return super.createRealtimeSegmentDataManager(
        record, table, loading, columns, name, order, upsert, dedup, () -> true);
  }

  @Override
  public void close() {
    shutDown();
  }
}
