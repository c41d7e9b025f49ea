package org.apache.pinot.segment.local.upsert.kit.memory;

import static com.google.common.base.Preconditions.checkArgument;
import static org.apache.pinot.segment.spi.memory.unsafe.Unsafer.UNSAFE;

import java.io.IOException;
import java.util.Objects;

/**
 * Zeroed slots of one size, packed so that none lies across two pages. They are kept in the order
 * of their first words, with gaps, and the last one is always a gap. Fields are named by their
 * offsets in bytes. As with a {@link Region}, an access out of bounds or after release throws.
 */
public final class SlotArray {
  private static final int MAX_SLOT_BYTES = 5 * Long.BYTES;
  private static final int RECIPROCAL_SHIFT = 42;

  /** A home depends on 20 bits, so that the rest of a word may hold anything. */
  private static final int HOME_SHIFT = Long.SIZE - 20;

  private final Region region;
  private final int slotBytes;
  private final int markAt;
  private final int slotsPerPage;

  /** Divides by the slots of a page, exactly for every slot below 2^30. */
  private final long reciprocal;

  private int length;

  // Written so that the compiler keeps the reads.
  @SuppressWarnings("UnusedVariable")
  private int touched;

  /** No slot from here on is in use. Looking at the last ones would cost a cache miss. */
  private int used;

  /**
   * Makes an array with no slots yet.
   *
   * @param markAt the field of the word that is 0 only in a gap
   */
  public SlotArray(Region region, int slotBytes, int markAt) {
    checkArgument(markAt >= 0 && markAt + Long.BYTES <= slotBytes && slotBytes <= MAX_SLOT_BYTES);
    checkArgument(slotBytes <= 2 * Long.BYTES || slotBytes % Long.BYTES == 0);
    this.region = region;
    this.slotBytes = slotBytes;
    this.markAt = markAt;
    slotsPerPage = Page.BYTES / slotBytes;
    reciprocal = (1L << RECIPROCAL_SHIFT) / slotsPerPage + 1;
  }

  public int length() {
    return length;
  }

  /** Grows by whole pages. If that fails, the content is unchanged. */
  public void ensureLength(int slots) {
    if (slots > length) {
      int pages = pageOf(slots - 1) + 1;
      region.ensureBytes((long) pages << Page.SHIFT);
      length = pages * slotsPerPage;
    }
  }

  public long getLong(int slot, int field) {
    return UNSAFE.getLong(addressOf(slot, field, Long.BYTES));
  }

  public void setLong(int slot, int field, long value) {
    UNSAFE.putLong(addressOf(slot, field, Long.BYTES), value);
  }

  public int getInt(int slot, int field) {
    return UNSAFE.getInt(addressOf(slot, field, Integer.BYTES));
  }

  public void setInt(int slot, int field, int value) {
    UNSAFE.putInt(addressOf(slot, field, Integer.BYTES), value);
  }

  public char getChar(int slot, int field) {
    return UNSAFE.getChar(addressOf(slot, field, Character.BYTES));
  }

  public void setChar(int slot, int field, char value) {
    UNSAFE.putChar(addressOf(slot, field, Character.BYTES), value);
  }

  /** Starts to fetch a slot's cache line and the next, for which no later read has to wait. */
  public void touch(int slot) {
    touched = Prefetcher.read(addressOf(slot));
  }

  /** From this slot on, the first whose first word is 0, or not below the limit when unsigned. */
  public int skipBelow(int from, long limit) {
    // Less one, 0 is the highest word.
    long flippedLimit = limit - 1 + Long.MIN_VALUE;
    int slot = from;
    while (limit != 0) {
      int end = (pageOf(slot) + 1) * slotsPerPage;
      for (long at = addressOf(slot); slot < end; slot++, at += slotBytes) {
        if (UNSAFE.getLong(at) - 1 + Long.MIN_VALUE >= flippedLimit) {
          return slot;
        }
      }
    }
    return slot;
  }

  /** Gets the memory that the next {@link #open} may need. */
  public void reserveGap() {
    ensureLength(used + 2);
  }

  /** Moves the slots from this one up to the next gap one place on. */
  public void open(int slot) {
    int last = (pageOf(slot) + 1) * slotsPerPage - 1;
    long start = addressOf(slot);
    long at = start;
    int gap = slot;
    for (; gap < last && UNSAFE.getLong(at + markAt) != 0; gap++) {
      at += slotBytes;
    }
    if (UNSAFE.getLong(at + markAt) != 0) {
      open(gap + 1);
      UNSAFE.copyMemory(at, addressOf(gap + 1), slotBytes);
    }
    if (gap > slot) {
      UNSAFE.copyMemory(null, start, null, start + slotBytes, at - start);
    }
    used = Math.max(used, gap + 1);
  }

