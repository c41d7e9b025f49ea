package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.pinot.common.utils.LLCSegmentName;

/** Finds the partitions that a table's topic has gained, to which some keys have then moved. */
public final class AddedPartitions {
  private AddedPartitions() {}

  /**
   * Those whose first segment is newer than another partition's oldest, until retention drops it.
   */
  public static Set<Integer> among(Collection<String> segments) {
    List<LLCSegmentName> names =
        segments.stream()
            .map(LLCSegmentName::of)
            .filter(Objects::nonNull)
            .collect(Collectors.toList());
    long oldest = names.stream().mapToLong(LLCSegmentName::getCreationTimeMs).min().orElse(0);
    return names.stream()
        .filter(name -> name.getSequenceNumber() == 0 && name.getCreationTimeMs() > oldest)
        .map(LLCSegmentName::getPartitionGroupId)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
