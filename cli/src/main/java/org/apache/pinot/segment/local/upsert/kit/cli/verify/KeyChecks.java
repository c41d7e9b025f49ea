package org.apache.pinot.segment.local.upsert.kit.cli.verify;

import com.google.common.collect.SetMultimap;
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

  /** Superseded rows count, since a key that is deleted in one partition lives on in the other. */
  void run() {
    SetMultimap<String, String> segments = slice.segmentsOfKeys();
    if (slice.isCut(segments.values())) {
      verdicts.unchecked("the partitions of some keys, whose rows are too many for one query");
    }
    for (String key : segments.keySet()) {
      Set<Integer> partitions =
          segments.get(key).stream()
              .map(slice.layout::partitionOf)
              .collect(Collectors.toCollection(TreeSet::new));
      if (partitions.size() > 1) {
        verdicts.add(
            Verdicts.Kind.SEVERAL_PARTITIONS,
            key,
            "partitions " + StringUtils.join(partitions, ", "));
      }
    }
  }
}
