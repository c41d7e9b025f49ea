package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.helix.HelixDataAccessor;
import org.apache.helix.HelixManager;
import org.apache.helix.HelixProperty;
import org.apache.helix.PropertyKey;
import org.apache.helix.manager.zk.ZkBaseDataAccessor;
import org.apache.helix.model.IdealState;
import org.apache.helix.store.zk.ZkHelixPropertyStore;
import org.apache.helix.zookeeper.datamodel.ZNRecord;
import org.apache.helix.zookeeper.zkclient.DataUpdater;
import org.apache.pinot.common.metadata.segment.SegmentPartitionMetadata;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableRecords;
import org.apache.pinot.segment.spi.partition.metadata.ColumnPartitionMetadata;
import org.apache.pinot.spi.utils.CommonConstants.Segment.Realtime.Status;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** What ZooKeeper knows of a table: its finished segments. It outlives a restart. */
public final class SegmentCatalog {
  static final String INSTANCE = "embedded";

  private final Map<String, SegmentZKMetadata> segments = new LinkedHashMap<>();

  /** Committed, but not yet ONLINE in the ideal state. */
  private final Map<String, SegmentZKMetadata> announced = new HashMap<>();

  /** What the kit has written, by path. */
  private final Map<String, ZNRecord> kitRecords = new ConcurrentHashMap<>();

  private int version;

  /** Makes the record of a finished segment of partition 0. */
  static SegmentZKMetadata recordOf(String name, long creationTimeMs, long rows) {
    SegmentZKMetadata metadata = new SegmentZKMetadata(name);
    metadata.setStatus(Status.DONE);
    metadata.setCreationTime(creationTimeMs);
    metadata.setTotalDocs(rows);
    metadata.setPartitionMetadata(
        new SegmentPartitionMetadata(
            Map.of("key", new ColumnPartitionMetadata("Modulo", 1, Set.of(0), null))));
    return metadata;
  }

  /** Records a finished segment whose files are on the server already. */
  public void list(String name, long creationTimeMs, long rows) {
    put(recordOf(name, creationTimeMs, rows));
  }

  /** Records that a consuming segment was committed as it stands. */
  synchronized void announce(ConsumingSegment segment) {
    SegmentZKMetadata metadata = recordOf(segment.getSegmentName(), segment.creationTimeMs(), 0);
    metadata.setEndOffset(Long.toString(segment.getCurrentOffset()));
    announced.put(segment.getSegmentName(), metadata);
  }

  synchronized void put(SegmentZKMetadata metadata) {
    announced.remove(metadata.getSegmentName());
    segments.put(metadata.getSegmentName(), metadata);
    version++;
  }

  synchronized SegmentZKMetadata get(String name) {
    SegmentZKMetadata metadata = segments.get(name);
    if (metadata == null) {
      throw new IllegalArgumentException(
          "No finished segment is named " + name + "; there are " + segments.keySet());
    }
    return metadata;
  }

  synchronized void remove(String name) {
    segments.remove(name);
    version++;
  }

  void forgetKitRecords() {
    kitRecords.clear();
  }

  synchronized List<String> names() {
    return List.copyOf(segments.keySet());
  }

  private synchronized HelixProperty.Stat stat() {
    return new HelixProperty.Stat(version, 0, 0, 0);
  }

  private synchronized @Nullable ZNRecord find(String name) {
    SegmentZKMetadata metadata = segments.getOrDefault(name, announced.get(name));
    return metadata == null ? null : metadata.toZNRecord();
  }

  /** A view for the Pinot code that reads ZooKeeper, with the segments in the given order. */
  HelixManager asHelix(String table, Supplier<List<String>> order) {
    HelixDataAccessor accessor =
        StandIns.of(
            HelixDataAccessor.class,
            Map.of(
                "keyBuilder",
                () -> new PropertyKey.Builder(INSTANCE),
                "getPropertyStat",
                this::stat,
                "getProperty",
                () -> idealState(table, order.get())));
    return StandIns.of(
        HelixManager.class,
        Map.of(
            "isConnected",
            () -> true,
            "getInstanceName",
            () -> INSTANCE,
            "getHelixDataAccessor",
            () -> accessor,
            "getHelixPropertyStore",
            Store::new));
  }

  private static IdealState idealState(String table, List<String> order) {
    Map<String, Map<String, String>> assignment = new LinkedHashMap<>();
    order.forEach(name -> assignment.put(name, Map.of(INSTANCE, "ONLINE")));
    IdealState state = new IdealState(table);
    state.getRecord().setMapFields(assignment);
    return state;
  }

  private final class Store extends ZkHelixPropertyStore<ZNRecord> {
    Store() {
      super((ZkBaseDataAccessor<ZNRecord>) null, null, null);
    }

    @Override
    public @Nullable ZNRecord get(String path, Stat stat, int options) {
      return path.startsWith(TableRecords.ROOT)
          ? kitRecords.get(path)
          : find(StringUtils.substringAfterLast(path, "/"));
    }

    @Override
    public List<String> getChildNames(String path, int options) {
      return List.of();
    }

    @Override
    public boolean remove(String path, int options) {
      kitRecords.remove(path);
      return true;
    }

    @Override
    public Stat getStat(String path, int options) {
      return new Stat();
    }

    @Override
    public boolean set(String path, ZNRecord record, int options) {
      kitRecords.put(path, record);
      return true;
    }

    @Override
    public boolean update(String path, DataUpdater<ZNRecord> updater, int options) {
      kitRecords.compute(path, (unused, old) -> updater.update(old));
      return true;
    }

    @Override
    public List<ZNRecord> getChildren(
        String parent, List<Stat> stats, int options, int retries, int retryIntervalMs) {
      return names().stream().map(SegmentCatalog.this::find).filter(Objects::nonNull).toList();
    }
  }
}
