package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.Collections;
import java.util.SortedSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds events back while a segment that may have their keys is away. */
final class EventGate {
  private static final Logger LOGGER = LoggerFactory.getLogger(EventGate.class);

  // A load wakes the consumer at once; a drop, or a commit elsewhere, shows only in ZooKeeper.
  private static final long POLL_MILLIS = 500;
  private static final long LOG_EVERY_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final KeyStore store;
  private final PinotServer server;
  private final boolean eventsWait;
  private final Attendance attendance;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Semaphore news = new Semaphore(0);
  private volatile @Nullable TrackedSegment openFor;
  private volatile long openAt;
  private volatile int awaitedCount;

  EventGate(KeyStore store, PinotServer server, Attendance attendance, boolean eventsWait) {
    this.store = store;
    this.server = server;
    this.eventsWait = eventsWait;
    this.attendance = attendance;
  }

  /** Under the store's lock, so that no segment can leave between this and the merge. */
  boolean isOpenFor(TrackedSegment target) {
    return !eventsWait || (openFor == target && openAt == store.segmentChanges());
  }

  /** What events for this segment would wait for now. If nothing, the gate opens. */
  SortedSet<String> check(TrackedSegment target) {
    if (isOpenFor(target)) {
      return Collections.emptySortedSet();
    }
    long changes = store.segmentChanges();
    SortedSet<String> awaited = attendance.awaitedBy(target);
    if (awaited.isEmpty()) {
      openFor = null;
      openAt = changes;
      openFor = target;
    }
    return awaited;
  }

  /** Waits, outside the lock, until the gate opens, the segment goes, or Pinot interrupts. */
  void await(TrackedSegment target) {
    SortedSet<String> awaited = check(target);
    if (awaited.isEmpty()) {
      return;
    }
    if (server.isChanging(target.name)) {
      // The segments that it would wait for may need this very thread of Helix.
      throw new ConsumptionStoppedError("catching up needs " + describe(awaited), null);
    }
    long nextLog = System.nanoTime();
    try {
      for (; !awaited.isEmpty() && target.isConsuming(); awaited = check(target)) {
        awaitedCount = awaited.size();
        if (System.nanoTime() - nextLog >= 0) {
          LOGGER.warn("Events for segment {} wait for {}", target.name, describe(awaited));
          nextLog += LOG_EVERY_NANOS;
        }
        if (news.tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
          news.drainPermits();
        }
      }
      LOGGER.info("Events for segment {} wait no longer", target.name);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConsumptionStoppedError("it was stopped while waiting for " + describe(awaited), e);
    } finally {
      awaitedCount = 0;
    }
  }

  /**
   * Gives the Error for an event that comes after the table's stop. Its row could be wrong, and its
   * segment may yet be committed. Pinot's own consumer first waits to be stopped, because an Error
   * before that would have this replica reported as broken.
   */
  Error awaitShutdown(String segment) {
    try {
      if (!server.isChanging(segment)) {
        closed.await();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return new ConsumptionStoppedError("the table is shutting down", null);
  }

  void close() {
    closed.countDown();
  }

  void wake() {
    if (awaitedCount > 0) {
      news.release();
    }
  }

  /** How many segments an event is waiting for. */
  int awaitedCount() {
    return awaitedCount;
  }

  private static String describe(SortedSet<String> segments) {
    return segments.size()
        + " segment(s) to be loaded: "
        + StringUtils.abbreviate(String.join(", ", segments), 500);
  }
}
