package org.apache.pinot.segment.local.upsert.kit.cluster.peer;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pinot.segment.local.upsert.BasePartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.ConcurrentMapTableUpsertMetadataManager;

/** What a user might build instead of the kit, for a measurement: FULL tables only. */
public final class RocksDbTable extends ConcurrentMapTableUpsertMetadataManager {
  private final Map<Integer, RocksDbPartition> partitions = new ConcurrentHashMap<>();

  @Override
  public BasePartitionUpsertMetadataManager getOrCreatePartitionManager(int partition) {
    return partitions.computeIfAbsent(
        partition, number -> new RocksDbPartition(_tableNameWithType, number, _context));
  }

  @Override
  public void stop() {
    partitions.values().forEach(RocksDbPartition::stop);
  }

  @Override
  public void close() throws IOException {
    for (RocksDbPartition partition : partitions.values()) {
      partition.close();
    }
  }
}
