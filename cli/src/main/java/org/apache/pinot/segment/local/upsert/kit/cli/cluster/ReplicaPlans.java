package org.apache.pinot.segment.local.upsert.kit.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.common.utils.SegmentUtils;
import org.apache.pinot.segment.local.upsert.kit.function.PlanFunction;
import org.apache.pinot.segment.local.upsert.kit.upsert.ChosenPlan;

/** Asks the replicas of a PARTIAL table by which plan they merge their consuming segments. */
public final class ReplicaPlans {
  /** A broker takes the replicas in turn, and other queries take turns too. */
  public static final int TRIES_A_REPLICA = 8;

  /**
   * What one replica says of one partition.
   *
   * @param segment empty if the kit does not merge the partition there, as are the next two
   */
  public record Plan(
      String host, int partition, String segment, String fingerprint, String source) {
    public boolean isFrom(ChosenPlan.Source settings) {
      return source.equals(settings.name());
    }
  }

  private ReplicaPlans() {}

  /** A partition without a stored row cannot be asked, and has merged nothing. */
  public static Collection<Plan> of(RunningTable table, Layout layout) {
    Map<List<Object>, Plan> plans = new LinkedHashMap<>();
    for (int tried = 0; tried < layout.mostReplicas() * TRIES_A_REPLICA; tried++) {
      for (JsonNode row :
          table.select(
              true,
              "DISTINCT $hostName, $segmentName, " + PlanFunction.NAME + "($segmentName)",
              "WHERE $docId = 0 LIMIT 1000000")) {
        String segment = row.path(1).asText();
        // The function knows a partition by a segment's name.
        Integer partition = SegmentUtils.getPartitionIdFromSegmentName(segment);
        List<String> parts = Splitter.on(',').splitToList(row.path(2).asText() + ",,");
        if (partition != null && (LLCSegmentName.of(segment) != null || !parts.get(0).isEmpty())) {
          String host = row.path(0).asText();
          plans.put(
              List.of(partition, host),
              new Plan(host, partition, parts.get(0), parts.get(1), parts.get(2)));
        }
      }
      Map<Integer, Long> heard =
          plans.values().stream()
              .collect(Collectors.groupingBy(Plan::partition, Collectors.counting()));
      if (tried + 1 >= layout.mostReplicas()
          && heard.entrySet().stream()
              .allMatch(each -> each.getValue() >= layout.replicasOf(each.getKey()))) {
        break;
      }
    }
    return plans.values();
  }
}
