package org.apache.pinot.segment.local.upsert.kit.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A stretch of address space that is cut into pages; only the pages cut so far cost anything. */
abstract class Slab {
  // From 32 MiB up, glibc always maps a block by itself, and so returns it to the system when
  // freed.
  static final int PAGES = 1024;
  static final int BYTES = PAGES * Page.BYTES;

  final List<Page> pages = new ArrayList<>();
  final Deque<Page> idle = new ArrayDeque<>();

  boolean isFullyCut() {
    return pages.size() == PAGES;
  }

  boolean isUnused() {
    return idle.size() == pages.size();
  }

  Page cut() {
    Page page = new Page(this, back(cutBytes()));
    pages.add(page);
    return page;
  }

  long cutBytes() {
    return (long) pages.size() * Page.BYTES;
  }

  /** How many of the pages that are not cut yet the budget already covers. */
  int pagesPaidAhead() {
    return 0;
  }

  abstract boolean isSpilled();

  /** Makes the page at this offset safe to write, and returns its address. */
  abstract long back(long offset);

  abstract void free();
}
