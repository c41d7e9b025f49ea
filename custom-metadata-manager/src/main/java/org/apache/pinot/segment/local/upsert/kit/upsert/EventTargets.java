package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Finds the consuming segment that an event is for, which Pinot says only after the merge. */
final class EventTargets {
  private final Core core;
  private final Map<TrackedSegment, MergePlan> plans = new WeakHashMap<>();
  private @Nullable TrackedSegment last;
  private @Nullable Thread lastThread;

  EventTargets(Core core) {
    this.core = core;
  }

  /** Null if Pinot has not announced it. */
  @Nullable TrackedSegment of(GenericRow row, int docId) {
    Thread thread = Thread.currentThread();
    if (docId == 0 || thread != lastThread || last == null || !last.isConsuming()) {
      last = find(row, docId, thread);
      lastThread = thread;
    }
    return last;
  }

  TrackedSegment of(MutableSegment segment) {
    if (last == null || !last.is(segment)) {
      last = announce(segment);
    }
    return last;
  }

  /** Keeps a plan that was chosen as the segment started, whatever the config says later. */
  void announce(MutableSegment segment, @Nullable MergePlan plan) {
    TrackedSegment tracked = announce(segment);
    if (plan != null) {
      plans.putIfAbsent(tracked, plan);
    }
  }

  /** Null for a FULL table. */
  @Nullable MergePlan planOf(@Nullable TrackedSegment target) {
    PlanChooser chooser = core.table.plans;
    if (chooser == null) {
      return null;
    }
    return target == null
        ? chooser.planAtStart()
        : plans.computeIfAbsent(target, each -> chooser.planFor(each.segment()));
  }

  private TrackedSegment announce(MutableSegment segment) {
    TrackedSegment known = core.store.find(segment);
    return known != null
        ? known
        : core.store.register(segment, core.host.creationTimeOf(segment), null);
  }

  /**
   * A consumer's thread has its segment's name, and a thread that catches up has its lock. Outside
   * a server, it is the newest segment that the row fits.
   */
  private @Nullable TrackedSegment find(GenericRow row, int docId, Thread thread) {
    Set<String> fields = row.getFieldToValueMap().keySet();
    TrackedSegment fitting = null;
    for (TrackedSegment tracked : core.store.segments(TrackedSegment::isConsuming)) {
      if (tracked.name.equals(thread.getName()) || core.server.isChanging(tracked.name)) {
        return tracked;
      }
      MutableSegment segment = (MutableSegment) tracked.segment();
      if (segment.getNumDocsIndexed() == docId
          && fields.containsAll(segment.getPhysicalColumnNames())) {
        fitting = tracked;
      }
    }
    return fitting;
  }
}
