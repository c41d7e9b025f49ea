package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.Executor;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.store.Invariants;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One partition of an upsert or dedup table, from its first segment to its close. After a stop, it
 * changes nothing and takes no event.
 */
public final class Partition {
  private static final Logger LOGGER = LoggerFactory.getLogger(Partition.class);

  private final KeyStore store;
  private final PinotServer server;
  private final SegmentJobs jobs;
  private final Attendance attendance;
  private final TablePolicy policy;
  private final PartitionImage image;
  private final SegmentChanges changes;
  private final EventGate gate;

  /** Those whose copies have taken their places, until they are removed. */
  private final Set<TrackedSegment> replaced = new CopyOnWriteArraySet<>();

  /** Events wait for missing segments if they need their keys' stored rows. */
  public Partition(
      KeyStore store,
      PinotServer server,
      SegmentJobs jobs,
      Attendance attendance,
      TablePolicy policy,
      IndexImages images,
      boolean eventsWait) {
    this.store = store;
    this.server = server;
    this.jobs = jobs;
    this.attendance = attendance;
    this.policy = policy;
    image = new PartitionImage(store, server, policy, images);
    changes = new SegmentChanges(store, attendance, policy, image);
    gate = new EventGate(store, server, attendance, eventsWait);
  }

  /** Makes a consuming segment known, and gives the way in for its events. */
  public Intake consume(MutableSegment segment) {
    long created = policy.loader().creationTimeOf(segment);
    try {
      image.read();
      image.forgetPassedOver();
      return new Intake(
          store, server, gate, store.call(() -> store.register(segment, created, null)));
    } catch (CancellationException shutdown) {
      String name = segment.getSegmentName();
      throw server.stopConsuming(name, gate.awaitShutdown(name));
    }
  }

  /**
   * Loads a segment in the place of its namesake, if any. If this throws, no key has changed.
   *
   * @param unloadedNext a segment that Pinot will unload as soon as it has registered this one
   * @param showing runs the last step, by which queries come to see the segment
   */
  public void load(
      ImmutableSegment segment,
      boolean preloading,
      @Nullable IndexSegment unloadedNext,
      Executor showing) {
    // Queries wait until Pinot has swapped the two, so snapshots and TTLs come after that.
    boolean unloadFollows = unloadedNext != null && store.find(unloadedNext) != null;
    String name = segment.getSegmentName();
    store.unlessStopped(
        () -> {
          image.read();
          image.forgetDropped();
          removeReplaced();
          // No row may lose to one that has been deleted.
          attendance.forgetDropped();
          jobs.run(name, () -> enter(segment, preloading, showing));
        });
    if (!unloadFollows) {
      afterChange();
    }
  }

  private void enter(ImmutableSegment segment, boolean preloading, Executor showing) {
    TrackedSegment old = changes.named(segment.getSegmentName());
    if (segment instanceof ImmutableSegmentImpl) {
      changes.load((ImmutableSegmentImpl) segment, old, preloading, showing);
    } else {
      showing.execute(() -> changes.loadNothing(segment, old));
    }
    if (old != null) {
      replaced.add(old);
    }
    policy.arrived(segment.getSegmentName(), old);
  }

  /** Lets go of a segment. Once this returns no job reads it, even if the table has stopped. */
  public void unload(IndexSegment segment) {
    TrackedSegment tracked = store.find(segment);
    if (tracked != null) {
      jobs.runUnlessStopped(
          tracked.name,
          () -> {
            if (replaced.contains(tracked)) {
              removeReplaced(tracked);
            } else if (tracked.isReadable()) {
              changes.unload(tracked);
            }
          });
      afterChange();
    }
  }

  private void removeReplaced() {
    for (TrackedSegment old : replaced) {
      jobs.run(old.name, () -> removeReplaced(old));
    }
  }

  private void removeReplaced(TrackedSegment old) {
    if (replaced.contains(old)) {
      changes.removeReplaced(old);
      replaced.remove(old);
    }
  }

  private void afterChange() {
    try {
      checkpoint(
          () -> {
            gate.wake();
            policy.afterChange();
          });
    } catch (RuntimeException | Error e) {
      // The segment is in place by now, so its load must not seem to have failed.
      LOGGER.error("Snapshots and TTLs wait for the next commit", e);
    }
  }

  /**
   * Runs work on snapshots or TTLs. The next consumer may ask for it before Pinot has unloaded the
   * segment that was just committed, and must find the same on every replica.
   */
  public void checkpoint(Runnable work) {
    store.unlessStopped(
        () -> {
          image.forgetDropped();
          removeReplaced();
          work.run();
        });
  }

  public long keyCount() {
    return store.keyCount();
  }

  /** How many segments an event is waiting for. */
  public int awaitedCount() {
    return gate.awaitedCount();
  }

  /** How many segments have come without their rows' being read, by an image. */
  public int restoredSegments() {
    return image.restoredSegments();
  }

  /** See {@link Invariants}. */
  public void checkInvariants() {
    Invariants.check(store);
  }

  /** Pinot destroys all segments next, so this waits until no job reads one. */
  public void stop() {
    store.stop();
    gate.wake();
    jobs.awaitRunning();
  }

  void writeImage(StopAllowance allowance) {
    image.write(allowance);
  }

  public void close() {
    store.close();
    gate.close();
  }
}
