package org.apache.pinot.segment.local.upsert.kit.index;

import java.util.Arrays;

/** Finds a hash's shard by its first bits, as in extendible hashing. */
final class ShardDirectory<S> {
  private S[] shards;
  private int depth;

  /** Takes an array of the one shard that it begins with. */
  ShardDirectory(S[] first) {
    shards = first;
  }

  /** That of the deepest shard; the hash keeps the others within about one of it. */
  int depth() {
    return depth;
  }

  S shardOf(long hash) {
    return shards[positionOf(hash)];
  }

  /** Puts one shard, or two of the next depth, in the place of the one that holds this hash. */
  void replace(long hash, int oldDepth, S[] replacements) {
    if (oldDepth + replacements.length - 1 > depth) {
      S[] coarse = shards;
      shards = Arrays.copyOf(coarse, 2 * coarse.length);
      Arrays.setAll(shards, position -> coarse[position / 2]);
      depth++;
    }
    int span = 1 << (depth - oldDepth);
    int start = positionOf(hash) & -span;
    int share = span / replacements.length;
    for (int i = 0; i < replacements.length; i++) {
      Arrays.fill(shards, start + i * share, start + (i + 1) * share, replacements[i]);
    }
  }

  private int positionOf(long hash) {
    // Two shifts, because Java would take a shift by 64 for none.
    return (int) (hash >>> 1 >>> (Long.SIZE - 1 - depth));
  }

  /** The first hash of the shard after one of this depth; 0 after the last. */
  static long nextHash(long firstHash, int shardDepth) {
    return firstHash + 2 * (1L << (Long.SIZE - 1 - shardDepth));
  }
}
