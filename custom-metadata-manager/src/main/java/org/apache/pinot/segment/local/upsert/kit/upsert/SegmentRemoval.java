package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.concurrent.CancellationException;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Retirement;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes segments out of the index. A segment must stay alive until that is done. */
final class SegmentRemoval {
  private static final Logger LOGGER = LoggerFactory.getLogger(SegmentRemoval.class);

  private final Core core;
  private final KeyStore store;
  private final Retirement retirement;

  SegmentRemoval(Core core) {
    this.core = core;
    store = core.store;
    retirement = new Retirement(store, core.bitmaps::forget);
  }

  /** Removes a segment and its keys. Those of a provisional one return to their previous rows. */
  void remove(TrackedSegment leaving) {

    // A failed load counted only some keys. Counting too many merely keeps tombstones for longer.
    if (leaving.isReadable() && !leaving.isLoading()) {
      uncount(leaving);
    }
    retirement.remove(leaving);
  }

  /** Keeps the keys of a segment that is expected back, so that no older row takes them. */
  void setAway(TrackedSegment leaving) {
    if (core.table.index.isExact() || holdKeysOf(leaving)) {
      uncount(leaving);
      store.run(() -> store.setAway(leaving));
    } else {
      remove(leaving);
    }
  }

  /** Reads the keys that a compact index could not confirm any more, and says whether it could. */
  private boolean holdKeysOf(TrackedSegment leaving) {
    store.run(() -> store.announceLeaving(leaving));
    KeyCursor key = store.call(store::newCursor);
    try (SegmentRows rows = core.rowsOf(leaving)) {
      rows.forEachBatch(
          SegmentRows.allDocs(leaving.segment()),
          batch -> store.run(() -> hold(batch, key, leaving)));
      return true;
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException | IndexMemoryError e) {
      LOGGER.error("The keys of segment {} leave the index until it is back", leaving.name, e);
      return false;
    }
  }

  private void hold(RowBatch batch, KeyCursor key, TrackedSegment leaving) {
    store.touch(batch);
    for (int row = 0; row < batch.count; row++) {
      key.seek(batch.keys[row]);
      TrackedSegment holder = key.holder();
      // A provisional holder may yet give the key back.
      if (holder != null && (holder == leaving || holder.isProvisional())) {
        key.hold();
      }
    }
  }

  /** For consistent deletes. This is the only reason to read a leaving segment's rows. */
  private void uncount(TrackedSegment leaving) {
    if (!core.table.countsSegments) {
      return;
    }
    KeyCursor key = store.call(store::newCursor);
    try (SegmentRows rows = core.rowsOf(leaving)) {
      rows.forEachBatch(
          ScratchIndex.finalRows(core, leaving), batch -> store.run(() -> uncount(batch, key)));
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException | IndexMemoryError e) {
      LOGGER.warn("Tombstones of keys in segment {} may stay until a restart", leaving.name, e);
    }
  }

  private void uncount(RowBatch batch, KeyCursor key) {
    store.touch(batch);
    for (int row = 0; row < batch.count; row++) {
      key.seek(batch.keys[row]);
      if (key.holder() != null) {
        key.setCounter(key.counter() - 1);
      }
    }
  }
}
