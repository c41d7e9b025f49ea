package org.apache.pinot.segment.local.upsert.kit.index;

import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;

/** A reusable handle on one key's entry. It stays on its key, whatever other handles do. */
public interface IndexEntry {
  /** Turns to a key, which must not change while it is in use, and returns its location. */
  long seek(EncodedKey key);

  /** 0 if the key has no entry. */
  long location();

  /** Returns false if the index does not hold the value, which must then be read from the row. */
  boolean readComparison(ComparisonValue out);

  /** Gets the memory that {@link #put} would need. */
  void reserve(ComparisonValue value, long location);

  void put(ComparisonValue value, long location);

  /**
   * Holds an existing entry's key and value whole from now on, as is needed before its row can no
   * longer be read, or before it is relocated to a row that cannot be confirmed.
   */
  void hold(ComparisonValue value);

  /** Changes an existing entry's location. Needs no memory. */
  void relocate(long location);

  /** Forgets an existing entry's comparison value until the next put. Needs no memory. */
  void dropComparison();

  /** Of an index that has counters; undefined until set. */
  long counter();

  void setCounter(long counter);
}
