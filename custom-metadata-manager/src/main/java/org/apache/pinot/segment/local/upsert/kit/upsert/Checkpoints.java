package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when snapshots are taken and keys expire. A key may leave the index only once snapshots
 * say which rows it had beaten, and neither happens while a segment is away. What has to be put off
 * is made up after the next load.
 */
final class Checkpoints {
  private static final Logger LOGGER = LoggerFactory.getLogger(Checkpoints.class);

  private final Core core;
  private final Attendance attendance;
  private final Watermark watermark;
  private final ForgottenRivals rivals;
  private final Snapshots snapshots;
  private final AtomicBoolean snapshotOwed = new AtomicBoolean();
  private final AtomicBoolean sweepOwed = new AtomicBoolean();

  Checkpoints(Core core, Attendance attendance, Watermark watermark, ForgottenRivals rivals) {
    this.core = core;
    this.attendance = attendance;
    this.watermark = watermark;
    this.rivals = rivals;
    snapshots = new Snapshots(core);
  }

  void takeSnapshots() {
    checkOldRows();
    trySnapshots();
    snapshots.report();
  }

  void expireKeys() {
    checkOldRows();
    core.jobs.runAlone(
        () -> {
          boolean swept =
              core.store.segments(TrackedSegment::isConsuming).size() <= 1
                  && trySnapshots()
                  && trySweep();
          sweepOwed.set(!swept);
          if (!swept) {
            LOGGER.info(
                "Keys of table {} expire once its segments are loaded and snapshotted",
                core.table.name);
          }
        });
  }

  void oweSnapshots() {
    snapshotOwed.set(core.table.takesSnapshots);
  }

  /** After a segment has come or gone, outside its job. */
  void makeUp() {
    checkOldRows();
    if (sweepOwed.get() && attendance.missing().isEmpty() && sweepOwed.getAndSet(false)) {
      expireKeys();
    }
    if (snapshotOwed.get()) {
      trySnapshots();
    }
  }

  private void checkOldRows() {
    if (rivals.isDue() && attendance.missing().isEmpty()) {
      rivals.check();
    }
  }

  private boolean trySnapshots() {
    snapshotOwed.set(false);
    boolean done = attendance.missing().isEmpty() && !rivals.isDue() && snapshots.take();
    if (!done) {
      oweSnapshots();
    }
    return done;
  }

  private boolean trySweep() {
    try {
      watermark.advance();
      new KeyExpiry(core, watermark).run();
      return true;
    } catch (CancellationException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      LOGGER.warn("Cannot expire keys of table {}", core.table.name, e);
      return false;
    }
  }
}
