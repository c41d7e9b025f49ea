package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CancellationException;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.partition.CatchUpAbort;
import org.apache.pinot.segment.local.upsert.kit.partition.ConsumptionStoppedError;
import org.apache.pinot.segment.local.upsert.kit.partition.EventGate;
import org.apache.pinot.segment.local.upsert.kit.partition.EventListener;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/**
 * A consumed event's two steps. {@link #prepare} does all that can fail, and changes no key; {@link
 * #apply} moves the key, which a load may have moved in between.
 */
public final class EventPath {

  private final Core core;
  private final KeyStore store;
  private final Comparisons comparisons;
  private final EventGate gate;
  private final RefusedEventLog refusedLog;
  private final EventTargets targets;
  private final EventKey event;
  private final KeyCursor key;

  /** Pinot may resume in the middle of a message, so a segment that met a fault takes no more. */
  private final Map<TrackedSegment, Error> faults = new WeakHashMap<>();

  private @Nullable EventMerger merger;
  private @Nullable TrackedSegment target;
  private @Nullable TrackedSegment limited;
  private double highestTime;
  private @Nullable RecordInfo prepared;

  private MergeOutcome outcome = MergeOutcome.APPLIED;

  /** Where Pinot was to write the last event. */
  private long lastRow = Location.NONE;

  EventPath(Core core, EventGate gate, RefusedEventLog refusedLog) {
    this.refusedLog = refusedLog;
    this.core = core;
    this.gate = gate;
    store = core.store;
    comparisons = core.table.columns.comparisons();
    targets = new EventTargets(core);
    event = new EventKey(core.table.columns);
    key = store.newCursor();
  }

  /** Makes a consuming segment known, as it should be before its first event. */
  public void announce(MutableSegment segment) {
    PlanChooser chooser = core.table.plans;
    MergePlan plan =
        chooser == null || store.find(segment) != null ? null : chooser.planFor(segment);
    store.lock();
    try {
      if (!store.isStopped()) {
        targets.announce(segment, plan);
      }
    } finally {
      store.unlock();
    }
  }

  /** Turns the event into the row to write, and gets the memory that applying it needs. */
  public void prepare(GenericRow row, RecordInfo info) {
    GenericRow received = RefusedEventLog.copyIfOn(row);
    try {
      for (TrackedSegment held = tryPrepare(row, info);
          held != null;
          held = tryPrepare(row, info)) {
        gate.await(held);
      }
      if (received != null && prepared == info && outcome == MergeOutcome.LATE_UNVERIFIABLE) {
        refusedLog.skipped(target, info.getDocId(), received);
      }
    } catch (EventRefusedException refusal) {
      for (EventListener listener : core.table.listeners()) {
        listener.onRefusal(row, refusal);
      }
      if (received != null) {
        refusedLog.refused(target, info.getDocId(), received, refusal);
      }
      throw refusal;
    } catch (CancellationException shutdown) {
      throw stopFor(gate.awaitShutdown());
    } catch (RuntimeException | Error fault) {
      throw stopFor(fault);
    }
  }

  /** Returns the event's segment if the event must wait, and otherwise null. */
  private @Nullable TrackedSegment tryPrepare(GenericRow row, RecordInfo info) {
    store.lock();
    try {
      prepared = null;
      TrackedSegment segment = targets.of(row, info.getDocId());
      target = segment;
      store.requireRunning();
      if (segment != null) {
        requireSound(segment, info.getDocId());
        if (!gate.isOpenFor(segment)) {
          return segment;
        }
      }
      if (merger == null || !merger.isFor(segment)) {
        merger = new EventMerger(core, segment, targets.planOf(segment));
      }
      event.read(info);
      event.requireStorable();
      key.seek(event.key);
      outcome = merger.merge(row, event, key, info.getDocId());
      key.reserve(event.comparison, Location.NONE);
      if (segment != null) {
        segment.previous.reserve(info.getDocId());
        lastRow = Location.of(segment, info.getDocId(), false);
      }
      prepared = info;

      return null;
    } finally {
      store.unlock();
    }
  }

