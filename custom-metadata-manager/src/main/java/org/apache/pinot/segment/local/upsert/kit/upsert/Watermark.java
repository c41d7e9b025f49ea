package org.apache.pinot.segment.local.upsert.kit.upsert;

import com.google.common.primitives.Longs;
import java.io.File;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.pinot.segment.local.upsert.kit.partition.AtomicFiles;
import org.apache.pinot.segment.local.upsert.kit.partition.FutureLimit;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.utils.WatermarkUtils;
import org.apache.pinot.segment.spi.ColumnMetadata;
import org.apache.pinot.segment.spi.IndexSegment;

/**
 * The comparison value from which both TTLs count. It is what Pinot's watermark file holds, so a
 * restart, and an event that is consumed again, find the keys that were there the first time.
 */
final class Watermark {
  private final Core core;
  private final File file;
  private final Map<TrackedSegment, Double> counted = new WeakHashMap<>();
  private volatile double value;

  Watermark(Core core, File file) {
    this.core = core;
    this.file = file;
    value = WatermarkUtils.loadWatermark(file, Double.NEGATIVE_INFINITY);
  }

  double value() {
    return value;
  }

  double keysExpireBelow() {
    return expiry(core.table.metadataTtl);
  }

  double tombstonesExpireBelow() {
    return expiry(core.table.deletedKeysTtl);
  }

  /** No key at or above this value has left the index by a TTL. */
  double forgottenBelow() {
    return Math.max(keysExpireBelow(), tombstonesExpireBelow());
  }

  private double expiry(double ttl) {
    return ttl > 0 ? value - ttl : Double.NEGATIVE_INFINITY;
  }

  /**
   * Counts the rows that came before every event which can still be consumed again: those of
   * segments that had arrived when the last committed one began. No segment may change meanwhile.
   */
  void advance() throws IOException {
    int consuming =
        core.store.segments(TrackedSegment::isConsuming).stream()
            .mapToInt(each -> each.sequence)
            .min()
            .orElse(Integer.MAX_VALUE);
    List<TrackedSegment> sealed =
        core.store.segments(each -> each.isSealed() && each.sequence < consuming);
    Optional<TrackedSegment> last =
        sealed.stream()
            .filter(each -> each.sequence != TrackedSegment.UPLOADED)
            .max(Comparator.comparingInt(each -> each.sequence));
    double highest = value;
    for (TrackedSegment each : last.isEmpty() ? List.<TrackedSegment>of() : sealed) {
      double its = countedIn(each);
      if (its > highest
          && its < Double.POSITIVE_INFINITY
          && core.server.arrivalTimeOf(each.name) <= last.get().creationTime) {
        highest = its;
      }
    }
    if (highest > value) {
      AtomicFiles.write(file, Longs.toByteArray(Double.doubleToLongBits(highest)));
      value = highest;
    }
  }

  private double countedIn(TrackedSegment sealed) {
    FutureLimit limit = core.table.futureLimit;
    return limit.isOn()
        ? counted.computeIfAbsent(
            sealed,
            each ->
                limit.highestIn(
                    each.segment(), core.table.columns, core.server.creationTimeOf(each.name)))
        : highestOf(sealed.segment());
  }

  /** Infinite if the segment does not say. */
  double highestOf(IndexSegment segment) {
    Object highest = metadataOf(segment).getMaxValue();
    return highest instanceof Number ? ((Number) highest).doubleValue() : Double.POSITIVE_INFINITY;
  }

  double lowestOf(IndexSegment segment) {
    Object lowest = metadataOf(segment).getMinValue();
    return lowest instanceof Number ? ((Number) lowest).doubleValue() : Double.NEGATIVE_INFINITY;
  }

  private ColumnMetadata metadataOf(IndexSegment segment) {
    return segment
        .getSegmentMetadata()
        .getColumnMetadataFor(core.table.columns.comparison().get(0));
  }
}
