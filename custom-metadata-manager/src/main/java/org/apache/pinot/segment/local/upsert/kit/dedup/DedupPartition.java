package org.apache.pinot.segment.local.upsert.kit.dedup;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.pinot.segment.local.dedup.DedupRecordInfo;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.KeySettings;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.partition.CatchUpAbort;
import org.apache.pinot.segment.local.upsert.kit.partition.ConsumptionStoppedError;
import org.apache.pinot.segment.local.upsert.kit.partition.EventGate;
import org.apache.pinot.segment.local.upsert.kit.partition.EventListener;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentJobs;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One partition of a dedup table. After a stop, it changes nothing and judges no event. */
public final class DedupPartition {
  private static final Logger LOGGER = LoggerFactory.getLogger(DedupPartition.class);

  final KeyStore store;
  final EventGate gate;

  private final PinotServer server;
  private final List<EventListener> listeners;
  private final SegmentJobs jobs = new SegmentJobs();
  private final DedupWatermark watermark;
  private final DedupEvents events;
  private final DedupSegments segments;

  DedupPartition(
      DedupSettings settings,
      MemoryBudget budget,
      PinotServer server,
      List<EventListener> listeners,
      File watermarkFile) {
    this.server = server;
    this.listeners = listeners;
    KeySettings keys = settings.keys;
    store =
        new KeyStore(keys.columns, keys.layout, budget, keys.readLimits, (from, was, to, is) -> {});
    Attendance attendance = new Attendance(store, server);
    gate = new EventGate(store, server, attendance, true);
    watermark = new DedupWatermark(settings, watermarkFile);
    segments = new DedupSegments(store, settings, server, attendance, watermark);
    events = new DedupEvents(this, settings, watermark);
  }

  public long keyCount() {
    return store.keyCount();
  }

  /** How many segments an event is waiting for. */
  int awaitedCount() {
    return gate.awaitedCount();
  }

  /** The segments that an event for this consuming segment would wait for now. */
  public Set<String> awaitedBy(MutableSegment segment) {
    return gate.check(store.call(() -> track(segment)));
  }

  /** Pinot shows a dedup manager its consuming segment only with the first event. */
  TrackedSegment track(MutableSegment segment) {
    TrackedSegment known = store.find(segment);
    return known != null
        ? known
        : store.register(segment, segment.getSegmentMetadata().getIndexCreationTime(), null);
  }

  /** Remembers the key of an event that is no duplicate. */
  boolean isDuplicate(MutableSegment segment, DedupRecordInfo event) {
    MergeOutcome outcome;
    try {
      for (outcome = tryToJudge(segment, event);
          outcome == null;
          outcome = tryToJudge(segment, event)) {
        gate.await(store.call(() -> track(segment)));
      }
    } catch (EventRefusedException refusal) {
      throw refusal;
    } catch (CancellationException shutdown) {
      throw stopFor(gate.awaitShutdown(), segment);
    } catch (RuntimeException | Error fault) {
      throw stopFor(fault, segment);
    }
    for (int i = 0; i < listeners.size(); i++) {
      if (events.isPastFutureLimit(event)) {
        listeners.get(i).onPastFutureLimit();
      }
      listeners.get(i).onOutcome(outcome);
    }
    return outcome == MergeOutcome.DUPLICATE;
  }

  /** Gives the Error that stops a consumer; while Pinot catches up, ends that instead. */
  private Error stopFor(Throwable fault, MutableSegment segment) {
    Error error =
        fault instanceof Error
            ? (Error) fault
            : new ConsumptionStoppedError(fault.toString(), fault);
    events.noteFault(error);
    if (server.isChanging(segment.getSegmentName())) {
      throw new CatchUpAbort(error);
    }
    return error;
  }

  private @Nullable MergeOutcome tryToJudge(MutableSegment segment, DedupRecordInfo event) {
    store.lock();
    try {
      store.requireRunning();
      return events.judge(segment, event);
    } finally {
      store.unlock();
    }
  }

  /** Loads a segment in the place of its namesake, if any. If this throws, no key has changed. */
  void load(ImmutableSegmentImpl segment) {
    change(segment.getSegmentName(), () -> segments.load(segment));
  }

  /** Lets go of a segment, which must stay alive until this returns. */
  void unload(IndexSegment segment) {
    change(segment.getSegmentName(), () -> segments.unload(segment));
  }

  private void change(String segment, Runnable job) {
    store.unlessStopped(() -> jobs.run(segment, job));
    gate.wake();
  }

  void expireKeys() {
    store.unlessStopped(() -> jobs.runAlone(this::saveAndSweep));
  }

  /** A key may go only once a restart would find it expired too. */
  private void saveAndSweep() {
    try {
      store.call(watermark::saver).run();
      segments.sweep();
    } catch (CancellationException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      LOGGER.warn("Expired keys stay in the index until the next commit", e);
    }
  }

  /** Pinot destroys all segments next, so this waits until no job reads one. */
  void stop() {
    store.stop();
    gate.wake();
    jobs.runAlone(() -> {});
  }

  void close() {
    store.close();
    gate.close();
  }
}
