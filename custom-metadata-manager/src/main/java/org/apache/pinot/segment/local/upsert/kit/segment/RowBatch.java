package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.Arrays;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;

/** What the index needs of a few rows of one segment. */
public final class RowBatch {
  /** Small enough that the slots of a batch stay in the cache, and that a lock is soon free. */
  public static final int SIZE = 256;

  public final int[] docIds = new int[SIZE];
  public final EncodedKey[] keys = new EncodedKey[SIZE];
  public final ComparisonValue[] comparisons = new ComparisonValue[SIZE];
  public final boolean[] deleted = new boolean[SIZE];
  public int count;

  public RowBatch() {
    Arrays.setAll(keys, i -> new EncodedKey());
    Arrays.setAll(comparisons, i -> new ComparisonValue());
  }
}
