package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.hash.Hashing;

/** A key's place in a batch: its partition, and then its hash. */
public final class Words {
  public static final int MOST_PARTITIONS = Short.MAX_VALUE;
  private static final int HASH_BITS = 48;

  /** Slices begin and end at multiples of this. */
  static final long CELL = 1L << (HASH_BITS - 8);

  private Words() {}

  /** Segments' names have it, so it must never change. */
  public static long hashOf(byte[] key) {
    return Hashing.farmHashFingerprint64().hashBytes(key).asLong() >>> (Long.SIZE - HASH_BITS);
  }

  public static long of(int partition, long hash) {
    return (long) partition << HASH_BITS | hash;
  }

  public static int partitionOf(long word) {
    return (int) (word >>> HASH_BITS);
  }
}
