package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.concurrent.CancellationException;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.RowWalk;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** For consistent deletes: how many segments hold each key. Other tables count nothing. */
final class SegmentCounts {
  private static final Logger LOGGER = LoggerFactory.getLogger(SegmentCounts.class);

  private final KeyStore store;
  private final UpsertTable table;
  final boolean isOn;

  SegmentCounts(KeyStore store, UpsertTable table) {
    this.store = store;
    this.table = table;
    isOn = table.ttls.countsSegments;
  }

  /** One more segment holds the key, or its first does. */
  void add(KeyCursor key, boolean isFirst) {
    if (isOn) {
      key.setCounter(isFirst ? 1 : key.counter() + 1);
    }
  }

  /** If this fails, or a load did, keys count too many, which only keeps tombstones for longer. */
  void remove(TrackedSegment leaving) {
    if (!isOn) {
      return;
    }
    try {
      RowWalk.over(
          store,
          leaving,
          ScratchIndex.finalRows(table, store, leaving),
          (key, batch, row) -> {
            if (key.holder() != null) {
              key.setCounter(key.counter() - 1);
            }
          });
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException | IndexMemoryError e) {
      LOGGER.warn("Tombstones of keys in segment {} may stay until a restart", leaving.name, e);
    }
  }
}
