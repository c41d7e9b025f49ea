package org.apache.pinot.segment.local.upsert.kit.memory;

import com.google.common.base.Preconditions;
import java.util.function.LongPredicate;

/** Nonzero words off the heap, found by their upper halves, which must be well mixed. */
public final class WordTable {
  private static final int FULLEST_PERCENT = 80;
  private static final int MOST_SLOTS = 1 << 30;

  private final PagePool pool;
  private Region region;
  private int slots;
  private long size;

  public WordTable(PagePool pool) {
    this.pool = pool;
    region = pool.newRegion();
  }

  public long size() {
    return size;
  }

  /** Gets the memory for this many more words. If that fails, nothing has changed. */
  public void reserve(long more) {
    long needed = (size + more) * 100 / FULLEST_PERCENT + 1;
    if (needed <= slots || more == 0) {
      return;
    }
    Preconditions.checkState(needed <= MOST_SLOTS, "Too many words");
    Region larger = pool.newRegion();
    try {
      larger.ensureBytes(Math.min(MOST_SLOTS, Math.max(needed, 2L * slots)) * Long.BYTES);
    } catch (IndexMemoryError e) {
      larger.release();
      throw e;
    }
    Region old = region;
    int oldSlots = slots;
    region = larger;
    slots = (int) (larger.bytes() / Long.BYTES);
    size = 0;
    for (int slot = 0; slot < oldSlots; slot++) {
      if (old.getWord(slot) != 0) {
        add(old.getWord(slot));
      }
    }
    old.release();
  }

  public void add(long word) {
    reserve(1);
    int slot = homeOf(word);
    while (region.getWord(slot) != 0 && region.getWord(slot) != word) {
      slot = next(slot);
    }
    size += region.getWord(slot) == 0 ? 1 : 0;
    region.setWord(slot, word);
  }

  /** A word that has this one's upper half and passes the test, or 0. */
  public long find(long like, LongPredicate test) {
    for (int slot = homeOf(like); size > 0 && region.getWord(slot) != 0; slot = next(slot)) {
      long word = region.getWord(slot);
      if ((word ^ like) >>> Integer.SIZE == 0 && test.test(word)) {
        return word;
      }
    }
    return 0;
  }

  public void clear() {
    region.release();
    slots = 0;
    size = 0;
  }

  private int homeOf(long word) {
    return (int) (((word >>> Integer.SIZE) * slots) >>> Integer.SIZE);
  }

  private int next(int slot) {
    return slot + 1 == slots ? 0 : slot + 1;
  }
}
