package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.RangeSet;
import com.google.common.hash.Hashing;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;

/**
 * One piece of work on a table, however many runs it takes.
 *
 * @param id the same for the same work
 * @param done the words whose rows earlier runs have written
 */
public record Job(String verb, String id, RangeSet<Long> done) {
  public static Job of(String verb, String id) {
    return new Job(verb, id, ImmutableRangeSet.of());
  }

  public static String idOf(Object... parts) {
    return "%016x"
        .formatted(Hashing.murmur3_128().hashUnencodedChars(JsonText.write(parts)).asLong());
  }
}