  private void requireSound(TrackedSegment segment, int docId) {
    Error fault = faults.isEmpty() ? null : faults.get(segment);
    if (fault != null) {
      throw new ConsumptionStoppedError("segment " + segment.name + " has met a fault", fault);
    }
    if (lastRow == Location.of(segment, docId, false)) {
      throw new ConsumptionStoppedError(
          "Pinot failed to write a row of segment "
              + segment.name
              + ", and the next would mix with it; its log says why",
          null);
    }
  }

  /** Points the key to the event's row, unless the event is late; says whether it did. */
  public boolean apply(MutableSegment segment, RecordInfo info) {
    try {
      return applyUnlessStopped(segment, info);
    } catch (CancellationException shutdown) {
      throw stopFor(gate.awaitShutdown());
    }
  }

  private boolean applyUnlessStopped(MutableSegment segment, RecordInfo info) {
    boolean applied;
    MergeOutcome result;
    boolean dependedOnOrder;
    boolean isPastLimit;
    store.lock();
    try {
      store.requireRunning();
      dependedOnOrder = prepared == info && merger != null && merger.dependedOnOrder();
      if (prepared != info) {
        event.read(info);
        key.seek(event.key);
        outcome = MergeOutcome.APPLIED;
      }
      prepared = null;
      target = targets.of(segment);
      isPastLimit = core.table.futureLimit.isOn() && isPastFutureLimit(target, info);
      applied = moveKey(target, info.getDocId());
      result = applied || outcome != MergeOutcome.APPLIED ? outcome : MergeOutcome.LATE_SKIPPED;
    } catch (CancellationException shutdown) {
      throw shutdown;
    } catch (RuntimeException | Error fault) {
      throw stopFor(fault);
    } finally {
      store.unlock();
    }
    for (EventListener listener : core.table.listeners()) {
      if (dependedOnOrder) {
        listener.onDependenceOnOrder();
      }
      if (isPastLimit) {
        listener.onPastFutureLimit();
      }
      listener.onOutcome(result);
    }
    return applied;
  }

  private boolean isPastFutureLimit(TrackedSegment segment, RecordInfo info) {
    if (limited != segment) {
      limited = segment;
      highestTime = core.table.futureLimit.highestFor(segment.creationTime);
    }
    return ((Number) info.getComparisonValue()).doubleValue() > highestTime;
  }

  private boolean moveKey(TrackedSegment segment, int docId) {
    long location = Location.of(segment, docId, event.deleted);
    TrackedSegment holder = key.holder();
    ComparisonValue stored = holder == null ? null : key.comparisonAgainst(event.comparison);
    if (holder != null && stored != null) {
      int order = comparisons.compareEvent(event.comparison, event.comparisonColumn, stored);
      // A tie goes the way that it would after a restart.
      if (order < 0 || (order == 0 && !core.ranking.winsTie(location, key.location()))) {
        core.host.reportLateEvent(
            comparisons.toDisplay(stored), comparisons.toDisplay(event.comparison));
        passOver(holder, segment, location);
        return false;
      }
      comparisons.inherit(event.comparison, event.comparisonColumn, stored);
    }
    segment.newestValue.copy(event.comparison);
    core.ranking.takeKey(key, event.comparison, segment, location);
    if (holder != segment) {
      core.countSegment(key, holder == null);
    }
    return true;
  }

  private void passOver(TrackedSegment holder, TrackedSegment segment, long location) {
    if (core.table.dropsLateEvents) {
      lastRow = Location.NONE;
    } else if (holder != segment) {
      core.countSegment(key, false);
      // The late row of a PARTIAL table was not merged, so it must never become the holder.
      if (!core.table.merges()) {
        if (holder.isLoading()) {
          // If that load fails, the key comes to this row.
          key.hold();
        }
        segment.newestValue.copy(event.comparison);
        core.ranking.enterBehindHolder(key, event.comparison, segment, location, null);
      }
    }
  }

  /** Gives the Error that stops a consumer; while Pinot catches up, ends that instead. */
  private Error stopFor(Throwable fault) {
    Error error =
        fault instanceof Error
            ? (Error) fault
            : new ConsumptionStoppedError(fault.toString(), fault);
    store.lock();
    try {
      if (target != null) {
        faults.putIfAbsent(target, error);
        if (core.server.isChanging(target.name)) {
          throw new CatchUpAbort(error);
        }
      }
      return error;
    } finally {
      store.unlock();
    }
  }
}
