package org.apache.pinot.segment.local.upsert.kit.memory;

import net.openhft.posix.MAdviseFlag;

/** A slab of plain memory. Whoever cuts a page takes its bytes from the budget first. */
final class AnonymousSlab extends Slab {
  private static final int HUGE_PAGE_BYTES = 2 << 20;

  private final MemoryBudget budget;
  private final long block;
  private final long start;

  /** A pool's first slab begins with small pages, so that a small index stays small. */
  AnonymousSlab(MemoryBudget budget, boolean isFirst) {
    this.budget = budget;
    try {
      block = NativeMemory.UNSAFE.allocateMemory(BYTES + HUGE_PAGE_BYTES);
    } catch (OutOfMemoryError e) {
      throw new IndexMemoryError(
          "the system refused more native memory (add memory, or set index.maxMemory to spill)", e);
    }
    start = (block + HUGE_PAGE_BYTES - 1) & -HUGE_PAGE_BYTES;
    // Lookups land anywhere, so with small pages each would also miss the TLB.
    int small = isFirst ? 2 * HUGE_PAGE_BYTES : 0;
    NativeMemory.advise(start + small, BYTES - small, MAdviseFlag.MADV_HUGEPAGE);
  }

  @Override
  boolean isSpilled() {
    return false;
  }

  @Override
  long back(long offset) {
    return start + offset;
  }

  @Override
  void free() {
    NativeMemory.UNSAFE.freeMemory(block);
    budget.giveBack(cutBytes());
  }
}
