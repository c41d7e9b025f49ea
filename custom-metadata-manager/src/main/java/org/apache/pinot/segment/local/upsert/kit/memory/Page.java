package org.apache.pinot.segment.local.upsert.kit.memory;

import org.jspecify.annotations.Nullable;

/** A fixed-size piece of a slab, and the place in a region where it serves. */
final class Page {
  static final int SHIFT = 15;
  static final int BYTES = 1 << SHIFT;

  final Slab slab;
  final long address;
  @Nullable Region owner;
  int position;

  /** An address one cache line on, wrapping so that it stays in the same page. */
  static long nextLine(long address) {
    return (address & -BYTES) | ((address + 64) & (BYTES - 1));
  }

  Page(Slab slab, long address) {
    this.slab = slab;
    this.address = address;
  }
}
