package org.apache.pinot.segment.local.upsert.kit.memory;

import static org.apache.pinot.segment.spi.memory.unsafe.Unsafer.UNSAFE;

/**
 * Reads many places in one tight loop, so that their cache misses overlap. No memory may be
 * released between noting a place and {@link #run}.
 */
public final class Prefetcher {
  private final long[] addresses = new long[256];
  private int count;

  // Written so that the compiler keeps the reads.
  @SuppressWarnings("UnusedVariable")
  private long sum;

  /** Notes the cache line of a slot, and the next one. */
  public void add(SlotArray slots, int slot) {
    if (count == addresses.length) {
      run();
    }
    addresses[count++] = slots.addressOf(slot);
  }

  public void run() {
    long total = 0;
    for (int i = 0; i < count; i++) {
      total += read(addresses[i]);
    }
    sum = total;
    count = 0;
  }

  static int read(long address) {
    return UNSAFE.getByte(address) + UNSAFE.getByte(Page.nextLine(address));
  }
}
