package org.apache.pinot.segment.local.upsert.kit.index;

import java.util.function.IntPredicate;
import org.apache.pinot.segment.local.upsert.kit.memory.SlotArray;
import org.jspecify.annotations.Nullable;

/**
 * The fingerprints that share their first {@code depth} bits, in order, with gaps. A slot's word is
 * the fingerprint above the number of a location's block. The last slot is always empty.
 */
final class CompactShard {
  static final long NUMBER_MASK = (1L << LocationBlocks.NUMBER_BITS) - 1;
  static final double LOAD_AFTER_GROWTH = 0.80;
  static final double MAX_LOAD = 0.92;
  static final double AVERAGE_LOAD = 0.85;

  private static final int OVERFLOW_SLOTS = 96;

  final int depth;
  final SlotArray slots;

  private int homes;
  private int limit;
  private int size;
  private int length;

  CompactShard(int depth, SlotArray slots) {
    this.depth = depth;
    this.slots = slots;
  }

  void allocate(int entries, double load) {
    slots.ensureLength((int) (entries / load) + OVERFLOW_SLOTS);
    length = slots.length();
    homes = length - OVERFLOW_SLOTS;
    limit = Math.max(entries, (int) (homes * MAX_LOAD));
  }

  int size() {
    return size;
  }

  int length() {
    return length;
  }

  boolean isFull() {
    return size >= limit;
  }

  private int homeOf(long fingerprint) {
    return (int) (((fingerprint << depth >>> Integer.SIZE) * homes) >>> Integer.SIZE);
  }

  /** Reads where the probe starts and the next cache line, for the sake of the cache. */
  long touch(long fingerprint) {
    int home = homeOf(fingerprint);
    return length == 0 ? 0 : slots.getWord(home) + slots.getWord(home + 6) + slots.getWord(home + 12);
  }

  /** The first slot with this fingerprint, or else the one where it belongs. */
  int first(long fingerprint) {
    return length == 0 ? 0 : slots.skipBelow(homeOf(fingerprint), fingerprint);
  }

  /** The number of the slot's block if it has this fingerprint, and otherwise 0. */
  int numberAt(int slot, long fingerprint) {
    long word = length == 0 ? 0 : slots.getWord(slot);
    return (word & ~NUMBER_MASK) == fingerprint ? (int) (word & NUMBER_MASK) : 0;
  }

  /** Makes sure that the last slot stays empty through one more insertion. */
  void reserveSlot() {
    if (slots.getWord(length - 2) != 0) {
      slots.ensureLength(length + 1);
      length = slots.length();
    }
  }

  /** Frees a slot for a new entry. Room must be reserved. */
  void open(int slot) {
    slots.open(slot);
    size++;
  }

  /** The first slot of the upper half of this shard's fingerprints. */
  int middleSlot() {
    int slot = homeOf(Long.MIN_VALUE >>> depth);
    while (slot < length && slots.getWord(slot) != 0 && slots.getWord(slot) << depth >= 0) {
      slot++;
    }
    return slot;
  }

  int count(int from, int to, IntPredicate keeps) {
    int count = 0;
    for (int slot = from; slot < to; slot++) {
      long word = slots.getWord(slot);
      count += word != 0 && keeps.test((int) (word & NUMBER_MASK)) ? 1 : 0;
    }
    return count;
  }

  /** Fills this empty shard from a run of the source's slots; without a test, with all of them. */
  void fill(CompactShard source, int from, int to, @Nullable IntPredicate keeps) {
    size =
        slots.fill(
            source.slots,
            from,
            to,
            word -> keeps == null || keeps.test((int) (word & NUMBER_MASK)) ? homeOf(word & ~NUMBER_MASK) : -1);
    length = slots.length();
  }
}
