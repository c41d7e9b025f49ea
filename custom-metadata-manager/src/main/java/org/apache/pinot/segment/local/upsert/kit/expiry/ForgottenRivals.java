package org.apache.pinot.segment.local.upsert.kit.expiry;

import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentJobs;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.Ranking;
import org.apache.pinot.segment.local.upsert.kit.store.RowWalk;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.visibility.ValidRows;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks old rows that came without a snapshot, as after a download, against the rivals that a TTL
 * has taken out of the index. Those are read from their segments, once for all such rows, and do
 * not enter the index again.
 */
public final class ForgottenRivals {
  private static final Logger LOGGER = LoggerFactory.getLogger(ForgottenRivals.class);

  private final KeyStore store;
  private final Ranking ranking;
  private final ValidRows validRows;
  private final SegmentJobs jobs;
  private final Watermark watermark;

  private final ComparisonValue unprovenValue = new ComparisonValue();

  /** Each segment with unchecked rows, and the lowest value among them. */
  private final Map<TrackedSegment, Double> unproven = new ConcurrentHashMap<>();

  public ForgottenRivals(
      KeyStore store, Ranking ranking, ValidRows validRows, SegmentJobs jobs, Watermark watermark) {
    this.store = store;
    this.ranking = ranking;
    this.validRows = validRows;
    this.jobs = jobs;
    this.watermark = watermark;
  }

  /** Notes a segment that was just loaded. A copy inherits the doubt about its original. */
  public void suspect(TrackedSegment loaded, double lowest) {
    TrackedSegment original = loaded.replaces();
    double inherited = original == null ? lowest : unproven.getOrDefault(original, lowest);
    if (Math.min(lowest, inherited) < Double.POSITIVE_INFINITY) {
      unproven.put(loaded, Math.min(lowest, inherited));
    }
  }

  public boolean isDue() {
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
      names.forEach(name -> jobs.run(name, () -> challengeFrom(name, due.keySet(), lowest)));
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

      if (!suspects.equals(Set.of(rivals))
          && watermark.mayHaveForgottenIn(rivals.segment(), lowest)) {
        RowWalk.overAll(
            store,
            rivals,
            (key, batch, row) ->
                challenge(
                    key,
                    batch.comparisons[row],
                    Location.of(rivals, batch.docIds[row], false),
                    suspects));
      }
    }
  }

  /** Of the rival and the suspect row at the end of the key's chain, hides the one that loses. */
  private void challenge(
      KeyCursor key, ComparisonValue value, long rival, Set<TrackedSegment> suspects) {
    if (watermark.timeOf(value) >= watermark.forgottenBelow()) {
      return;
    }
    TrackedSegment rivals = Objects.requireNonNull(store.segmentAt(rival));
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
    if (!ranking.outranks(value, rival, unprovenValue, end)) {
      if (!rivals.validDocs().contains(Location.docId(rival))) {
        return;
      }
      validRows.invalidate(rivals, rival);
    } else if (ahead == null) {
      store.move(key, null, Location.NONE);
    } else {
      ahead.previous.set(aheadDocId, Location.NONE);
    }
    store.countChange();
  }
}
