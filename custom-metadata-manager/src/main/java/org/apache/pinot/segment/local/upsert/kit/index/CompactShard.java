package org.apache.pinot.segment.local.upsert.kit.index;

import java.util.function.IntPredicate;
import org.apache.pinot.segment.local.upsert.kit.memory.Prefetcher;
import org.apache.pinot.segment.local.upsert.kit.memory.SlotArray;

/**
 * The fingerprints that share their first {@code depth} bits, in order, with gaps. A slot's word is
 * the fingerprint above the number of a location's block. The last slot is always empty.
 */
final class CompactShard {
  static final long NUMBER_MASK = (1L << LocationBlocks.NUMBER_BITS) - 1;

  private static final int OVERFLOW_SLOTS = 96;

  final int depth;
  final SlotArray slots;

  boolean isLoose;

  private int homes;
  private int limit;
  private int size;
  private int length;

  CompactShard(int depth, SlotArray slots) {
    this.depth = depth;
    this.slots = slots;
  }

  void allocate(int entries, double load, Density density) {
    isLoose = density == Density.LOOSE;
    slots.ensureLength((int) (entries / load) + OVERFLOW_SLOTS);
    length = slots.length();
    homes = length - OVERFLOW_SLOTS;
    limit = Math.max(entries, (int) (homes * density.upper));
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
    return SlotArray.homeOf(fingerprint, depth, homes);
  }

  /** Notes where the probe starts, and the next cache line. */
  void touch(long fingerprint, Prefetcher prefetcher) {
    if (length > 0) {
      int home = homeOf(fingerprint);
      prefetcher.add(slots, home);
      prefetcher.add(slots, home + 6);
    }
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

  /** Counts the slots of a run that are not marked as dead. */
  int count(int from, int to) {
    int count = 0;
    for (int slot = from; slot < to; slot++) {
      count += (slots.getWord(slot) & NUMBER_MASK) > LocationBlocks.DEAD ? 1 : 0;
    }
    return count;
  }

  void markDead(IntPredicate isLive) {
    for (int slot = 0; slot < length; slot++) {
      long word = slots.getWord(slot);
      if (word != 0 && !isLive.test((int) (word & NUMBER_MASK))) {
        slots.set(slot, (word & ~NUMBER_MASK) | LocationBlocks.DEAD, 0);
      }
    }
  }

  /** Fills this empty shard from a run of the source's slots, leaving out those marked as dead. */
  void fill(CompactShard source, int from, int to) {
    size = slots.fill(source.slots, from, to, depth, homes, NUMBER_MASK - LocationBlocks.DEAD);
    length = slots.length();
  }
}
