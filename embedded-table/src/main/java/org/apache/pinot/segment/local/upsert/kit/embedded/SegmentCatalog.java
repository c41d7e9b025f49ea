package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.helix.HelixDataAccessor;
import org.apache.helix.HelixManager;
import org.apache.helix.PropertyKey;
import org.apache.helix.manager.zk.ZkBaseDataAccessor;
import org.apache.helix.model.IdealState;
import org.apache.helix.store.zk.ZkHelixPropertyStore;
import org.apache.helix.zookeeper.datamodel.ZNRecord;
import org.apache.pinot.common.metadata.segment.SegmentPartitionMetadata;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.segment.spi.partition.metadata.ColumnPartitionMetadata;
import org.apache.zookeeper.data.Stat;

/** What ZooKeeper knows of a table: its finished segments. It outlives a restart. */
public final class SegmentCatalog {
  static final String INSTANCE = "embedded";

  private final Map<String, SegmentZKMetadata> segments = new LinkedHashMap<>();

  /** Records a finished segment of partition 0, or renews the record of one. */
  public synchronized SegmentZKMetadata put(String name, long creationTimeMs) {
    SegmentZKMetadata metadata = new SegmentZKMetadata(name);
    metadata.setCreationTime(creationTimeMs);
    metadata.setPushTime(creationTimeMs);
    metadata.setPartitionMetadata(
        new SegmentPartitionMetadata(
            Map.of("key", new ColumnPartitionMetadata("Modulo", 1, Set.of(0), null))));
    segments.put(name, metadata);
    return metadata;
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
  }

  synchronized List<String> names() {
    return List.copyOf(segments.keySet());
  }

  /** A view for the Pinot code that reads ZooKeeper, with the segments in the given order. */
  HelixManager asHelix(String table, Supplier<List<String>> order) {
    HelixDataAccessor accessor =
        StandIns.of(
            HelixDataAccessor.class,
            Map.of(
                "keyBuilder", () -> new PropertyKey.Builder(INSTANCE),
                "getProperty", () -> idealState(table, order.get())));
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
    public ZNRecord get(String path, Stat stat, int options) {
      return SegmentCatalog.this.get(StringUtils.substringAfterLast(path, "/")).toZNRecord();
    }

    @Override
    public List<ZNRecord> getChildren(
        String parent, List<Stat> stats, int options, int retries, int retryIntervalMs) {
      return names().stream().map(name -> SegmentCatalog.this.get(name).toZNRecord()).toList();
    }
  }
}
