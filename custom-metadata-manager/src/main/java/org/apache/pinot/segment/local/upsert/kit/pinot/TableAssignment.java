package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.helix.AccessOption;
import org.apache.helix.HelixDataAccessor;
import org.apache.helix.HelixManager;
import org.apache.helix.HelixProperty;
import org.apache.helix.PropertyKey;
import org.apache.helix.model.IdealState;
import org.apache.helix.zookeeper.datamodel.ZNRecord;
import org.apache.pinot.common.metadata.ZKMetadataProvider;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.common.utils.SegmentUtils;
import org.apache.pinot.spi.utils.CommonConstants.Helix.StateModel.SegmentStateModel;
import org.jspecify.annotations.Nullable;

/** A table's finished segments, by partition, from Helix's ideal state. */
public final class TableAssignment {
  private final String table;
  private final HelixManager helix;
  private HelixProperty.@Nullable Stat readAt;
  private Map<String, Integer> partitionOf = Map.of();
  private Map<Integer, Map<String, Boolean>> byPartition = Map.of();
  private Set<String> elsewhere = Set.of();
  private Map<String, Map<String, String>> states = Map.of();
  private @Nullable Integer addedPartitions;

  public TableAssignment(String table, HelixManager helix) {
    this.table = table;
    this.helix = helix;
  }

  /** Those that any server should have, each with whether this one should. */
  synchronized Map<String, Boolean> finishedSegments(int partition) {
    refresh();
    return byPartition.getOrDefault(partition, Map.of());
  }

  /** Whether the state lists the segment, and not for this server. */
  synchronized boolean isElsewhere(String segment) {
    refresh();
    return elsewhere.contains(segment);
  }

  synchronized int addedPartitions() {
    refresh();
    if (addedPartitions == null) {
      addedPartitions = AddedPartitions.among(states.keySet()).size();
    }
    return addedPartitions;
  }

  /** The segments whose consumers have stopped on this server. */
  synchronized Set<String> stoppedHere() {
    refresh();
    return Set.copyOf(Maps.filterValues(states, this::isOfflineHere).keySet());
  }

  private boolean isOfflineHere(@Nullable Map<String, String> replicas) {
    return replicas != null
        && SegmentStateModel.OFFLINE.equals(replicas.get(helix.getInstanceName()));
  }

  /** Does nothing if the partition has moved on, or a pause has ended the segment. */
  void consumeAgain(String segment) {
    HelixDataAccessor accessor = helix.getHelixDataAccessor();
    accessor
        .getBaseDataAccessor()
        .update(
            accessor.keyBuilder().idealStates(table).getPath(),
            state -> {
              if (state == null
                  || !isOfflineHere(state.getMapField(segment))
                  || !isCurrent(segment, state)) {
                return null;
              }
              state.getMapField(segment).put(helix.getInstanceName(), SegmentStateModel.CONSUMING);
              return state;
            },
            AccessOption.PERSISTENT);
  }

  private static boolean isCurrent(String segment, ZNRecord state) {
    LLCSegmentName name = LLCSegmentName.of(segment);
    return name != null
        && !state.getBooleanField("isTablePaused", false)
        && state.getMapFields().keySet().stream()
            .map(LLCSegmentName::of)
            .noneMatch(
                other ->
                    other != null
                        && other.getPartitionGroupId() == name.getPartitionGroupId()
                        && other.getSequenceNumber() > name.getSequenceNumber());
  }

  /**
   * The servers that have the partition's newest stream segment; none if this one has any of it.
   */
  synchronized List<String> heirsOf(int partition) {
    refresh();
    List<LLCSegmentName> segments =
        states.keySet().stream()
            .map(LLCSegmentName::of)
            .filter(name -> name != null && name.getPartitionGroupId() == partition)
            .sorted()
            .collect(Collectors.toList());
    if (segments.isEmpty()
        || !segments.stream().allMatch(name -> elsewhere.contains(name.getSegmentName()))) {
      return List.of();
    }
    Set<String> servers =
        states.getOrDefault(segments.get(segments.size() - 1).getSegmentName(), Map.of()).keySet();
    // A disabled table is on no server, and has not moved.
    return servers.contains(helix.getInstanceName()) ? List.of() : List.copyOf(servers);
  }

  private void refresh() {
    HelixDataAccessor accessor = helix.getHelixDataAccessor();
    PropertyKey key = accessor.keyBuilder().idealStates(table);
    // The state can be megabytes long, and its version is a few bytes.
    HelixProperty.Stat stat = accessor.getPropertyStat(key);
    if (stat == null || !stat.equals(readAt)) {
      read(Objects.requireNonNull(accessor.getProperty(key), "There is no ideal state"));
      readAt = stat;
    }
  }

  private void read(IdealState state) {
    Map<String, Integer> partitions = new HashMap<>();
    Map<Integer, Map<String, Boolean>> segments = new HashMap<>();
    Set<String> notHere = new HashSet<>();
    for (Map.Entry<String, Map<String, String>> segment :
        state.getRecord().getMapFields().entrySet()) {
      String name = segment.getKey();
      String wantedHere =
          state.isEnabled() ? segment.getValue().get(helix.getInstanceName()) : null;
      if (wantedHere == null) {
        notHere.add(name);
      }
      Integer partition =
          segment.getValue().containsValue(SegmentStateModel.ONLINE) ? findPartition(name) : null;
      if (partition != null) {
        partitions.put(name, partition);
        segments
            .computeIfAbsent(partition, unused -> new HashMap<>())
            .put(name, SegmentStateModel.ONLINE.equals(wantedHere));
      }
    }
    partitionOf = partitions;
    byPartition = segments;
    elsewhere = notHere;
    states = state.getRecord().getMapFields();
    addedPartitions = null;
  }

  /** Null for a segment that is being deleted, or that Pinot could give to no partition. */
  @SuppressWarnings("NullAway") // Pinot takes any partition column for null.
  private @Nullable Integer findPartition(String name) {
    Integer known = partitionOf.get(name);
    if (known == null) {
      known = SegmentUtils.getPartitionIdFromSegmentName(name);
    }
    if (known != null) {
      return known;
    }
    SegmentZKMetadata metadata =
        ZKMetadataProvider.getSegmentZKMetadata(helix.getHelixPropertyStore(), table, name);
    return metadata == null ? null : SegmentUtils.getSegmentPartitionId(metadata, null);
  }
}
