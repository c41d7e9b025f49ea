package org.apache.pinot.segment.local.upsert.kit.index;

import java.util.Arrays;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;

/**
 * Copies a shard's live entries into one new shard, or into two. Both sides are in hash order, so
 * it is one sequential pass. If memory runs out, the old shard is untouched.
 */
final class ShardRebuild {
  private static final int SPLIT_SLOT_BYTES = 1 << 20;
  private static final int SPLIT_BLOB_BYTES = 4 << 20;
  private static final int MIN_SPLIT_ENTRIES = 16;
  private static final int MAX_DEPTH = 24;

  private final Shard old;
  private final PagePool pool;
  private final IndexOwner owner;
  private final Density density;

  ShardRebuild(Shard old, PagePool pool, IndexOwner owner, Density density) {
    this.density = density;
    this.old = old;
    this.pool = pool;
    this.owner = owner;
  }

  /** Whether long keys make the shard too slow to copy, though its slots are not full. */
  static boolean hasOutgrownBlobs(Shard shard) {
    return shard.blobs.usedBytes() > SPLIT_BLOB_BYTES && canSplit(shard);
  }

  private static boolean canSplit(Shard shard) {
    return shard.size() >= MIN_SPLIT_ENTRIES && shard.depth < MAX_DEPTH;
  }

  /**
   * Returns the shards that take the old one's place, in hash order, and releases it.
   *
   * @param room for how many more entries each must have room
   * @param hash that of any key of the shard
   */
  Shard[] run(int room, long hash) {
    int[] bounds = {0, old.middleSlot(), old.slots.length()};
    boolean dropsDead = owner != IndexOwner.KEEPS_ALL;
    if (dropsDead) {
      old.markDead(owner);
    }
    int[] halves = {old.size(), 0};
    if (dropsDead || shouldSplit(old.size())) {
      Arrays.setAll(halves, i -> old.count(bounds[i], bounds[i + 1], dropsDead));
    }
    int live = halves[0] + halves[1];
    boolean split = shouldSplit(live);
    boolean keepBlobs = !split && live == old.size() && !old.blobs.isWasteful();
    Shard[] shards = new Shard[split ? 2 : 1];
    Arrays.setAll(shards, i -> new Shard(old.format, old.depth + shards.length - 1, pool));
    try {
      for (int i = 0; i < shards.length; i++) {
        int entries = room + (split ? halves[i] : live);
        if (entries > 0) {
          shards[i].allocate(
              entries, split || room == 0 ? density.staggered(hash + i) : density.lower, density);
          shards[i].fill(old, bounds[i], bounds[split ? i + 1 : 2], dropsDead);
        }
        if (!keepBlobs) {
          shards[i].copyBlobs(old.blobs);
        }
      }
    } catch (IndexMemoryError e) {
      Arrays.stream(shards).forEach(Shard::release);
      throw e;
    }
    if (keepBlobs) {
      shards[0].blobs = old.blobs;
      old.slots.release();
    } else {
      old.release();
    }
    return shards;
  }

  private boolean shouldSplit(int live) {
    long liveBlobBytes = (long) old.blobs.usedBytes() * live / Math.max(1, old.size());
    return canSplit(old)
        && (live / Density.EXACT.lower * old.format.slotBytes() > SPLIT_SLOT_BYTES
            || liveBlobBytes > SPLIT_BLOB_BYTES * 3L / 4);
  }
}
