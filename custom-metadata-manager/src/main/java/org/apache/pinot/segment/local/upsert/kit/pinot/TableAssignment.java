package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.helix.HelixDataAccessor;
import org.apache.helix.HelixManager;
import org.apache.helix.HelixProperty;
import org.apache.helix.PropertyKey;
import org.apache.helix.model.IdealState;
import org.apache.pinot.common.metadata.ZKMetadataProvider;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.common.utils.SegmentUtils;
import org.apache.pinot.spi.utils.CommonConstants.Helix.StateModel.SegmentStateModel;
import org.jspecify.annotations.Nullable;

/** A table's finished segments, by partition, from Helix's ideal state. */
public final class TableAssignment {
  private final String table;
  private final @Nullable HelixManager helix;
  private HelixProperty.@Nullable Stat readAt;
  private Map<String, Integer> partitionOf = Map.of();
  private Map<Integer, Map<String, Boolean>> byPartition = Map.of();

  /** Without Helix, no segment is known to be anywhere. */
  public TableAssignment(String table, @Nullable HelixManager helix) {
    this.table = table;
    this.helix = helix;
  }

  /** Those that any server should have, each with whether this one should. */
  synchronized Map<String, Boolean> finishedSegments(int partition) {
    if (helix != null) {
      HelixDataAccessor accessor = helix.getHelixDataAccessor();
      PropertyKey key = accessor.keyBuilder().idealStates(table);
      // The state can be megabytes long, and its version is a few bytes.
      HelixProperty.Stat stat = accessor.getPropertyStat(key);
      if (stat == null || !stat.equals(readAt)) {
        read(Objects.requireNonNull(accessor.getProperty(key), "There is no ideal state"), helix);
        readAt = stat;
      }
    }
    return byPartition.getOrDefault(partition, Map.of());
  }

  private void read(IdealState state, HelixManager cluster) {
    Map<String, Integer> partitions = new HashMap<>();
    Map<Integer, Map<String, Boolean>> segments = new HashMap<>();
    state
        .getRecord()
        .getMapFields()
        .forEach(
            (name, replicas) -> {
              Integer partition =
                  replicas.containsValue(SegmentStateModel.ONLINE)
                      ? findPartition(name, cluster)
                      : null;
              if (partition != null) {
                boolean here =
                    state.isEnabled()
                        && SegmentStateModel.ONLINE.equals(replicas.get(cluster.getInstanceName()));
                partitions.put(name, partition);
                segments.computeIfAbsent(partition, unused -> new HashMap<>()).put(name, here);
              }
            });
    partitionOf = partitions;
    byPartition = segments;
  }

  /** Null for a segment that is being deleted, or that Pinot could give to no partition. */
  @SuppressWarnings("NullAway") // Pinot takes any partition column for null.
  private @Nullable Integer findPartition(String name, HelixManager cluster) {
    Integer known = partitionOf.get(name);
    if (known == null) {
      known = SegmentUtils.getPartitionIdFromSegmentName(name);
    }
    if (known != null) {
      return known;
    }
    SegmentZKMetadata metadata =
        ZKMetadataProvider.getSegmentZKMetadata(cluster.getHelixPropertyStore(), table, name);
    return metadata == null ? null : SegmentUtils.getSegmentPartitionId(metadata, null);
  }
}