  /**
   * As {@link #skipBelow} and {@link #open} in one, for the usual case: no slot has these bits of
   * the word, and the gap is in the home's page. Gives the slot, or else -1 and changes nothing.
   */
  public int openIfAbsent(int home, long word, long mask) {
    int width = slotBytes;
    int last = Math.min((pageOf(home) + 1) * slotsPerPage, length - 1) - 1;
    long flippedLimit = word - 1 + Long.MIN_VALUE;
    long start = addressOf(home);
    int slot = home;
    for (; slot < last && UNSAFE.getLong(start) - 1 + Long.MIN_VALUE < flippedLimit; slot++) {
      start += width;
    }
    int gap = slot;
    long at = start;
    for (; gap < last && UNSAFE.getLong(at + markAt) != 0; gap++) {
      at += width;
    }
    long next = UNSAFE.getLong(start);
    // A word of 0 belongs first, and the search above takes it for a gap.
    if (gap >= last || (next & mask) == word || word == 0 || (next == 0 && gap > slot)) {
      return -1;
    }
    UNSAFE.copyMemory(null, start, null, start + width, at - start);
    used = Math.max(used, gap + 1);
    return slot;
  }

  /** Spreads words evenly over this many slots, by the bits after the first that they share. */
  public static int homeOf(long word, int sharedBits, int homes) {
    return (int) (((word << sharedBits >>> HOME_SHIFT) * homes) >>> (Long.SIZE - HOME_SHIFT));
  }

  /** Counts the slots of a run whose marks have any of the wanted bits. */
  public int count(int from, int to, long wanted) {
    int count = 0;
    for (int slot = from; slot < to; ) {
      int end = Math.min(to, (pageOf(slot) + 1) * slotsPerPage);
      for (long at = addressOf(slot) + markAt; slot < end; slot++, at += slotBytes) {
        count -= (int) allOnesUnlessZero(UNSAFE.getLong(at) & wanted);
      }
    }
    return count;
  }

  /**
   * Fills these empty slots with a run of the source's, each at its home or as soon after as their
   * order allows. This is most of the cost of growing, so it keeps to locals, and it copies a slot
   * that is left out as zeros, because a branch on that could not be predicted.
   *
   * @param wanted a slot whose mark has none of these bits is left out
   * @param hashMask the bits of a first word that its home may depend on
   * @return how many were copied
   */
  public int fill(
      SlotArray source, int from, int to, long wanted, long hashMask, int sharedBits, int homes) {
    checkArgument(source.slotBytes == slotBytes);
    int width = slotBytes;
    int mark = markAt;
    int next = 0;
    int count = 0;
    int pageEnd = 0;
    long base = 0;
    for (int slot = from; slot < to; ) {
      int end = Math.min(to, (pageOf(slot) + 1) * slotsPerPage);
      for (long at = source.addressOf(slot); slot < end; slot++, at += width) {
        long keep = allOnesUnlessZero(UNSAFE.getLong(at + mark) & wanted);
        next = Math.max(homeOf(UNSAFE.getLong(at) & hashMask, sharedBits, homes), next);
        if (next >= pageEnd) {
          ensureLength(next + 2);
          pageEnd = Math.min((pageOf(next) + 1) * slotsPerPage, length - 1);
          base = addressOf(next) - (long) next * width;
        }
        copyMasked(at, base + (long) next * width, width, keep);
        next -= (int) keep;
        count -= (int) keep;
      }
    }
    used = next;
    return count;
  }

  public void release() {
    length = 0;
    region.release();
  }

  private static long allOnesUnlessZero(long word) {
    return (word | -word) >> (Long.SIZE - 1);
  }

  /** The last word may overlap the first. A loop would cost more than the copying. */
  private static void copyMasked(long from, long to, int width, long mask) {
    int tail = width - Long.BYTES;
    UNSAFE.putLong(to, UNSAFE.getLong(from) & mask);
    UNSAFE.putLong(to + tail, UNSAFE.getLong(from + tail) & mask);
    if (width > 16) {
      UNSAFE.putLong(to + 8, UNSAFE.getLong(from + 8) & mask);
    }
    if (width > 24) {
      UNSAFE.putLong(to + 16, UNSAFE.getLong(from + 16) & mask);
    }
    if (width > 32) {
      UNSAFE.putLong(to + 24, UNSAFE.getLong(from + 24) & mask);
    }
  }

  private int pageOf(int slot) {
    return (int) ((slot * reciprocal) >> RECIPROCAL_SHIFT);
  }

  private long addressOf(int slot, int field, int bytes) {
    return addressOf(slot) + Objects.checkIndex(field, slotBytes - bytes + 1);
  }

  long addressOf(int slot) {
    int page = pageOf(slot);
    return region.addressOfPage(page) + (long) (slot - page * slotsPerPage) * slotBytes;
  }

  public void writeTo(ImageOutput image) throws IOException {
    image.writeRegion(region);
    image.writeInt(length);
    image.writeInt(used);
  }

  public void readFrom(ImageInput image) throws IOException {
    image.readRegion(region);
    length = image.readInt();
    used = image.readInt();
  }
}
