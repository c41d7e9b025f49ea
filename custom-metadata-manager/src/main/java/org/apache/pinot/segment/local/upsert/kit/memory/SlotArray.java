package org.apache.pinot.segment.local.upsert.kit.memory;

import static org.apache.pinot.segment.local.upsert.kit.memory.NativeMemory.UNSAFE;

/**
 * Zeroed slots of a word, a short and perhaps an int, packed so that none lies across two pages. As
 * with a {@link Region}, an access out of bounds or after release throws.
 */
public final class SlotArray {
  private static final int SHORT_AT = Long.BYTES;
  private static final int INT_AT = SHORT_AT + Short.BYTES;
  private static final int RECIPROCAL_SHIFT = 42;

  /** A home depends on 20 bits, so that the rest of a word may hold anything. */
  private static final int HOME_SHIFT = Long.SIZE - 20;

  private final Region region;
  private final int slotBytes;
  private final int slotsPerPage;

  /** Divides by the slots of a page, exactly for every slot below 2^30. */
  private final long reciprocal;

  public SlotArray(Region region, boolean hasInt) {
    this.region = region;
    slotBytes = slotBytes(hasInt);
    slotsPerPage = Page.BYTES / slotBytes;
    reciprocal = (1L << RECIPROCAL_SHIFT) / slotsPerPage + 1;
  }

  public static int slotBytes(boolean hasInt) {
    return INT_AT + (hasInt ? Integer.BYTES : 0);
  }

  public int length() {
    return (int) (region.bytes() >>> Page.SHIFT) * slotsPerPage;
  }

  /** Grows by whole pages. If that fails, the content is unchanged. */
  public void ensureLength(int slots) {
    region.ensureBytes((pageOf(slots - 1) + 1L) << Page.SHIFT);
  }

  public long getWord(int slot) {
    return UNSAFE.getLong(addressOf(slot));
  }

  public int getShort(int slot) {
    return UNSAFE.getChar(addressOf(slot) + SHORT_AT);
  }

  public void set(int slot, long word, int shortValue) {
    long address = addressOf(slot);
    UNSAFE.putLong(address, word);
    UNSAFE.putChar(address + SHORT_AT, (char) shortValue);
  }

  public int getInt(int slot) {
    return UNSAFE.getInt(intAddressOf(slot));
  }

  public void setInt(int slot, int value) {
    UNSAFE.putInt(intAddressOf(slot), value);
  }

  /** The first slot from this one on whose word is 0, or is not below the limit when unsigned. */
  public int skipBelow(int from, long limit) {
    // Less one, 0 is the highest word.
    long flippedLimit = limit - 1 + Long.MIN_VALUE;
    int slot = from;
    while (limit != 0) {
      int page = pageOf(slot);
      int end = (page + 1) * slotsPerPage;
      for (long at = addressOf(slot, page); slot < end; slot++, at += slotBytes) {
        if (UNSAFE.getLong(at) - 1 + Long.MIN_VALUE >= flippedLimit) {
          return slot;
        }
      }
    }
    return slot;
  }

  /** Moves the slots from this one up to the next whose word is 0 one place on. */
  public void open(int slot) {
    int page = pageOf(slot);
    long start = addressOf(slot, page);
    long last = addressOf((page + 1) * slotsPerPage - 1, page);
    long gap = start;
    while (gap < last && UNSAFE.getLong(gap) != 0) {
      gap += slotBytes;
    }
    if (UNSAFE.getLong(gap) != 0) {
      int next = (page + 1) * slotsPerPage;
      open(next);
      copy(gap, addressOf(next));
    }
    if (gap > start) {
      UNSAFE.copyMemory(start, start + slotBytes, gap - start);
    }
  }

  /** Spreads words evenly over this many slots, by the bits after the first that they share. */
  public static int homeOf(long word, int sharedBits, int homes) {
    return (int) (((word << sharedBits >>> HOME_SHIFT) * homes) >>> (Long.SIZE - HOME_SHIFT));
  }

  /**
   * Fills these empty slots with a run of the source's, each at its home or as soon after as their
   * order allows. The last slot stays empty. This is most of the cost of growing, so it keeps to
   * locals.
   *
   * @param wanted a word without any of these bits is left out
   * @return how many were copied
   */
  public int fill(SlotArray source, int from, int to, int sharedBits, int homes, long wanted) {
    int width = slotBytes;
    int tail = width - Long.BYTES;
    int next = 0;
    int count = 0;
    int pageEnd = 0;
    long base = 0;
    for (int slot = from; slot < to; ) {
      int end = Math.min(to, (pageOf(slot) + 1) * slotsPerPage);
      for (long at = source.addressOf(slot); slot < end; slot++, at += width) {
        long word = UNSAFE.getLong(at);
        if ((word & wanted) != 0) {
          next = Math.max(homeOf(word, sharedBits, homes), next);
          if (next >= pageEnd) {
            ensureLength(next + 2);
            pageEnd = Math.min((pageOf(next) + 1) * slotsPerPage, length() - 1);
            base = addressOf(next) - (long) next * width;
          }
          long target = base + (long) next++ * width;
          UNSAFE.putLong(target, word);
          UNSAFE.putLong(target + tail, UNSAFE.getLong(at + tail));
          count++;
        }
      }
    }
    return count;
  }

  public void release() {
    region.release();
  }

  /** Two words that overlap cover a slot of either size. */
  private void copy(long from, long to) {
    int tail = slotBytes - Long.BYTES;
    UNSAFE.putLong(to, UNSAFE.getLong(from));
    UNSAFE.putLong(to + tail, UNSAFE.getLong(from + tail));
  }

  private long intAddressOf(int slot) {
    if (slotBytes == INT_AT) {
      throw new IllegalStateException("These slots have no int");
    }
    return addressOf(slot) + INT_AT;
  }

  private int pageOf(int slot) {
    return (int) ((slot * reciprocal) >> RECIPROCAL_SHIFT);
  }

  long addressOf(int slot) {
    return addressOf(slot, pageOf(slot));
  }

  private long addressOf(int slot, int page) {
    return region.addressOfPage(page) + (long) (slot - page * slotsPerPage) * slotBytes;
  }
}
