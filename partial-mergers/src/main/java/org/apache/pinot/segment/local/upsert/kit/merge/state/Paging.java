package org.apache.pinot.segment.local.upsert.kit.merge.state;

import com.google.common.hash.Hashing;
import java.util.function.LongSupplier;

/**
 * Decides when a row is a page: one that keeps its part of the history, so that the next need not.
 */
public final class Paging {
  private static final int FEWEST_EVENTS = 16;
  private static final int USUAL_BYTES = 280;
  private static final int MOST_BYTES = 2048;
  private static final int SPARE_RUNS = 32;
  private static final int TEXT_ID_BYTES = 10;
  private static final int LOGGED_TIME_BYTES = 3;

  private Paging() {}

  /** Gives the bytes of a state, whose key is asked for only if it is a page. */
  public static byte[] write(RowState state, int keep, boolean isTombstone, LongSupplier key) {
    state.writes++;
    if (!isFull(state, keep, isTombstone)) {
      return StateFormat.write(state);
    }
    for (AppliedIds ids : state.ids) {
      ids.leaving = Math.max(0, ids.runs.size() - (ids.numbered ? keep : 0));
    }
    long hash =
        Hashing.murmur3_128()
            .newHasher()
            .putLong(key.getAsLong())
            .putBytes(StateFormat.write(state))
            .hash()
            .asLong();
    state.name = hash | 1;
    return StateFormat.write(state);
  }

  private static boolean isFull(RowState state, int keep, boolean isTombstone) {
    long textIds = 0;
    long runs = 0;
    for (AppliedIds ids : state.ids) {
      textIds += ids.numbered ? 0 : ids.runs.size();
      runs = Math.max(runs, ids.runs.size());
    }
    if (isTombstone) {
      // As a page it would outlast its own expiry, so only a flood of deletes makes it one.
      return runs > 2L * (keep + SPARE_RUNS);
    }
    long bytes = textIds * TEXT_ID_BYTES;
    for (LoggedEvent event : state.log) {
      bytes += LOGGED_TIME_BYTES + event.values.length;
    }
    long events = Math.max(textIds, state.log.size());
    return events >= keep
        || bytes >= (events >= FEWEST_EVENTS ? USUAL_BYTES : MOST_BYTES)
        || runs >= (long) keep + Math.min(keep, SPARE_RUNS);
  }

  /** About the average bytes of a state with whole-number times, besides its columns' times. */
  public static long estimate(long events, int keep, int idBytes, int logBytes) {
    int each = idBytes + logBytes;
    long perPage = each == 0 ? events : Math.min(keep, Math.max(FEWEST_EVENTS, USUAL_BYTES / each));
    return events <= perPage
        ? 24 + events * each
        : 42 + (perPage + 1) * each / 2 + (idBytes == 0 ? 0 : keep * 3 / 2);
  }
}
