package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.Collection;
import java.util.Comparator;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.pinot.common.utils.LLCSegmentName;

/** Finds the partitions that a table's topic has gained, to which some keys have then moved. */
public final class AddedPartitions {
  private static final Pattern STREAM_TIME = Pattern.compile("__\\d{8}T\\d{4}Z$");

  private AddedPartitions() {}

  /**
   * Those whose first segment is newer than another partition's oldest, until retention drops it.
   */
  public static Set<Integer> among(Collection<String> segments) {
    // An upload may have a stream's name with any last part, and an old date.
    Collection<LLCSegmentName> names =
        segments.stream()
            .filter(name -> STREAM_TIME.matcher(name).find())
            .map(LLCSegmentName::of)
            .filter(Objects::nonNull)
            .collect(
                Collectors.toMap(
                    LLCSegmentName::getPartitionGroupId,
                    name -> name,
                    BinaryOperator.minBy(
                        Comparator.comparingInt(LLCSegmentName::getSequenceNumber))))
            .values();
    String oldest =
        names.stream()
            .map(LLCSegmentName::getCreationTime)
            .min(Comparator.naturalOrder())
            .orElse("");
    return names.stream()
        .filter(
            name -> name.getSequenceNumber() == 0 && name.getCreationTime().compareTo(oldest) > 0)
        .map(LLCSegmentName::getPartitionGroupId)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
