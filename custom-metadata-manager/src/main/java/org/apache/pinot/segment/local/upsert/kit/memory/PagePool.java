package org.apache.pinot.segment.local.upsert.kit.memory;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToIntFunction;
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

  /** A smaller pool gains little from huge pages, and would grow by too large a share. */
  private static final int LARGE_PAGES = Slab.PAGES / 2;

  private final MemoryBudget budget;
  private final List<Slab> slabs = new ArrayList<>();
  private boolean closed;
  private boolean isFilling;

  /** The slab that is being emptied, which gives out no page. */
  private @Nullable Slab draining;

  public PagePool(MemoryBudget budget) {
    this.budget = budget;
  }

  public Region newRegion() {
    return new Region(this);
  }

  /** For a time in which pages are taken as fast as they come, and no event waits. */
  public void setFilling(boolean filling) {
    isFilling = filling;
  }

  Page take() {
    if (closed) {
      throw new IllegalStateException("The key index is closed");
    }
    Page page = takeIdle(false);
    if (page == null) {
      page = cutWithinBudget();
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

  private @Nullable Page cutWithinBudget() {
    Slab slab = partlyCut(false);
    if (slab != null && slab.pagesPaidAhead() > 0) {
      return slab.cut();
    }
    try {
      return budget.tryTake(Page.BYTES) ? cut(false) : null;
    } catch (IndexMemoryError e) {
      budget.giveBack(Page.BYTES);
      throw e;
    }
  }

  private Page cut(boolean spilled) {
    Slab slab = partlyCut(spilled);
    if (slab == null) {
      slab =
          spilled
              ? FileSlab.create(budget)
              : new AnonymousSlab(budget, this::isLarge, () -> isFilling);
      slabs.add(slab);
    }
    return slab.cut();
  }

  private @Nullable Slab partlyCut(boolean spilled) {
    for (Slab slab : slabs) {
      if (slab != draining && !slab.isFullyCut() && slab.isSpilled() == spilled) {
        return slab;
      }
    }
    return null;
  }

  private boolean isLarge() {
    return slabs.stream().mapToInt(slab -> slab.pages.size() - slab.idle.size()).sum()
        >= LARGE_PAGES;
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
    boolean isLarge = isLarge();
    ToIntFunction<Slab> spare = slab -> slab.idle.size() + (isLarge ? 0 : slab.pagesPaidAhead());
    int idle = slabs.stream().mapToInt(spare).sum();
    int cut = slabs.stream().mapToInt(slab -> slab.pages.size()).sum();
    return slabs.isEmpty() || (idle < cut && idle <= Math.max(IDLE_PAGES_KEPT, cut / 64))
        ? null
        : Collections.max(slabs, Comparator.comparingInt(spare));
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
