package org.apache.pinot.segment.local.upsert.kit.expiry;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import java.io.File;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.partition.AtomicFiles;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.utils.WatermarkUtils;
import org.apache.pinot.segment.spi.IndexSegment;

/**
 * The comparison value from which both TTLs count. It is what Pinot's watermark file holds, so a
 * restart, and an event that is consumed again, find the keys that were there the first time.
 */
public final class Watermark {
  private final KeyStore store;
  private final PinotServer server;
  private final IndexedColumns columns;
  private final UpsertTtls ttls;
  private final File file;
  private final Map<TrackedSegment, Double> counted = new WeakHashMap<>();
  private volatile double value;

  public Watermark(
      KeyStore store, PinotServer server, IndexedColumns columns, UpsertTtls ttls, File file) {
    this.store = store;
    this.server = server;
    this.columns = columns;
    this.ttls = ttls;
    this.file = file;
    value =
        ttls.futureLimit.ifSound(
            WatermarkUtils.loadWatermark(file, Double.NEGATIVE_INFINITY), Double.NEGATIVE_INFINITY);
  }

  public double keysExpireBelow() {
    return expiry(ttls.ofKeys);
  }

  double tombstonesExpireBelow() {
    return expiry(ttls.ofTombstones);
  }

  /** No key at or above this value has left the index by a TTL. */
  public double forgottenBelow() {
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
        store.segments(TrackedSegment::isConsuming).stream()
            .mapToInt(each -> each.sequence)
            .min()
            .orElse(Integer.MAX_VALUE);
    List<TrackedSegment> sealed =
        store.segments(each -> each.isSealed() && each.sequence < consuming);
    Optional<TrackedSegment> last =
        sealed.stream()
            .filter(each -> each.sequence != TrackedSegment.UPLOADED)
            .max(Comparator.comparingInt(each -> each.sequence));
    double highest = value;
    for (TrackedSegment each : last.isEmpty() ? List.<TrackedSegment>of() : Lists.reverse(sealed)) {
      // Most segments cannot raise it, and so need no question to ZooKeeper.
      double its = columns.highestIn(each.segment()) > highest ? countedIn(each) : highest;
      if (its > highest
          && its < Double.POSITIVE_INFINITY
          && server.arrivalTimeOf(each.name) <= last.get().creationTime) {
        highest = its;
      }
    }
    if (highest > value) {
      AtomicFiles.write(file, Longs.toByteArray(Double.doubleToLongBits(highest)));
      value = highest;
    }
  }

  private double countedIn(TrackedSegment sealed) {
    FutureLimit limit = ttls.futureLimit;
    return limit.isOn()
        ? counted.computeIfAbsent(sealed, each -> limit.highestIn(each.segment(), columns, server))
        : columns.highestIn(sealed.segment());
  }

  /** Whether the segment may hold the rows of forgotten keys, at this time or later. */
  public boolean mayHaveForgottenIn(IndexSegment segment, double time) {
    return ttls.arePresent()
        && columns.lowestIn(segment) < forgottenBelow()
        && columns.highestIn(segment) >= time;
  }

  /** A comparison value as the TTLs see it. */
  public double timeOf(ComparisonValue comparison) {
    return columns.comparisons().toDouble(comparison);
  }
}
