package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/**
 * Counts the decoded blocks of all tables of a server, and decides which stay.
 *
 * <p>Decoding a block costs about as much as ten reads without it. So a full cache takes a block
 * only if it has been read several times as often as the one that it would replace. A table that is
 * read evenly and is far larger than the cache therefore decodes almost nothing.
 */
public final class ValueCache {
  private static final int ADVANTAGE = 3;

  /** A block that has just come gets the benefit of the doubt. */
  private static final int ASSUMED_READS = 4;

  /** The block that has gone longest without being judged comes first. */
  private static final Set<DecodedBlock> BLOCKS = new LinkedHashSet<>();

  private static final LongAdder HITS = new LongAdder();
  private static final LongAdder MISSES = new LongAdder();
  private static volatile long total;

  private ValueCache() {}

  public static long bytes() {
    return total;
  }

  public static long hits() {
    return HITS.sum();
  }

  public static long misses() {
    return MISSES.sum();
  }

  static void count(boolean hit) {
    (hit ? HITS : MISSES).increment();
  }

  /** Frees blocks that are read much less often than this, and says whether that made room. */
  static synchronized boolean makeRoom(int bytes, long limit, double readsPerNanosecond) {
    long now = System.nanoTime();
    while (total + bytes > limit && bytes <= limit) {
      DecodedBlock oldest = BLOCKS.iterator().next();
      double its = (double) (oldest.reads + ASSUMED_READS) / Math.max(1, now - oldest.countedFrom);
      if (readsPerNanosecond < ADVANTAGE * its) {
        oldest.reads /= 2;
        oldest.countedFrom += (now - oldest.countedFrom) / 2;
        BLOCKS.remove(oldest);
        BLOCKS.add(oldest);
        return false;
      }
      release(oldest);
    }
    return bytes <= limit;
  }

  /** Frees the block if there is no room for it. */
  static synchronized void add(DecodedBlock block, long limit) {
    if (total + block.size() > limit) {
      block.free();
    } else {
      block.countedFrom = System.nanoTime();
      BLOCKS.add(block);
      total += block.size();
    }
  }

  static synchronized void release(DecodedBlock block) {
    if (BLOCKS.remove(block)) {
      total -= block.size();
      block.free();
    }
  }
}
