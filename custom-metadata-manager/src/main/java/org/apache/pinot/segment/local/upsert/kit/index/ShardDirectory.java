package org.apache.pinot.segment.local.upsert.kit.index;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntFunction;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;

/** Finds a hash's shard by its first bits, as in extendible hashing. */
final class ShardDirectory<S extends ImagedShard> {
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

  void writeTo(ImageOutput image) throws IOException {
    image.writeByte(depth);
    for (int position = 0;
        position < shards.length;
        position += 1 << (depth - shards[position].depth())) {
      image.writeByte(shards[position].depth());
      shards[position].writeTo(image);
    }
  }

  /** Gives what puts the image's shards in the place of these. */
  Runnable readFrom(ImageInput image, IntFunction<S> ofDepth) throws IOException {
    int deepest = image.readByte();
    S[] read = Arrays.copyOf(shards, 1 << deepest);
    for (int position = 0; position < read.length; ) {
      S shard = ofDepth.apply(image.readByte());
      shard.readFrom(image);
      int end = position + (1 << (deepest - shard.depth()));
      Arrays.fill(read, position, end, shard);
      position = end;
    }
    return () -> {
      shards = read;
      depth = deepest;
    };
  }
}
