package org.apache.pinot.segment.local.upsert.kit.expiry;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.DoubleAccumulator;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.DateTimeFormatSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Which times are too far ahead to move a TTL's watermark: those past {@code ttl.futureLimit} from
 * a segment's creation, or else those that were ahead of the clock when they came.
 */
public final class FutureLimit {
  /** Clocks that are this close count as right, so that replicas need not agree to the second. */
  public static final long SKEW_MS = Duration.ofMinutes(1).toMillis();

  private final @Nullable DateTimeFormatSpec format;
  private final @Nullable Duration limit;

  private FutureLimit(@Nullable DateTimeFormatSpec format, @Nullable Duration limit) {
    this.format = format;
    this.limit = limit;
  }

  /** Takes the column by which keys expire, or null if none do. */
  public static FutureLimit of(Settings settings, @Nullable FieldSpec time, Problems problems) {
    String key = Setting.FUTURE_LIMIT.key;
    DateTimeFormatSpec format = time == null ? null : numericFormatOf(time);
    if (settings.has(Setting.FUTURE_LIMIT) && time == null) {
      problems.add(key, "no key of this table expires", "Remove it");
    } else if (settings.has(Setting.FUTURE_LIMIT) && time != null && format == null) {
      problems.add(
          key,
          "'" + time.getName() + "' is not a numeric time, so it cannot be compared with the clock",
          "Remove it, or declare the column in dateTimeFieldSpecs");
    }
    return new FutureLimit(format, settings.futureLimit.orElse(null));
  }

  /** Null unless the schema declares the column to be a time. */
  public static @Nullable DateTimeFormatSpec formatOf(FieldSpec time) {
    if (time.getDataType() == DataType.TIMESTAMP) {
      return DateTimeFormatSpec.forEpoch("MILLISECONDS");
    }
    return time instanceof DateTimeFieldSpec ? ((DateTimeFieldSpec) time).getFormatSpec() : null;
  }

  private static @Nullable DateTimeFormatSpec numericFormatOf(FieldSpec time) {
    DateTimeFormatSpec format =
        time.getDataType().getStoredType().isNumeric() ? formatOf(time) : null;
    return format != null && StringUtils.isNumeric(format.fromMillisToFormat(0)) ? format : null;
  }

  public boolean isOn() {
    return format != null;
  }

  /**
   * The highest time that counts, in the column's own unit, of an event that came at this moment.
   */
  public double highestFor(long segmentCreationMs, long arrivalMs) {
    long highest =
        limit == null
            ? Math.max(segmentCreationMs, arrivalMs) + SKEW_MS
            : segmentCreationMs + limit.toMillis();
    return format == null
        ? Double.POSITIVE_INFINITY
        : Double.parseDouble(format.fromMillisToFormat(Math.max(0, highest)));
  }

  /** A saved watermark, unless a time from the future has spoilt it; the segments then give it. */
  double ifSound(double saved, double otherwise) {
    long now = System.currentTimeMillis();
    return saved <= highestFor(now, now) ? saved : otherwise;
  }

  /** The segment's highest time that counts. It reads the rows only if some time does not. */
  public double highestIn(IndexSegment segment, IndexedColumns columns, PinotServer server) {
    String name = segment.getSegmentName();
    double allowed =
        isOn()
            ? highestFor(server.creationTimeOf(name), server.lastChangeOf(name))
            : Double.POSITIVE_INFINITY;
    double stated = columns.highestIn(segment);
    if (stated <= allowed && stated < Double.POSITIVE_INFINITY) {
      return stated;
    }
    DoubleAccumulator highest = new DoubleAccumulator(Math::max, Double.NEGATIVE_INFINITY);
    try (SegmentRows rows = new SegmentRows(segment, columns, 0)) {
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

  /** The lowest number for a value that is no time. */
  public static long millisOf(DateTimeFormatSpec format, Object time) {
    try {
      return format.fromFormatToMillis(
          time instanceof Number ? Long.toString(((Number) time).longValue()) : time.toString());
    } catch (IllegalArgumentException noTime) {
      return Long.MIN_VALUE;
    }
  }
}
