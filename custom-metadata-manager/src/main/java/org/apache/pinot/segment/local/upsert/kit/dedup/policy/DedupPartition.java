package org.apache.pinot.segment.local.upsert.kit.dedup.policy;

import java.io.File;
import java.util.List;
import java.util.function.Function;
import org.apache.pinot.segment.local.upsert.kit.config.DedupSettings;
import org.apache.pinot.segment.local.upsert.kit.expiry.DedupWatermark;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.metrics.EventListener;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.partition.IndexImages;
import org.apache.pinot.segment.local.upsert.kit.partition.Intake;
import org.apache.pinot.segment.local.upsert.kit.partition.Partition;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentJobs;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;

/** Puts one partition of a dedup table together, and takes Pinot's calls for it. */
public final class DedupPartition {
  public final Partition lifecycle;

  private final DedupPolicy policy;
  private final Function<Intake, DedupEvents> newEvents;
  private @Nullable DedupEvents events;

  public DedupPartition(
      DedupSettings settings,
      MemoryBudget budget,
      IndexImages images,
      PinotServer server,
      List<EventListener> listeners,
      File watermarkFile) {
    KeyStore store = settings.keys.newStore(budget, (from, was, to, is) -> {});
    SegmentJobs jobs = new SegmentJobs(store);
    Attendance attendance = new Attendance(store, server, /* hasTiers= */ true);
    DedupWatermark watermark =
        new DedupWatermark(settings.ttl, settings.keys.futureLimit, watermarkFile);
    policy = new DedupPolicy(store, jobs, settings, server, attendance, watermark);
    lifecycle =
        new Partition(store, server, jobs, attendance, policy, images, /* eventsWait= */ true);
    newEvents = intake -> new DedupEvents(intake, store, settings, watermark, listeners);
  }

  /** Pinot shows a dedup manager its consuming segment only with the first event. */
  public DedupEvents eventsOf(MutableSegment segment) {
    if (events == null || !events.intake.target.is(segment)) {
      events = newEvents.apply(lifecycle.consume(segment));
    }
    return events;
  }

  public void expireKeys() {
    lifecycle.checkpoint(policy::expireKeys);
  }
}
