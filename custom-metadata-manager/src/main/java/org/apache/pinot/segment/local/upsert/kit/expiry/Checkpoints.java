package org.apache.pinot.segment.local.upsert.kit.expiry;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pinot.segment.local.upsert.kit.history.PageReleases;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentJobs;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.visibility.Snapshots;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when snapshots are taken and keys expire. A key may leave the index only once snapshots
 * say which rows it had beaten, and neither happens while a segment is away. What has to be put off
 * is made up after the next load.
 */
public final class Checkpoints {
  private static final Logger LOGGER = LoggerFactory.getLogger(Checkpoints.class);

  /** A consumer starts a moment before Pinot unlocks the segment that was just committed. */
  private static final Duration AT_CONSUMER_START = Duration.ofMillis(500);

  private final KeyStore store;
  private final SegmentJobs jobs;
  private final Attendance attendance;
  private final KeyExpiry expiry;
  private final ForgottenRivals rivals;
  private final PageReleases releases;
  private final Snapshots snapshots;
  private final AtomicBoolean snapshotOwed = new AtomicBoolean();
  private final AtomicBoolean sweepOwed = new AtomicBoolean();

  public Checkpoints(
      KeyStore store,
      SegmentJobs jobs,
      Attendance attendance,
      KeyExpiry expiry,
      ForgottenRivals rivals,
      PageReleases releases,
      Snapshots snapshots) {
    this.releases = releases;
    this.store = store;
    this.jobs = jobs;
    this.attendance = attendance;
    this.expiry = expiry;
    this.rivals = rivals;
    this.snapshots = snapshots;
  }

  public void takeSnapshots() {
    checkOldRows();
    trySnapshots(AT_CONSUMER_START);
    snapshots.report();
  }

  public void expireKeys() {
    expireKeys(AT_CONSUMER_START);
  }

  private void expireKeys(Duration patience) {
    checkOldRows();
    jobs.runAlone(
        () -> {
          boolean swept =
              store.segments(TrackedSegment::isConsuming).size() <= 1
                  && trySnapshots(patience)
                  && trySweep();
          sweepOwed.set(!swept);
          if (!swept) {
            LOGGER.info("Keys expire once their partition's segments are loaded and snapshotted");
          }
        });
  }

  public void oweSnapshots() {
    snapshotOwed.set(snapshots.areTaken());
  }

  /** After a segment has come or gone, outside its job. */
  public void makeUp() {
    checkOldRows();
    if (sweepOwed.get() && attendance.missing().isEmpty() && sweepOwed.getAndSet(false)) {
      expireKeys(Duration.ZERO);
    }
    if (snapshotOwed.get()) {
      trySnapshots(Duration.ZERO);
    }
  }

  private void checkOldRows() {
    if (rivals.isDue() && attendance.missing().isEmpty()) {
      rivals.check();
    }
    releases.catchUp();
  }

  private boolean trySnapshots(Duration patience) {
    snapshotOwed.set(false);
    boolean done = attendance.missing().isEmpty() && !rivals.isDue() && snapshots.take(patience);
    if (!done) {
      oweSnapshots();
    }
    return done;
  }

  private boolean trySweep() {
    try {
      expiry.sweep();
      return true;
    } catch (CancellationException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      LOGGER.warn("Cannot expire keys", e);
      return false;
    }
  }
}
