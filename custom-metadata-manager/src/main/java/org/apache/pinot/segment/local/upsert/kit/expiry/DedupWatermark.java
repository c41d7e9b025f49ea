package org.apache.pinot.segment.local.upsert.kit.expiry;

import com.google.common.primitives.Longs;
import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.function.FailableRunnable;
import org.apache.pinot.segment.local.upsert.kit.partition.AtomicFiles;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.utils.WatermarkUtils;
import org.jspecify.annotations.Nullable;

/**
 * The time from which a dedup table's TTL counts. What a consuming segment adds to it goes if the
 * segment does, so events that are consumed again find the keys that they found the first time.
 * Under the store's lock.
 */
public final class DedupWatermark {
  private final double ttl;
  private final File file;
  private final Map<TrackedSegment, Double> uncommitted = new HashMap<>();

  /** Of finished segments, and of the duplicates that were dropped while they consumed. */
  private double settled;

  /** What the file holds. */
  private volatile double saved;

  private @Nullable TrackedSegment consuming;
  private double ofConsuming;
  private double ofOthers;

  public DedupWatermark(double ttl, FutureLimit futureLimit, File file) {
    this.ttl = ttl;
    this.file = file;
    settled = ttl > 0 ? futureLimit.ifSound(WatermarkUtils.loadWatermark(file, 0), 0) : 0;
    saved = settled;
  }

  public boolean hasExpired(double time) {
    return ttl > 0 && time < Math.max(settled, Math.max(ofConsuming, ofOthers)) - ttl;
  }

  /** A key with a lower time has expired, whatever becomes of the consuming segments. */
  public double expiredForGoodBelow() {
    return ttl > 0 ? settled - ttl : Double.NEGATIVE_INFINITY;
  }

  /** No sweep has taken a key with this time or a higher one. */
  public double sweptBelow() {
    return ttl > 0 ? saved - ttl : Double.NEGATIVE_INFINITY;
  }

  public void settle(double time) {
    settled = Math.max(settled, time);
  }

  /** The highest time that this consuming segment has counted. */
  public double of(TrackedSegment segment) {
    return segment == consuming ? ofConsuming : uncommitted.getOrDefault(segment, 0.0);
  }

  public void set(TrackedSegment segment, double time) {
    if (segment != consuming) {
      if (consuming != null) {
        uncommitted.put(consuming, ofConsuming);
      }
      consuming = segment;
      forgetOther(segment);
    }
    ofConsuming = time;
  }

  public void forget(TrackedSegment segment) {
    if (segment == consuming) {
      consuming = null;
      ofConsuming = 0;
    }
    forgetOther(segment);
  }

  private void forgetOther(TrackedSegment segment) {
    uncommitted.remove(segment);
    ofOthers = uncommitted.values().stream().mapToDouble(time -> time).max().orElse(0);
  }

  /** Gives what writes the settled value to Pinot's file, to be run outside the lock. */
  public FailableRunnable<IOException> saver() {
    double now = settled;
    return () -> {
      AtomicFiles.write(file, Longs.toByteArray(Double.doubleToLongBits(now)));
      saved = now;
    };
  }
}
