package org.apache.pinot.segment.local.upsert.kit.store;

import it.unimi.dsi.fastutil.longs.Long2BooleanOpenHashMap;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.jspecify.annotations.Nullable;

/**
 * Puts rows into their keys' chains; the note of this package has the terms. Under the store's
 * lock.
 */
public final class Ranking {
  private static final int MAX_REMEMBERED_TIES = 4096;

  private final KeyStore store;
  private final Comparisons comparisons;
  private final BiPredicate<TrackedSegment, TrackedSegment> tieRule;
  private final ComparisonValue rivalValue = new ComparisonValue();

  /** By pair of segments, since Pinot parses both names to decide a tie. */
  private final Long2BooleanOpenHashMap ties = new Long2BooleanOpenHashMap();

  /** The tie rule says whether a row of the first segment beats an equal row of the second. */
  public Ranking(
      KeyStore store,
      Comparisons comparisons,
      BiPredicate<TrackedSegment, TrackedSegment> tieRule) {
    this.store = store;
    this.comparisons = comparisons;
    this.tieRule = tieRule;
  }

  /** Whether a row outranks its rival. One whose value is not known gives way. */
  public boolean outranks(
      ComparisonValue value, long location, @Nullable ComparisonValue rival, long rivalLocation) {
    int order = rival == null ? 1 : comparisons.compareRows(value, rival);
    return order != 0 ? order > 0 : winsTie(location, rivalLocation);
  }

  public boolean winsTie(long location, long rivalLocation) {
    TrackedSegment segment = segmentAt(location);
    TrackedSegment rival = segmentAt(rivalLocation);
    int age =
        segment.pages.compareAge(
            Location.docId(location), rival.pages, Location.docId(rivalLocation));
    if (age != 0) {
      return age > 0;
    } else if (segment == rival) {
      return Location.docId(location) >= Location.docId(rivalLocation);
    } else if (segment.replaces() == rival || rival.replaces() == segment) {
      return segment.replaces() == rival;
    }
    long pair = Location.pairOfSegments(location, rivalLocation);
    if (!ties.containsKey(pair)) {
      if (ties.size() == MAX_REMEMBERED_TIES) {
        ties.clear();
      }
      ties.put(pair, tieRule.test(segment, rival));
    }
    return ties.get(pair);
  }

  /** Makes a row of a provisional segment its key's holder. Without memory, nothing changes. */
  public void takeKey(KeyCursor key, ComparisonValue value, TrackedSegment segment, long location) {
    long rival = key.holder() == null ? Location.NONE : key.location();
    key.reserve(value, location);
    link(segment, location, rival);
    store.move(key, value, location);
  }

  /**
   * Enters a row that the holder outranks. It matters only behind a provisional row.
   *
   * @param barrier a segment behind whose rows it need not go
   */
  public void enterBehindHolder(
      KeyCursor key,
      ComparisonValue value,
      TrackedSegment segment,
      long location,
      @Nullable TrackedSegment barrier) {
    long ahead = key.location();
    for (TrackedSegment its = segmentAt(ahead);
        its.isProvisional() && its != segment && its != barrier;
        its = segmentAt(ahead)) {
      long rival = its.previous.get(Location.docId(ahead));
      // A rival that is away enters again when it is back.
      if (!store.readComparison(rival, rivalValue)
          || outranks(value, location, rivalValue, rival)) {
        its.previous.reserve(Location.docId(ahead));
        link(segment, location, rival);
        its.previous.set(Location.docId(ahead), location);
        return;
      }
      ahead = rival;
    }
  }

  /** A segment's rows leave together, so one that outranks a sibling takes the sibling's place. */
  private static void link(TrackedSegment segment, long location, long rival) {
    boolean sibling = Location.isIn(rival, segment);
    long previous = sibling ? segment.previous.get(Location.docId(rival)) : rival;
    if (previous != Location.NONE) {
      segment.previous.reserve(Location.docId(location));
    }
    // A view that is being built may be about to look behind a hidden row.
    if (sibling && segment.isShown()) {
      segment.previous.set(Location.docId(rival), Location.NONE);
    }
    segment.previous.set(Location.docId(location), previous);
  }

  private TrackedSegment segmentAt(long location) {
    return Objects.requireNonNull(store.segmentAt(location));
  }
}
