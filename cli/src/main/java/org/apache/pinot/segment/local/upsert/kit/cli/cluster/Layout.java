package org.apache.pinot.segment.local.upsert.kit.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.helix.zookeeper.datamodel.ZNRecord;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.common.utils.SegmentUtils;
import org.apache.pinot.spi.utils.CommonConstants.Helix.StateModel.SegmentStateModel;
import org.apache.pinot.spi.utils.CommonConstants.Segment.Realtime.Status;
import org.jspecify.annotations.Nullable;

/** A table's segments at one moment: where they should be, where they are, and their records. */
public final class Layout {
  /** Stands for a segment that Pinot can give to no partition. */
  public static final int NO_PARTITION = -1;

  /**
   * One segment.
   *
   * @param wanted each replica's state by the ideal state
   * @param actual the same by the external view, which leaves out servers that are down
   */
  public record Segment(
      String name,
      int partition,
      SegmentZKMetadata record,
      Map<String, String> wanted,
      Map<String, String> actual) {
    /** Whether its rows are still to be decided by merging. */
    public boolean isOpen() {
      return LLCSegmentName.of(name) != null && !record.getStatus().isCompleted();
    }

    public boolean isInProgress() {
      return isOpen() && record.getStatus() == Status.IN_PROGRESS;
    }

    public boolean isConsumedSomewhere() {
      return actual.containsValue(SegmentStateModel.CONSUMING);
    }
  }

  private final Map<String, Segment> segments = new TreeMap<>();
  private final Set<String> running = new HashSet<>();
  private final boolean hasLeftovers;

  @SuppressWarnings("NullAway") // Pinot takes any partition column for null.
  Layout(JsonNode wanted, JsonNode actual, JsonNode records) {
    actual.forEach(
        replicas -> running.addAll(Maps.filterValues(texts(replicas), Layout::serves).keySet()));
    hasLeftovers =
        actual
            .propertyStream()
            .anyMatch(
                segment ->
                    !wanted.has(segment.getKey())
                        && texts(segment.getValue()).values().stream().anyMatch(Layout::serves));
    for (Map.Entry<String, JsonNode> replicas : wanted.properties()) {
      String name = replicas.getKey();
      // One that is being deleted has lost its record.
      if (records.has(name)) {
        ZNRecord fields = new ZNRecord(name);
        fields.setSimpleFields(texts(records.path(name)));
        SegmentZKMetadata record = new SegmentZKMetadata(fields);
        Integer named = SegmentUtils.getPartitionIdFromSegmentName(name);
        Integer partition =
            named != null ? named : SegmentUtils.getSegmentPartitionId(record, null);
        segments.put(
            name,
            new Segment(
                name,
                Objects.requireNonNullElse(partition, NO_PARTITION),
                record,
                texts(replicas.getValue()),
                texts(actual.path(name))));
      }
    }
  }

  private static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new TreeMap<>();
    object.forEachEntry((name, value) -> texts.put(name, value.asText()));
    return texts;
  }

  public List<Segment> segments(Predicate<Segment> filter) {
    return segments.values().stream().filter(filter).toList();
  }

  /** Also of a segment that was made after this moment. */
  public int partitionOf(String segment) {
    Segment known = segments.get(segment);
    return known != null
        ? known.partition()
        : Objects.requireNonNullElse(
            SegmentUtils.getPartitionIdFromSegmentName(segment), NO_PARTITION);
  }

  /** How many servers answer queries for the partition. */
  public int replicasOf(int partition) {
    return segments.values().stream()
        .filter(each -> each.partition() == partition)
        .mapToInt(each -> (int) each.actual().values().stream().filter(Layout::serves).count())
        .max()
        .orElse(0);
  }

  /** Pinot leaves a segment that no replica could consume behind, once it has made another. */
  public boolean isAbandoned(Segment segment) {
    return segment.wanted().values().stream().noneMatch(Layout::serves)
        && segments.values().stream()
            .anyMatch(
                other ->
                    other.partition() == segment.partition()
                        && LLCSegmentName.of(other.name()) != null
                        && other.record().getCreationTime() > segment.record().getCreationTime());
  }

  /** Whether the server has any of the table's segments. */
  public boolean isRunning(String server) {
    return running.contains(server);
  }

  /** Whether a server still has a segment that has been deleted. */
  public boolean hasLeftovers() {
    return hasLeftovers;
  }

  public int mostReplicas() {
    return segments.values().stream().mapToInt(each -> each.wanted().size()).max().orElse(1);
  }

  public static boolean serves(@Nullable String state) {
    return SegmentStateModel.ONLINE.equals(state) || SegmentStateModel.CONSUMING.equals(state);
  }
}
