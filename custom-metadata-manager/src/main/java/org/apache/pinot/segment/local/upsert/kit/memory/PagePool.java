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
  private static final int IDLE_PAGES_KEPT = 64;

  private final MemoryBudget budget;
  private final List<Slab> slabs = new ArrayList<>();
  private boolean closed;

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
      if (!slab.idle.isEmpty() && slab.isSpilled() == spilled) {
        return slab.idle.pop();
      }
    }
    return null;
  }

  private Page cut(boolean spilled) {
    for (Slab slab : slabs) {
      if (!slab.isFullyCut() && slab.isSpilled() == spilled) {
        return slab.cut();
      }
    }
    Slab slab = spilled ? FileSlab.create(budget) : new AnonymousSlab(budget);
    slabs.add(slab);
    return slab.cut();
  }

  /**
   * If much of the pool is idle, returns its idlest slab to the system.
   *
   * @return whether a slab was returned, so that another call may return one more
   */
  public boolean shrink() {
    int idle = slabs.stream().mapToInt(slab -> slab.idle.size()).sum();
    int cut = slabs.stream().mapToInt(slab -> slab.pages.size()).sum();
    if (slabs.isEmpty() || (idle < cut && idle <= Math.max(IDLE_PAGES_KEPT, cut / 8))) {
      return false;
    }
    Slab idlest = Collections.max(slabs, Comparator.comparingInt(slab -> slab.idle.size()));
    slabs.remove(idlest);
    try {
      for (Page page : idlest.pages) {
        if (page.owner != null) {
          page.owner.move(page, take());
        }
      }
    } finally {
      if (idlest.isUnused()) {
        idlest.free();
      } else {
        slabs.add(idlest);
      }
    }
    return true;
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
  }
}
