package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.io.File;
import java.util.Set;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.partition.EventGate;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One partition of an upsert table. After a stop, it changes nothing and takes no event. */
public final class UpsertPartition {
  private static final Logger LOGGER = LoggerFactory.getLogger(UpsertPartition.class);

  private final Core core;
  private final EventGate gate;
  private final RefusedEventLog refusedLog;
  private final EventPath events;
  private final SegmentChanges changes;
  private final Checkpoints checkpoints;

  public UpsertPartition(
      UpsertTable table, PinotHost host, PinotServer server, File watermarkFile) {
    core = new Core(table, host, server);
    Attendance attendance = new Attendance(core.store, server);
    Watermark watermark = new Watermark(core, watermarkFile);
    ForgottenRivals rivals = new ForgottenRivals(core, watermark);
    gate = new EventGate(core.store, server, attendance, table.merges());
    refusedLog = new RefusedEventLog(table, server);
    events = new EventPath(core, gate, refusedLog);
    changes = new SegmentChanges(core, attendance, watermark, rivals);
    checkpoints = new Checkpoints(core, attendance, watermark, rivals);
  }

  public EventPath events() {
    return events;
  }

  public long keyCount() {
    return core.store.keyCount();
  }

  /** How many segments an event is waiting for. */
  public int awaitedCount() {
    return gate.awaitedCount();
  }

  /** The segments that an event for this consuming segment would wait for now. */
  public Set<String> awaitedBy(MutableSegment segment) {
    TrackedSegment target = core.table.merges() ? core.store.find(segment) : null;
    return target == null || core.store.isStopped() ? Set.of() : gate.check(target);
  }

  /** Loads a segment in the place of its namesake, if any. If this throws, no key has changed. */
  public void load(ImmutableSegment segment, boolean preloading) {
    String name = segment.getSegmentName();
    change(
        name,
        () -> {
          TrackedSegment replaced = changes.named(name);
          // A commit makes its events final. A refresh comes without the snapshot that a TTL needs.
          boolean outdatesSnapshots =
              replaced != null
                  && (replaced.isConsuming() || (replaced.isSealed() && core.table.hasTtl()));
          if (segment instanceof ImmutableSegmentImpl) {
            changes.load((ImmutableSegmentImpl) segment, preloading);
          } else if (replaced != null) {
            changes.removeReplaced(replaced);
          }
          refusedLog.committed(name);
          if (outdatesSnapshots) {
            checkpoints.oweSnapshots();
          }
        });
  }

  /** Lets go of a segment, which must stay alive until this returns. */
  public void unload(IndexSegment segment) {
    TrackedSegment tracked = core.store.find(segment);
    if (tracked != null) {
      change(tracked.name, () -> changes.unload(tracked));
    }
  }

  private void change(String segment, Runnable job) {
    core.store.unlessStopped(() -> core.jobs.run(segment, job));
    gate.wake();
    try {
      core.store.unlessStopped(checkpoints::makeUp);
    } catch (RuntimeException | Error e) {
      // The segment is in place by now, so its load must not seem to have failed.
      LOGGER.error("Snapshots and TTLs of table {} wait for the next commit", core.table.name, e);
    }
  }

  public void takeSnapshots() {
    core.store.unlessStopped(checkpoints::takeSnapshots);
  }

  public void expireKeys() {
    core.store.unlessStopped(checkpoints::expireKeys);
  }

  /** Pinot destroys all segments next, so this waits until no job reads one. */
  public void stop() {
    core.store.stop();
    gate.wake();
    core.jobs.runAlone(() -> {});
  }

  public void close() {
    core.store.close();
    gate.close();
  }
}
