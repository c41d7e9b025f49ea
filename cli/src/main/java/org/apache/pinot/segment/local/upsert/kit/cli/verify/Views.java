package org.apache.pinot.segment.local.upsert.kit.cli.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ReplicaPlans;
import org.jspecify.annotations.Nullable;

/** One reading of some rows from every replica that the broker could be brought to ask. */
final class Views {
  /**
   * Stands for the replica behind an answer that has no row of a partition, and so names no host.
   */
  private static final String WITHOUT_ROWS = "a replica without rows";

  /** By partition, host and key. */
  private final Map<Integer, Map<String, Map<String, Set<KeySlice.Row>>>> views = new TreeMap<>();

  private boolean cut;

  /** Asks until each replica of each partition has answered, or it has tried often enough. */
  Views(KeySlice slice, Supplier<List<KeySlice.Row>> query) {
    Layout layout = slice.layout;
    List<Set<Integer>> answered = new ArrayList<>();
    int replicas = layout.mostReplicas();
    while (answered.size() < replicas
        || (answered.size() < replicas * ReplicaPlans.TRIES_A_REPLICA
            && !unheard(layout).isEmpty())) {
      List<KeySlice.Row> rows = query.get();
      cut |= slice.isCut(rows);
      Map<Integer, List<KeySlice.Row>> byPartition =
          rows.stream().collect(Collectors.groupingBy(row -> layout.partitionOf(row.segment())));
      byPartition.forEach(this::put);
      answered.add(byPartition.keySet());
    }
    for (int partition : unheard(layout)) {
      if (!answered.get(answered.size() - 1).contains(partition)
          || !answered.get(answered.size() - 2).contains(partition)) {
        hostsOf(partition).put(WITHOUT_ROWS, Map.of());
      }
    }
  }

  private void put(int partition, List<KeySlice.Row> rows) {
    rows.stream()
        .collect(
            Collectors.groupingBy(
                KeySlice.Row::host, Collectors.groupingBy(KeySlice.Row::key, Collectors.toSet())))
        .forEach(hostsOf(partition)::put);
  }

  Set<Integer> partitions() {
    return views.keySet();
  }

  Map<String, Map<String, Set<KeySlice.Row>>> hostsOf(int partition) {
    return views.computeIfAbsent(partition, unused -> new TreeMap<>());
  }

  /** Null if that replica has not answered. */
  @Nullable Set<KeySlice.Row> rowsOf(int partition, String host, String key) {
    Map<String, Set<KeySlice.Row>> keys = views.getOrDefault(partition, Map.of()).get(host);
    return keys == null ? null : keys.getOrDefault(key, Set.of());
  }

  /** The partitions with rows of which some replica has not answered. */
  List<Integer> unheard(Layout layout) {
    return views.keySet().stream()
        .filter(partition -> hostsOf(partition).size() < layout.replicasOf(partition))
        .toList();
  }

  boolean isCut() {
    return cut;
  }
}
