package org.apache.pinot.segment.local.upsert.kit.memory;

/** A slab of plain memory. Whoever cuts a page takes its bytes from the budget first. */
final class AnonymousSlab extends Slab {
  private static final int ALIGNMENT = 4096;

  private final MemoryBudget budget;
  private final long block;

  AnonymousSlab(MemoryBudget budget) {
    this.budget = budget;
    try {
      block = NativeMemory.UNSAFE.allocateMemory(BYTES + ALIGNMENT);
    } catch (OutOfMemoryError e) {
      throw new IndexMemoryError(
          "the system refused more native memory (add memory, or set index.maxMemory to spill)", e);
    }
  }

  @Override
  boolean isSpilled() {
    return false;
  }

  @Override
  long back(long offset) {
    return ((block + ALIGNMENT - 1) & -ALIGNMENT) + offset;
  }

  @Override
  void free() {
    NativeMemory.UNSAFE.freeMemory(block);
    budget.giveBack(cutBytes());
  }
}
