package org.apache.pinot.segment.local.upsert.kit.cli.verify;

import com.google.common.collect.SetMultimap;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Finds the keys of a slice that are stored in more than one partition. */
final class KeyChecks {
  private final KeySlice slice;
  private final Verdicts verdicts;

  KeyChecks(KeySlice slice, Verdicts verdicts) {
    this.slice = slice;
    this.verdicts = verdicts;
  }

  /** A key that only one partition still shows is noted, since its delete may have gone astray. */
  void run() {
    SetMultimap<String, String> segments = slice.segmentsOfKeys(true);
    if (slice.isCut(segments.values())) {
      verdicts.unchecked("the partitions of some keys, whose rows are too many for one query");
    }
    List<String> spread =
        segments.keySet().stream()
            .filter(key -> partitionsOf(segments.get(key)).size() > 1)
            .toList();
    if (spread.isEmpty()) {
      return;
    }
    SetMultimap<String, String> visible = slice.segmentsOfKeys(false);
    for (String key : spread) {
      Set<Integer> partitions = partitionsOf(visible.get(key));
      if (partitions.size() > 1) {
        verdicts.add(
            Verdicts.Kind.SEVERAL_PARTITIONS,
            key,
            "partitions " + StringUtils.join(partitions, ", "));
      } else if (partitions.size() == 1) {
        verdicts.deletedElsewhere(key);
      }
    }
  }

  private Set<Integer> partitionsOf(Set<String> segments) {
    return segments.stream()
        .map(slice.layout::partitionOf)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
