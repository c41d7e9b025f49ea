package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.Comparator;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/**
 * A consumed event's two steps. {@link #prepare} does all that can fail, and changes no key; {@link
 * #apply} moves the key, which it looks up again because a load may have run in between.
 */
public final class EventPath {
  private final Partition partition;
  private final KeyIndex index;
  private final Comparisons comparisons;
  private final @Nullable EventMerger merger;
  private final Event event;
  private final ComparisonValue stored = new ComparisonValue();
  private @Nullable RecordInfo prepared;
  private @Nullable TrackedSegment consuming;

  public EventPath(Partition partition) {
    this.partition = partition;
    index = partition.index;
    comparisons = partition.comparisons;
    MergePlan plan = partition.rules.mergePlan;
    merger = plan == null ? null : new EventMerger(partition, plan);
    event = new Event(partition.rules.columns);
  }

  /** Turns the event into the row to write, and gets the memory that applying it needs. */
  public void prepare(GenericRow row, RecordInfo info) {
    partition.lock.lock();
    try {
      prepared = null;
      if (partition.isStopped()) {
        return;
      }
      requireCompleteIndex();
      event.read(info);
      event.requireStorable();
      long location = index.seek(event.key);
      TrackedSegment target = targetOf(row, info.getDocId());
      MergeOutcome outcome =
          merger == null ? MergeOutcome.APPLIED : merger.merge(row, event, location, target);
      index.reserve(event.key, event.comparison);
      if (target != null) {
        target.reservePrevious(info.getDocId());
      }
      if (merger != null) {
        partition.rules.counters.count(outcome);
      }
      prepared = info;
    } catch (EventRefusedException e) {
      partition.rules.counters.count(e.refusalCause());
      throw e;
    } catch (RuntimeException e) {
      throw new ConsumptionStoppedError(e);
    } finally {
      partition.lock.unlock();
    }
  }

  /** Points the key to the event's row, unless the event is late; says whether it did. */
  public boolean apply(MutableSegment segment, RecordInfo info) {
    partition.lock.lock();
    try {
      if (partition.isStopped()) {
        return false;
      }
      if (prepared != info) {
        event.read(info);
      }
      prepared = null;
      if (consuming == null || !consuming.is(segment)) {
        consuming = partition.track(segment);
      }
      boolean applied = moveKey(consuming, info.getDocId());
      if (partition.rules.hasTtl()) {
        partition.host.advanceWatermark(comparisons.toDouble(event.comparison));
      }
      return applied;
    } finally {
      partition.lock.unlock();
    }
  }

  private boolean moveKey(TrackedSegment target, int docId) {
    long from = index.seek(event.key);
    TrackedSegment holder = partition.segments.at(from);
    if (holder != null) {
      index.readComparison(stored);
      if (comparisons.compareEvent(event.comparison, event.comparisonColumn, stored) < 0) {
        passOverLateEvent(holder, target);
        return false;
      }
      comparisons.inherit(event.comparison, event.comparisonColumn, stored);
    }
    long to = Location.of(target, docId, event.deleted);
    target.reservePrevious(docId);
    index.put(event.key, event.comparison, to);
    if (holder == target) {
      target.setPrevious(docId, target.previousOf(Location.docId(from)));
    } else {
      target.setPrevious(docId, from);
      partition.segments.countMove(holder, target);
      partition.countSegment(holder == null);
    }
    partition.moveValidity(holder, from, target, to);
    return true;
  }

  private void passOverLateEvent(TrackedSegment holder, TrackedSegment target) {
    if (holder != target && !partition.rules.dropsLateEvents) {
      partition.countSegment(false);
    }
    partition.host.reportLateEvent(
        comparisons.toDisplay(stored), comparisons.toDisplay(event.comparison));
  }

  private void requireCompleteIndex() {
    if (!partition.failedLoads.isEmpty()) {
      throw new IndexMemoryError(
          "segments " + partition.failedLoads.keySet() + " are loaded in part (reset them)",
          partition.failedLoads.values().iterator().next());
    }
  }

  /**
   * Pinot does not say which segment an event is for. A segment's first event is for the newest
   * empty one whose schema it has; the next segment may be announced before this one has begun.
   */
  private @Nullable TrackedSegment targetOf(GenericRow row, int docId) {
    if (docId > 0 && consuming != null && consuming.isReadable()) {
      return consuming;
    }
    Set<String> fields = row.getFieldToValueMap().keySet();
    return partition
        .segments
        .readable(
            tracked ->
                tracked.consuming
                    && ((MutableSegment) tracked.segment()).getNumDocsIndexed() == docId
                    && fields.containsAll(tracked.segment().getPhysicalColumnNames()))
        .stream()
        .max(Comparator.comparingInt(tracked -> tracked.number))
        .orElse(null);
  }
}
