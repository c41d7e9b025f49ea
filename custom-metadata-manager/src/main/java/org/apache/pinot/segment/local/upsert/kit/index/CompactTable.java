package org.apache.pinot.segment.local.upsert.kit.index;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;

/** The shards of a compact index, which grow, split and shrink one at a time. */
final class CompactTable {
  private static final int SPLIT_ENTRIES = 100_000;

  /** Deeper, a home would depend on bits that are not the fingerprint's. */
  private static final int MAX_DEPTH = 22;

  final LocationBlocks blocks;

  /** Goes up whenever a slot comes to stand for another key, so that handles look again. */
  long changes;

  private final PagePool pool;
  private final boolean hasCounter;
  private final int fingerprintBits;
  private final BooleanSupplier hasDeadSlots;
  private final ShardDirectory<CompactShard> directory;
  private long size;
  private Density density = Density.COMPACT;

  CompactTable(
      PagePool pool,
      boolean hasCounter,
      int fingerprintBits,
      IndexOwner owner,
      BooleanSupplier hasDeadSlots) {
    this.pool = pool;
    this.hasCounter = hasCounter;
    this.fingerprintBits = fingerprintBits;
    this.hasDeadSlots = hasDeadSlots;
    blocks = new LocationBlocks(owner);
    directory = new ShardDirectory<>(new CompactShard[] {newShard(0)});
  }

  long size() {
    return size;
  }

  int depth() {
    return directory.depth();
  }

  long fingerprintOf(long hash) {
    return hash & -1L << (Long.SIZE - fingerprintBits);
  }

  CompactShard shardOf(long fingerprint) {
    return directory.shardOf(fingerprint);
  }

  void expectManyKeys() {
    density = Density.LOOSE;
  }

  BooleanSupplier trim() {
    density = Density.COMPACT;
    long[] next = {0};
    return () -> {
      long fingerprint = next[0];
      CompactShard shard = shardOf(fingerprint);
      next[0] = ShardDirectory.nextHash(fingerprint, shard.depth);
      if (shard.isLoose && density != Density.LOOSE) {
        rebuild(fingerprint, 0, false);
      }
      return next[0] != 0;
    };
  }

  /**
   * Starts to make room for entries that will come in the order of their hashes. Shards that grew
   * only as they filled would have all of them crowded at one end. A key that returns to the slot
   * which it vacated needs no room.
   */
  BooleanSupplier makeRoom(long entries) {
    long[] next = {0};
    return () -> {
      long fingerprint = next[0];
      CompactShard shard = shardOf(fingerprint);
      long share = entries >> shard.depth;
      int room = (int) Math.min(share, 2 * SPLIT_ENTRIES);
      if (!shard.hasRoomFor(room - shard.vacated) || share > room) {
        rebuild(fingerprint, room, hasDeadSlots.getAsBoolean());
      }
      shard.vacated = 0;
      if (shardOf(fingerprint).depth > shard.depth) {
        // Each half may have to split again.
        return true;
      }
      next[0] = ShardDirectory.nextHash(fingerprint, shard.depth);
      return next[0] != 0;
    };
  }

  /** Gets the memory for one more entry, and says whether slots have moved. */
  boolean reserve(CompactShard shard, long fingerprint) {
    if (!shard.hasRoomFor(1)) {
      rebuild(fingerprint, 1, hasDeadSlots.getAsBoolean());
      shardOf(fingerprint).slots.reserveGap();
      return true;
    }
    shard.slots.reserveGap();
    return false;
  }

  /** Makes an entry at the first slot of its fingerprint, in a dead one's place if there is one. */
  int insert(CompactShard shard, int first, long fingerprint, long location) {
    int number = blocks.numberOf(location);
    int slot = first;
    while (shard.numberAt(slot, fingerprint) > LocationBlocks.DEAD) {
      slot++;
    }
    if (shard.numberAt(slot, fingerprint) == 0) {
      shard.open(slot);
      size++;
    }
    shard.set(slot, fingerprint | number, location);
    changes++;
    return slot;
  }

  boolean addIfNew(long fingerprint, long location) {
    boolean isAdded =
        shardOf(fingerprint).addIfNew(fingerprint, blocks.numberOf(location), location);
    if (isAdded) {
      size++;
      changes++;
    }
    return isAdded;
  }

  long locationAt(CompactShard shard, int slot) {
    int number = (int) (shard.wordAt(slot) & CompactShard.NUMBER_MASK);
    return number == LocationBlocks.DEAD ? 0 : blocks.locationOf(number, shard.restAt(slot));
  }

  void relocate(CompactShard shard, int slot, long location) {
    int number = location == 0 ? LocationBlocks.DEAD : blocks.numberOf(location);
    shard.set(slot, (shard.wordAt(slot) & ~CompactShard.NUMBER_MASK) | number, location);
  }

  /** Copies a shard into one new one, or two. If memory runs out, the old one is untouched. */
  void rebuild(long fingerprint, int room, boolean dropsDead) {
    CompactShard old = shardOf(fingerprint);
    if (dropsDead) {
      old.markDead(blocks::isLive);
    }
    int[] bounds = {0, old.middleSlot(), old.length()};
    int[] halves = {old.size(), 0};
    if (dropsDead || shouldSplit(old, old.size() + room)) {
      Arrays.setAll(halves, i -> old.count(bounds[i], bounds[i + 1]));
    }
    int live = halves[0] + halves[1];
    boolean split = shouldSplit(old, live + room);
    CompactShard[] shards = new CompactShard[split ? 2 : 1];
    Arrays.setAll(shards, i -> newShard(old.depth + shards.length - 1));
    try {
      for (int i = 0; i < shards.length; i++) {
        int entries = split ? halves[i] + (room + 1) / 2 : live + room;
        if (entries > 0) {
          shards[i].allocate(
              entries,
              split || room == 0 ? density.staggered(fingerprint + i) : density.lower,
              density);
          shards[i].fill(old, bounds[i], bounds[split ? i + 1 : 2]);
        }
      }
    } catch (IndexMemoryError e) {
      Arrays.stream(shards).forEach(shard -> shard.slots.release());
      throw e;
    }
    old.slots.release();
    directory.replace(fingerprint, old.depth, shards);
    size += Arrays.stream(shards).mapToInt(CompactShard::size).sum() - old.size();
    changes++;
  }

  void writeTo(ImageOutput image) throws IOException {
    image.writeLong(size);
    blocks.writeTo(image);
    directory.writeTo(image);
  }

  /** See {@link KeyIndex#readFrom}. */
  Runnable readFrom(ImageInput image) throws IOException {
    long entries = image.readLong();
    List<Runnable> parts =
        List.of(blocks.readFrom(image), directory.readFrom(image, this::newShard));
    return () -> {
      parts.forEach(Runnable::run);
      size = entries;
      changes++;
    };
  }

  private boolean shouldSplit(CompactShard shard, int entries) {
    return entries > SPLIT_ENTRIES && shard.depth < Math.min(MAX_DEPTH, fingerprintBits - 1);
  }

  private CompactShard newShard(int depth) {
    return new CompactShard(depth, pool.newRegion(), hasCounter);
  }
}
