package org.apache.pinot.segment.local.upsert.kit.index;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.util.function.IntPredicate;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;
import org.apache.pinot.segment.local.upsert.kit.memory.Prefetcher;
import org.apache.pinot.segment.local.upsert.kit.memory.Region;
import org.apache.pinot.segment.local.upsert.kit.memory.SlotArray;

/**
 * The fingerprints that share their first {@code depth} bits, in order, with gaps. A slot's word is
 * the fingerprint above the number of a location's block. The last slot is always empty.
 */
final class CompactShard implements ImagedShard {
  static final long NUMBER_MASK = (1L << LocationBlocks.NUMBER_BITS) - 1;

  private static final long LIVE_BITS = NUMBER_MASK - LocationBlocks.DEAD;
  private static final int WORD = 0;
  private static final int REST = Long.BYTES;
  private static final int COUNTER = REST + Character.BYTES;
  private static final int OVERFLOW_SLOTS = 96;

  final int depth;
  final SlotArray slots;

  boolean isLoose;

  /** Slots whose keys have come to be held whole since room was last made, and will want them. */
  int vacated;

  private int homes;
  private int limit;
  private int size;

  CompactShard(int depth, Region region, boolean hasCounter) {
    this.depth = depth;
    slots = new SlotArray(region, slotBytes(hasCounter), WORD);
  }

  static int slotBytes(boolean hasCounter) {
    return COUNTER + (hasCounter ? Integer.BYTES : 0);
  }

  long wordAt(int slot) {
    return slots.getLong(slot, WORD);
  }

  int restAt(int slot) {
    return slots.getChar(slot, REST);
  }

  /** Takes the location for its lowest 16 bits. */
  void set(int slot, long word, long location) {
    slots.setLong(slot, WORD, word);
    slots.setChar(slot, REST, (char) location);
  }

  int counterAt(int slot) {
    return slots.getInt(slot, COUNTER);
  }

  void setCounter(int slot, long counter) {
    slots.setInt(slot, COUNTER, Ints.saturatedCast(counter));
  }

  void allocate(int entries, double load, Density density) {
    isLoose = density == Density.LOOSE;
    slots.ensureLength((int) (entries / load) + OVERFLOW_SLOTS);
    homes = slots.length() - OVERFLOW_SLOTS;
    limit = Math.max(entries, (int) (homes * density.upper));
  }

  int size() {
    return size;
  }

  int length() {
    return slots.length();
  }

  boolean hasRoomFor(int entries) {
    return size + entries <= limit;
  }

  private int homeOf(long fingerprint) {
    return SlotArray.homeOf(fingerprint, depth, homes);
  }

  /** Notes where the probe starts. */
  void touch(long fingerprint, Prefetcher prefetcher) {
    if (homes > 0) {
      prefetcher.add(slots, homeOf(fingerprint));
    }
  }

  /** Starts to fetch that place. */
  void touch(long fingerprint) {
    if (homes > 0) {
      slots.touch(homeOf(fingerprint));
    }
  }

  /** The first slot with this fingerprint, or else the one where it belongs. */
  int first(long fingerprint) {
    return homes == 0 ? 0 : slots.skipBelow(homeOf(fingerprint), fingerprint);
  }

  /** The number of the slot's block if it has this fingerprint, and otherwise 0. */
  int numberAt(int slot, long fingerprint) {
    long word = homes == 0 ? 0 : wordAt(slot);
    return (word & ~NUMBER_MASK) == fingerprint ? (int) (word & NUMBER_MASK) : 0;
  }

  /** Frees a slot for a new entry. Room must be reserved. */
  void open(int slot) {
    slots.open(slot);
    size++;
  }

  /** Enters a fingerprint that no slot has, if that is quick; says whether it did. */
  boolean addIfNew(long fingerprint, int number, long location) {
    int slot =
        hasRoomFor(1) ? slots.openIfAbsent(homeOf(fingerprint), fingerprint, ~NUMBER_MASK) : -1;
    if (slot >= 0) {
      set(slot, fingerprint | number, location);
      size++;
    }
    return slot >= 0;
  }

  /** The first slot of the upper half of this shard's fingerprints. */
  int middleSlot() {
    int slot = homeOf(Long.MIN_VALUE >>> depth);
    while (slot < length() && wordAt(slot) != 0 && wordAt(slot) << depth >= 0) {
      slot++;
    }
    return slot;
  }

  /** Counts the slots of a run that are not marked as dead. */
  int count(int from, int to) {
    return slots.count(from, to, LIVE_BITS);
  }

  void markDead(IntPredicate isLive) {
    for (int slot = 0; slot < length(); slot++) {
      long word = wordAt(slot);
      if (word != 0 && !isLive.test((int) (word & NUMBER_MASK))) {
        set(slot, (word & ~NUMBER_MASK) | LocationBlocks.DEAD, 0);
      }
    }
  }

  /** Fills this empty shard from a run of the source's slots, leaving out those marked as dead. */
  void fill(CompactShard source, int from, int to) {
    size = slots.fill(source.slots, from, to, LIVE_BITS, ~NUMBER_MASK, depth, homes);
  }

  @Override
  public int depth() {
    return depth;
  }

  @Override
  public void writeTo(ImageOutput image) throws IOException {
    slots.writeTo(image);
    image.writeBoolean(isLoose);
    image.writeInt(homes);
    image.writeInt(limit);
    image.writeInt(size);
  }

  @Override
  public void readFrom(ImageInput image) throws IOException {
    slots.readFrom(image);
    isLoose = image.readBoolean();
    homes = image.readInt();
    limit = image.readInt();
    size = image.readInt();
  }
}
