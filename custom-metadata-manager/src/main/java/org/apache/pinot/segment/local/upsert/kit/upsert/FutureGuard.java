package org.apache.pinot.segment.local.upsert.kit.upsert;

import com.google.common.primitives.Longs;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.apache.pinot.segment.local.upsert.kit.expiry.FutureLimit;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentMetadata;
import org.apache.pinot.spi.data.DateTimeFormatSpec;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/**
 * Refuses an event that is dated too far ahead, which would freeze its key. It counts from what
 * replicas agree on: the segment's creation, or the stream's time of the events before.
 */
final class FutureGuard {
  private final Duration limit;
  private final SegmentMetadata segment;
  private final List<String> columns;
  private final @Nullable DateTimeFormatSpec[] formats;

  /** By column, a whole number up to which its values need no closer look. */
  private final long[] safe;

  FutureGuard(Duration limit, IndexSegment consuming, List<String> comparisonColumns) {
    this.limit = limit;
    columns = comparisonColumns;
    segment = consuming.getSegmentMetadata();
    Schema schema = segment.getSchema();
    formats = new DateTimeFormatSpec[columns.size()];
    safe = new long[columns.size()];
    for (int i = 0; i < formats.length; i++) {
      formats[i] = FutureLimit.formatOf(schema.getFieldSpecFor(columns.get(i)));
      safe[i] = Long.MIN_VALUE;
    }
  }

  void check(GenericRow event, int clock) {
    DateTimeFormatSpec format = clock < formats.length ? formats[clock] : null;
    Object time = format == null ? null : event.getValue(columns.get(clock));
    if (format == null
        || time == null
        || (time instanceof Number && ((Number) time).longValue() <= safe[clock])) {
      return;
    }
    long allowedMs = allowedMs();
    if (FutureLimit.millisOf(format, time) > allowedMs) {
      throw new EventRefusedException(
          columns.get(clock),
          RefusalCause.TOO_FAR_AHEAD,
          "the time "
              + time
              + " is further ahead than "
              + Setting.MAX_TIME_AHEAD.key
              + " allows, which is "
              + DurationFormatUtils.formatDurationWords(limit.toMillis(), true, true),
          null);
    } else if (time instanceof Number) {
      safe[clock] =
          Objects.requireNonNullElse(
              Longs.tryParse(format.fromMillisToFormat(allowedMs)), Long.MIN_VALUE);
    }
  }

  private long allowedMs() {
    long now = System.currentTimeMillis();
    long streamed = Math.min(segment.getLatestIngestionTimestamp(), now);
    long agreed = Math.max(segment.getIndexCreationTime(), streamed) + limit.toMillis();
    // A segment that has had no event may have been open for any length of time.
    return agreed > now ? agreed : now + (streamed > 0 ? FutureLimit.SKEW_MS : limit.toMillis());
  }
}
