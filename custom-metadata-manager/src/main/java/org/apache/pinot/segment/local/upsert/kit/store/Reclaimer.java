package org.apache.pinot.segment.local.upsert.kit.store;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pinot.segment.local.upsert.kit.index.IndexEntry;
import org.apache.pinot.segment.local.upsert.kit.index.IndexOwner;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.memory.BackgroundThread;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Walks the index, which gives back the memory of keys that are gone. */
final class Reclaimer {
  private static final Logger LOGGER = LoggerFactory.getLogger(Reclaimer.class);

  private static final long QUIET_MILLIS = 2000;

  private final KeyStore store;
  private final IndexOwner owner;
  private final KeyIndex index;
  private final PagePool pool;
  private final AtomicBoolean queued = new AtomicBoolean();
  private final AtomicBoolean trimIsDue = new AtomicBoolean();

  Reclaimer(KeyStore store, IndexOwner owner, KeyIndex index, PagePool pool) {
    this.owner = owner;
    this.store = store;
    this.index = index;
    this.pool = pool;
  }

  /** Walks in the background once a quarter of the entries belong to segments now gone. */
  void startIfWorthwhile() {
    if (!store.isStopped()
        && index.isWorthScanning(owner.liveEntries())
        && queued.compareAndSet(false, true)) {
      BackgroundThread.later(
          0,
          () -> {
            queued.set(false);
            store.unlessStopped(() -> walk(entry -> {}));
          });
    }
  }

  void trimOnceQuiet() {
    if (trimIsDue.compareAndSet(false, true)) {
      long changes = store.segmentChanges();
      BackgroundThread.later(
          QUIET_MILLIS, () -> store.unlessStopped(() -> trimUnlessBusy(changes)));
    }
  }

  private void trimUnlessBusy(long changesBefore) {
    trimIsDue.set(false);
    if (store.call(store::segmentChanges) != changesBefore
        || !store.segments(TrackedSegment::isLoading).isEmpty()) {
      trimOnceQuiet();
    } else {
      runInSteps(store.call(index::trim));
      returnIdleMemory();
    }
  }

  void walk(Consumer<IndexEntry> visitor) {
    KeyIndex.Scan scan = store.call(index::scan);
    while (scan.hasNext()) {
      tryStep(() -> scan.step(visitor));
    }
    returnIdleMemory();
  }

  void shed(Predicate<IndexEntry> isSettled) {
    runInSteps(store.call(() -> index.shed(isSettled)));
    returnIdleMemory();
  }

  private void returnIdleMemory() {
    runInSteps(pool::shrink);
  }

  private void runInSteps(BooleanSupplier step) {
    AtomicBoolean goesOn = new AtomicBoolean(true);
    while (goesOn.getAndSet(false)) {
      tryStep(() -> goesOn.set(step.getAsBoolean()));
    }
  }

  /** Copying to smaller pages needs a few spare ones; without them every key is still visited. */
  private void tryStep(Runnable step) {
    try {
      store.run(step);
    } catch (IndexMemoryError e) {
      LOGGER.warn("The key index keeps its size for now: {}", e.getMessage());
    }
  }
}
