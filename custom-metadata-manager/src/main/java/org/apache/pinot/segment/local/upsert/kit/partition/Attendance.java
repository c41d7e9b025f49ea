package org.apache.pinot.segment.local.upsert.kit.partition;

import com.google.common.collect.Maps;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.pinot.segment.local.upsert.kit.memory.BackgroundThread;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the segments that a partition should have with those that it has. */
public final class Attendance {
  private static final Logger LOGGER = LoggerFactory.getLogger(Attendance.class);

  /** Stands among the missing segments when the cluster cannot be asked. */
  private static final String UNKNOWN = "(ZooKeeper's list of segments)";

  private static final long WATCH_MILLIS = 5000;

  private final KeyStore store;
  private final PinotServer server;
  private final boolean hasTiers;
  private final AtomicBoolean isWatching = new AtomicBoolean();

  /** With tiers, a partition's segments may lie on different servers for good. */
  public Attendance(KeyStore store, PinotServer server, boolean hasTiers) {
    this.store = store;
    this.server = server;
    this.hasTiers = hasTiers;
  }

  /** Whether a segment that is unloaded will be loaded here again, as in a reset. */
  boolean isExpectedBack(String name) {
    return ask(name, true, () -> server.finishedSegments().getOrDefault(name, false));
  }

  /** Takes out the keys of segments that were deleted while away, of which Pinot tells nobody. */
  public void forgetDropped() {
    for (TrackedSegment away : store.segments(TrackedSegment::isAway)) {
      if (!isExpectedBack(away.name)) {
        store.unlessStopped(() -> store.run(() -> retireIfAway(away)));
      }
    }
  }

  private void retireIfAway(TrackedSegment segment) {
    if (segment.isAway()) {
      store.retire(segment);
    }
  }

  /**
   * Forgets dropped segments now and then, for as long as a segment is away, so that an idle table
   * lets go too.
   */
  void watchThoseAway() {
    if (!store.segments(TrackedSegment::isAway).isEmpty() && !isWatching.getAndSet(true)) {
      BackgroundThread.later(
          WATCH_MILLIS,
          () ->
              store.unlessStopped(
                  () -> {
                    isWatching.set(false);
                    forgetDropped();
                    watchThoseAway();
                  }));
    }
  }

  /** The finished segments that are not here, or not yet whole. */
  public SortedSet<String> missing() {
    return missing(name -> true);
  }

  private SortedSet<String> missing(Predicate<String> isNeededFromElsewhere) {
    forgetDropped();
    SortedSet<String> missing = new TreeSet<>();
    try {
      missing.addAll(
          Maps.filterEntries(
                  server.finishedSegments(),
                  each -> each.getValue() || isNeededFromElsewhere.test(each.getKey()))
              .keySet());
    } catch (RuntimeException e) {
      LOGGER.warn("Cannot tell which segments the partition should have", e);
      missing.add(UNKNOWN);
    }
    store.run(
        () -> {
          store.segments(TrackedSegment::isLoading).forEach(each -> missing.add(each.name));
          store
              .segments(each -> each.isSealed() || each.isConsuming())
              .forEach(each -> missing.remove(each.name));
        });
    missing.removeIf(name -> ask(name, false, () -> server.isPassedOver(name)));
    return missing;
  }

  /**
   * The segments without which an event for this consuming one could be judged by a wrong row. Each
   * is one that Pinot is about to bring, swap or take away.
   */
  SortedSet<String> awaitedBy(TrackedSegment target) {
    // A rebalance may take a consumer's segments before it stops the consumer. And Pinot 1.5 may
    // start a consumer on the servers of a tier, from which a rebalance moves it.
    SortedSet<String> awaited =
        missing(
            name ->
                !hasTiers
                    || !server.belongsToTier(name)
                    || server.isAssignedElsewhere(target.name));
    Predicate<String> isLater = name -> TrackedSegment.sequenceOf(name) > target.sequence;
    boolean hasLater =
        !store.segments(each -> !each.isConsuming() && isLater.test(each.name)).isEmpty();
    // Beside a segment that is still open, one with a higher number is only an upload.
    if ((hasLater || awaited.stream().anyMatch(isLater))
        && ask(target.name, true, () -> server.isCommitted(target.name))) {
      awaited.removeIf(isLater);
      if (hasLater) {
        // That one holds these events merged already, so Pinot is about to swap this one out.
        awaited.add(target.name);
      }
    }
    for (TrackedSegment earlier :
        store.segments(each -> each.isConsuming() && each.sequence < target.sequence)) {
      if (earlier.isDismissed() || !isCommittedAsItIs(earlier)) {
        awaited.add(earlier.name);
      }
    }
    return awaited;
  }

  /** Whether a consuming segment was committed with just the events that it holds here. */
  public boolean isCommittedAsItIs(TrackedSegment earlier) {
    return ask(earlier.name, false, () -> server.isCommittedAsItIs(earlier.name));
  }

  private static boolean ask(String segment, boolean ifUnknown, BooleanSupplier question) {
    try {
      return question.getAsBoolean();
    } catch (RuntimeException e) {
      LOGGER.warn("Cannot tell what has become of segment {}", segment, e);
      return ifUnknown;
    }
  }
}
