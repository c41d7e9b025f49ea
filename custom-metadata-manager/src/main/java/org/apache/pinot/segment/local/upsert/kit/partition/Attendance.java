package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the segments that a partition should have with those that it has. */
public final class Attendance {
  private static final Logger LOGGER = LoggerFactory.getLogger(Attendance.class);

  /** Stands among the missing segments when the cluster cannot be asked. */
  private static final String UNKNOWN = "(ZooKeeper's list of segments)";

  private final KeyStore store;
  private final PinotServer server;

  public Attendance(KeyStore store, PinotServer server) {
    this.store = store;
    this.server = server;
  }

  /** Whether a segment that is being unloaded will be loaded here again, as in a reset. */
  public boolean isExpectedBack(String name) {
    try {
      return server.finishedSegments().getOrDefault(name, false);
    } catch (RuntimeException e) {
      LOGGER.warn("Cannot tell whether segment {} was dropped, so its keys stay for now", name, e);
      return true;
    }
  }

  /** The finished segments that are not here, or not yet whole. */
  public SortedSet<String> missing() {
    SortedSet<String> missing = new TreeSet<>();
    try {
      List<TrackedSegment> away = store.segments(TrackedSegment::isAway);
      Map<String, Boolean> finished = server.finishedSegments();
      away.stream()
          .filter(each -> !finished.getOrDefault(each.name, false))
          .forEach(this::giveUpOn);
      missing.addAll(finished.keySet());
    } catch (CancellationException e) {
      throw e;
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
    missing.removeIf(this::isPassedOver);
    return missing;
  }

  private boolean isPassedOver(String name) {
    try {
      return server.isPassedOver(name);
    } catch (RuntimeException e) {
      LOGGER.warn("Cannot tell whether segment {} will be loaded here", name, e);
      return false;
    }
  }

  /** Pinot tells no manager that it has dropped a segment which was not loaded. */
  private void giveUpOn(TrackedSegment away) {
    store.run(() -> store.retire(away));
  }

  /** The segments without which an event for this consuming one could be judged by a wrong row. */
  public SortedSet<String> awaitedBy(TrackedSegment target) {
    SortedSet<String> awaited = missing();
    awaited.removeIf(name -> TrackedSegment.sequenceOf(name) > target.sequence);
    for (TrackedSegment earlier :
        store.segments(each -> each.isConsuming() && each.sequence < target.sequence)) {
      if (!isCommittedAsItIs(earlier)) {
        awaited.add(earlier.name);
      }
    }
    // A later segment holds these events merged already, so Pinot is about to swap this one out.
    if (!store.segments(each -> !each.isConsuming() && each.sequence > target.sequence).isEmpty()) {
      awaited.add(target.name);
    }
    return awaited;
  }

  /** Whether a consuming segment was committed with just the events that it holds here. */
  public boolean isCommittedAsItIs(TrackedSegment earlier) {
    Optional<IndexSegment> segment =
        store.call(() -> earlier.isConsuming() ? Optional.of(earlier.segment()) : Optional.empty());
    try {
      return segment.isEmpty() || server.isCommittedAsItIs((MutableSegment) segment.get());
    } catch (RuntimeException e) {
      LOGGER.warn("Cannot tell how segment {} was committed", earlier.name, e);
      return false;
    }
  }
}
