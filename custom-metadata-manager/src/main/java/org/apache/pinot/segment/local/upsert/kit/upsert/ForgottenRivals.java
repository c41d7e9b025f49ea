package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks old rows that came without a snapshot, as after a download, against the rivals that a TTL
 * has taken out of the index. Those are read from their segments, once for all such rows, and do
 * not enter the index again.
 */
final class ForgottenRivals {
  private static final Logger LOGGER = LoggerFactory.getLogger(ForgottenRivals.class);

  private final Core core;
  private final KeyStore store;
  private final Watermark watermark;
  private final KeyCursor key;
  private final ComparisonValue unprovenValue = new ComparisonValue();

  /** Each segment with unchecked rows, and the lowest value among them. */
  private final Map<TrackedSegment, Double> unproven = new ConcurrentHashMap<>();

  ForgottenRivals(Core core, Watermark watermark) {
    this.core = core;
    this.watermark = watermark;
    store = core.store;
    key = store.newCursor();
  }

  /** Notes a segment that was just loaded. A copy inherits the doubt about its original. */
  void suspect(TrackedSegment loaded, double lowest) {
    TrackedSegment original = loaded.replaces();
    double inherited = original == null ? lowest : unproven.getOrDefault(original, lowest);
    if (Math.min(lowest, inherited) < Double.POSITIVE_INFINITY) {
      unproven.put(loaded, Math.min(lowest, inherited));
    }
  }

  boolean isDue() {
    unproven.keySet().removeIf(segment -> !segment.isReadable());
    return !unproven.isEmpty();
  }

  /** Needs every segment to be there. It runs jobs of its own, so it must be called outside one. */
  synchronized void check() {
    Map<TrackedSegment, Double> due = Map.copyOf(unproven);
    if (due.isEmpty()) {
      return;
    }
    double lowest = Collections.min(due.values());
    Set<String> names = new TreeSet<>();
    store.segments(TrackedSegment::isSealed).forEach(segment -> names.add(segment.name));
    try {
      // By name, because a reload may replace a segment before its turn.
      names.forEach(name -> core.jobs.run(name, () -> challengeFrom(name, due.keySet(), lowest)));
      unproven.keySet().removeAll(due.keySet());
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      LOGGER.error("Cannot check old rows against expired keys; the next commit tries again", e);
    }
  }

  private void challengeFrom(String name, Set<TrackedSegment> suspects, double lowest) {
    for (TrackedSegment rivals :
        store.segments(each -> each.isSealed() && each.name.equals(name))) {
      IndexSegment segment = rivals.segment();
      if (!suspects.equals(Set.of(rivals))
          && watermark.lowestOf(segment) < watermark.forgottenBelow()
          && watermark.highestOf(segment) >= lowest) {
        try (SegmentRows rows = core.rowsOf(rivals)) {
          rows.forEachBatch(
              SegmentRows.allDocs(segment),
              batch -> store.run(() -> challenge(batch, rivals, suspects)));
        }
      }
    }
  }

  private void challenge(RowBatch batch, TrackedSegment rivals, Set<TrackedSegment> suspects) {
    store.touch(batch);
    for (int row = 0; row < batch.count; row++) {
      ComparisonValue value = batch.comparisons[row];
      if (core.table.columns.comparisons().toDouble(value) < watermark.forgottenBelow()) {
        key.seek(batch.keys[row]);
        challenge(value, rivals, Location.of(rivals, batch.docIds[row], false), suspects);
      }
    }
  }

  /** Of the rival and the suspect row at the end of the key's chain, hides the one that loses. */
  private void challenge(
      ComparisonValue value, TrackedSegment rivals, long rival, Set<TrackedSegment> suspects) {
    TrackedSegment ahead = null;
    int aheadDocId = 0;
    long end = key.location();
    TrackedSegment its = store.segmentAt(end);
    while (its != null && its.isProvisional()) {
      ahead = its;
      aheadDocId = Location.docId(end);
      end = its.previous.get(aheadDocId);
      its = store.segmentAt(end);
    }
    if (its == null
        || its == rivals
        || !suspects.contains(its)
        || !store.readComparison(end, unprovenValue)) {
      return;
    }
    if (!core.ranking.outranks(value, rival, unprovenValue, end)) {
      core.bitmaps.invalidate(rivals, rival);
    } else if (ahead == null) {
      store.move(key, null, Location.NONE);
    } else {
      ahead.previous.set(aheadDocId, Location.NONE);
    }
  }
}
