package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.jspecify.annotations.Nullable;

/** Compares a routing with where a table's stored keys are. */
public final class RoutingCheck {
  private static final int ROWS_A_SEGMENT = 200;
  private static final int MOST_SEGMENTS = 100;
  private static final int ENOUGH_KEYS = 100;

  /** A wrong routing misses every second key or more. A few may have been sent astray. */
  private static final double MOST_MISSES = 0.02;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Sample(int partition, @Nullable Object[] row) {}

  private RoutingCheck() {}

  /** Refuses unless it fits, and says whether there were enough keys to be sure. */
  public static boolean require(Routing routing, List<StoredRows.Copy> copies) {
    if (routing.partitions == 1) {
      return true;
    }
    RowForm form = routing.form;
    Map<ByteBuffer, Sample> byKey = new HashMap<>();
    for (StoredRows.Copy copy :
        Lists.reverse(copies).stream()
            .filter(each -> each.docs > 0)
            .limit(MOST_SEGMENTS)
            .toList()) {
      try (SegmentReader reader = new SegmentReader(copy.files, form)) {
        for (int docId = 0; docId < copy.docs; docId += 1 + copy.docs / ROWS_A_SEGMENT) {
          @Nullable Object[] row = reader.row(docId);
          // A tombstone may lack the columns, or have cleared a key out of a wrong partition.
          if (!form.isDeleted(row)) {
            byKey.put(ByteBuffer.wrap(form.keyOf(row)), new Sample(copy.segment.partition(), row));
          }
        }
      }
    }
    Collection<Sample> samples = byKey.values();
    long misses = misses(routing, samples);
    if (misses > MOST_MISSES * samples.size()) {
      throw new Refusal(
          routing
              + " does not fit the table: "
              + Text.count(misses)
              + " of "
              + Text.count(samples.size(), "stored key")
              + " are in another partition. "
              + routing.alternatives().stream()
                  .filter(other -> misses(other, samples) <= MOST_MISSES * samples.size())
                  .findFirst()
                  .map(other -> "They fit " + other)
                  .orElse(
                      "Say how the producer chooses; if the topic has gained partitions, rebuild"
                          + " the table"));
    }
    return samples.size() >= ENOUGH_KEYS;
  }

  private static long misses(Routing routing, Collection<Sample> samples) {
    try {
      return samples.stream()
          .filter(sample -> routing.partitionOf(sample.row) != sample.partition)
          .count();
    } catch (EventRefusedException notANumber) {
      return samples.size();
    }
  }
}
