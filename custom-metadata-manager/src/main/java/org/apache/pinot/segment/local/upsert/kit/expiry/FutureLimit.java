package org.apache.pinot.segment.local.upsert.kit.expiry;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.DoubleAccumulator;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.DateTimeFormatSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** The setting {@code ttl.futureLimit}: which times are too far ahead to move a TTL's watermark. */
public final class FutureLimit {
  private static final FutureLimit OFF = new FutureLimit(null, Duration.ZERO);

  private final @Nullable DateTimeFormatSpec format;
  private final Duration limit;

  private FutureLimit(@Nullable DateTimeFormatSpec format, Duration limit) {
    this.format = format;
    this.limit = limit;
  }

  /** Takes the column by which keys expire, or null if none do. */
  public static FutureLimit of(Settings settings, @Nullable FieldSpec time, Problems problems) {
    String key = Setting.FUTURE_LIMIT.key;
    DateTimeFormatSpec format = time == null ? null : formatOf(time);
    if (!settings.has(Setting.FUTURE_LIMIT)) {
      if (time != null && format != null) {
        problems.warn(
            key,
            "one event with a far-future '" + time.getName() + "' would expire every key at once",
            "Set it to 2d, or to more than a segment consumes for");
      }
    } else if (time == null) {
      problems.add(key, "no key of this table expires", "Remove it");
    } else if (format == null) {
      problems.add(
          key,
          "'" + time.getName() + "' is not a numeric time, so it cannot be compared with the clock",
          "Remove it, or declare the column in dateTimeFieldSpecs");
    }
    return settings.futureLimit.map(limit -> new FutureLimit(format, limit)).orElse(OFF);
  }

  private static @Nullable DateTimeFormatSpec formatOf(FieldSpec time) {
    if (!time.getDataType().getStoredType().isNumeric()) {
      return null;
    } else if (time instanceof DateTimeFieldSpec) {
      DateTimeFormatSpec format = ((DateTimeFieldSpec) time).getFormatSpec();
      return time.getDataType() == DataType.TIMESTAMP
          ? DateTimeFormatSpec.forEpoch("MILLISECONDS")
          : numeric(format);
    }
    return time.getDataType() == DataType.TIMESTAMP
        ? DateTimeFormatSpec.forEpoch("MILLISECONDS")
        : null;
  }

  private static @Nullable DateTimeFormatSpec numeric(DateTimeFormatSpec format) {
    return StringUtils.isNumeric(format.fromMillisToFormat(0)) ? format : null;
  }

  public boolean isOn() {
    return format != null;
  }

  /** The highest time that counts in a segment created then, in the column's own unit. */
  public double highestFor(long creationTimeMs) {
    return format == null
        ? Double.POSITIVE_INFINITY
        : Double.parseDouble(
            format.fromMillisToFormat(Math.max(0, creationTimeMs) + limit.toMillis()));
  }

  /** The segment's highest time that counts. It reads the rows only if some time does not. */
  public double highestIn(IndexSegment segment, IndexedColumns columns, long creationTimeMs) {
    double allowed = highestFor(creationTimeMs);
    double stated = columns.highestIn(segment);
    if (stated <= allowed && stated < Double.POSITIVE_INFINITY) {
      return stated;
    }
    DoubleAccumulator highest = new DoubleAccumulator(Math::max, Double.NEGATIVE_INFINITY);
    try (SegmentRows rows = new SegmentRows(segment, columns, creationTimeMs)) {
      rows.forEachBatch(
          SegmentRows.allDocs(segment),
          batch ->
              Arrays.stream(batch.comparisons, 0, batch.count)
                  .mapToDouble(columns.comparisons()::toDouble)
                  .filter(time -> time <= allowed)
                  .forEach(highest::accumulate));
    }
    return highest.get();
  }
}
