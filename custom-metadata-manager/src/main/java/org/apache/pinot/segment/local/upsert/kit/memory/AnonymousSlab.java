package org.apache.pinot.segment.local.upsert.kit.memory;

import static org.apache.pinot.segment.spi.memory.unsafe.Unsafer.UNSAFE;

import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import net.openhft.posix.MAdviseFlag;

/**
 * A slab of plain memory. Whoever cuts a page takes its bytes from the budget first, unless the
 * slab has paid ahead.
 *
 * <p>Lookups land anywhere, so with the system's small pages each also misses the TLB. But the
 * first touch of a huge page can take milliseconds, which no event should wait for. So a background
 * thread asks for each one, and touches it, shortly before it is cut.
 */
final class AnonymousSlab extends Slab {
  private static final int HUGE_PAGE_BYTES = 2 << 20;
  private static final int SMALL_PAGE_BYTES = 4096;

  private static final Executor BACKGROUND = BackgroundThread.named("upsert-kit-pages");

  private final MemoryBudget budget;
  private final BooleanSupplier wantsHugePages;
  private final BooleanSupplier isFilling;
  private final long block;
  private final long start;
  private long paidBytes;
  private boolean isFreed;

  AnonymousSlab(MemoryBudget budget, BooleanSupplier wantsHugePages, BooleanSupplier isFilling) {
    this.budget = budget;
    this.isFilling = isFilling;
    this.wantsHugePages = wantsHugePages;
    try {
      block = UNSAFE.allocateMemory(BYTES + HUGE_PAGE_BYTES);
    } catch (OutOfMemoryError e) {
      throw new IndexMemoryError(
          "the system refused more native memory (add memory, or set index.maxMemory to spill)", e);
    }
    start = (block + HUGE_PAGE_BYTES - 1) & -HUGE_PAGE_BYTES;
  }

  @Override
  boolean isSpilled() {
    return false;
  }

  @Override
  int pagesPaidAhead() {
    return (int) ((paidBytes - cutBytes()) / Page.BYTES);
  }

  @Override
  long back(long offset) {
    paidBytes = Math.max(paidBytes, offset + Page.BYTES);
    long ahead = offset + HUGE_PAGE_BYTES / 2;
    if (ahead % HUGE_PAGE_BYTES == 0
        && ahead < BYTES
        && wantsHugePages.getAsBoolean()
        && budget.tryTake(ahead + HUGE_PAGE_BYTES - paidBytes)) {
      paidBytes = ahead + HUGE_PAGE_BYTES;
      if (isFilling.getAsBoolean()) {
        // The background thread would come too late.
        NativeMemory.advise(start + ahead, HUGE_PAGE_BYTES, MAdviseFlag.MADV_HUGEPAGE);
      } else {
        BACKGROUND.execute(() -> prepare(start + ahead));
      }
    }
    return start + offset;
  }

  private synchronized void prepare(long hugePage) {
    if (!isFreed) {
      NativeMemory.advise(hugePage, HUGE_PAGE_BYTES, MAdviseFlag.MADV_HUGEPAGE);
      for (long at = hugePage; at < hugePage + HUGE_PAGE_BYTES; at += SMALL_PAGE_BYTES) {
        // The page may be in use by now. This counts as a write, and changes nothing.
        UNSAFE.compareAndSwapLong(null, at, 0, 0);
      }
    }
  }

  @Override
  synchronized void free() {
    isFreed = true;
    UNSAFE.freeMemory(block);
    budget.giveBack(paidBytes);
  }
}
