package org.apache.pinot.segment.local.upsert.kit.memory;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hands out pages of native memory: anonymous while the budget lasts, then file-backed.
 *
 * <p>All pages have one size, so any freed page serves the next request and nothing fragments.
 * Regions reach their pages through a table, so a page can move, and a thinly used slab can be
 * emptied and returned. The pool and its regions are used by one thread at a time.
 */
public final class PagePool implements AutoCloseable {
  private static final int IDLE_PAGES_KEPT = 32;
  private static final int PAGES_MOVED_IN_A_STEP = 32;

  private final MemoryBudget budget;
  private final List<Slab> slabs = new ArrayList<>();
  private boolean closed;

  /** The slab that is being emptied, which gives out no page. */
  private @Nullable Slab draining;

  public PagePool(MemoryBudget budget) {
    this.budget = budget;
  }

  public Region newRegion() {
    return new Region(this);
  }

  Page take() {
    if (closed) {
      throw new IllegalStateException("The key index is closed");
    }
    Page page = takeIdle(false);
    if (page == null && budget.tryTake(Page.BYTES)) {
      try {
        page = cut(false);
      } catch (IndexMemoryError e) {
        budget.giveBack(Page.BYTES);
        throw e;
      }
    }
    if (page == null) {
      page = takeIdle(true);
    }
    return page != null ? page : cut(true);
  }

  void giveBack(Page page) {
    page.owner = null;
    page.slab.idle.push(page);
  }

  private @Nullable Page takeIdle(boolean spilled) {
    for (Slab slab : slabs) {
      if (slab != draining && !slab.idle.isEmpty() && slab.isSpilled() == spilled) {
        return slab.idle.pop();
      }
    }
    return null;
  }

  private Page cut(boolean spilled) {
    for (Slab slab : slabs) {
      if (slab != draining && !slab.isFullyCut() && slab.isSpilled() == spilled) {
        return slab.cut();
      }
    }
    Slab slab = spilled ? FileSlab.create(budget) : new AnonymousSlab(budget);
    slabs.add(slab);
    return slab.cut();
  }

  /**
   * If more than a little of the pool is idle, takes a short step towards returning its idlest slab
   * to the system.
   *
   * @return whether another call may do more
   */
  public boolean shrink() {
    Slab slab = draining != null ? draining : idlestIfWorthwhile();
    draining = slab;
    if (slab == null) {
      return false;
    }
    int moved = 0;
    try {
      for (Page page : slab.pages) {
        if (page.owner != null && moved++ < PAGES_MOVED_IN_A_STEP) {
          page.owner.move(page, take());
        }
      }
    } catch (IndexMemoryError e) {
      draining = null;
      throw e;
    }
    if (slab.isUnused()) {
      draining = null;
      slabs.remove(slab);
      slab.free();
    }
    return true;
  }

  private @Nullable Slab idlestIfWorthwhile() {
    int idle = slabs.stream().mapToInt(slab -> slab.idle.size()).sum();
    int cut = slabs.stream().mapToInt(slab -> slab.pages.size()).sum();
    return slabs.isEmpty() || (idle < cut && idle <= Math.max(IDLE_PAGES_KEPT, cut / 64))
        ? null
        : Collections.max(slabs, Comparator.comparingInt(slab -> slab.idle.size()));
  }

  /** Frees all memory. A region that is used afterwards throws instead of touching it. */
  @Override
  public void close() {
    closed = true;
    for (Slab slab : slabs) {
      for (Page page : slab.pages) {
        if (page.owner != null) {
          page.owner.release();
        }
      }
    }
    slabs.forEach(Slab::free);
    slabs.clear();
    draining = null;
  }
}
