package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.util.concurrent.atomic.AtomicLongArray;

/** A set of words that errs toward yes. Any threads may use it. */
public final class WordFilter {
  private final AtomicLongArray bits;

  private WordFilter(int longs) {
    bits = new AtomicLongArray(longs);
  }

  /** It fits the processor's cache, so that a pass over all stored keys is quick. */
  public static WordFilter forFewKeys() {
    return new WordFilter(1 << 17);
  }

  public static WordFilter forManyKeys() {
    return new WordFilter(1 << 22);
  }

  public void add(long word) {
    if (!mayContain(word)) {
      bits.accumulateAndGet(placeOf(word), 1L << word, (known, bit) -> known | bit);
    }
  }

  public boolean mayContain(long word) {
    return (bits.get(placeOf(word)) & 1L << word) != 0;
  }

  private int placeOf(long word) {
    return (int) (word >>> 6) & (bits.length() - 1);
  }
}
