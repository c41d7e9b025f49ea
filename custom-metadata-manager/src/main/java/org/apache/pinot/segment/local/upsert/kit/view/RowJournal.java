package org.apache.pinot.segment.local.upsert.kit.view;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The latest events, each as its key's shown row before and after. The holder of the store's lock
 * writes, and never waits for a reader.
 */
public final class RowJournal {
  private static final int CAPACITY = 4096;

  private final long[] rows = new long[2 * CAPACITY];
  private final AtomicLong end = new AtomicLong();

  public void record(long before, long after) {
    long position = end.getPlain();
    int slot = slotOf(position);
    rows[slot] = before;
    rows[slot + 1] = after;
    end.setRelease(position + 1);
  }

  /** The position of the next entry. */
  long end() {
    return end.get();
  }

  /** Appends these entries' rows in pairs. Says whether the journal still had them all. */
  boolean copy(long from, long to, LongArrayList pairs) {
    if (to - from >= CAPACITY) {
      return false;
    }
    int length = 2 * (int) (to - from);
    int toEdge = Math.min(length, rows.length - slotOf(from));
    pairs.addElements(pairs.size(), rows, slotOf(from), toEdge);
    pairs.addElements(pairs.size(), rows, 0, length - toEdge);
    VarHandle.acquireFence();
    return end() - from < CAPACITY;
  }

  private static int slotOf(long position) {
    return 2 * (int) (position & (CAPACITY - 1));
  }
}
