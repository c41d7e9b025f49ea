package org.apache.pinot.segment.local.upsert.kit.store;

import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.index.IndexEntry;
import org.jspecify.annotations.Nullable;

/** A reusable view of one key in a {@link KeyStore}, for the holder of its lock. */
public final class KeyCursor {
  private final KeyStore store;
  private final ComparisonValue value = new ComparisonValue();
  IndexEntry entry;

  KeyCursor(KeyStore store, IndexEntry entry) {
    this.store = store;
    this.entry = entry;
  }

  /** Turns to a key, which must not change while it is in use. */
  public void seek(EncodedKey key) {
    entry.seek(key);
  }

  /** The segment with the key's row, or null if it has none. */
  public @Nullable TrackedSegment holder() {
    return store.segmentAt(entry.location());
  }

  public long location() {
    return entry.location();
  }

  /**
   * The comparison value of a key that has a holder, good until the next call. It is null if the
   * key went back to a segment that is away.
   */
  public @Nullable ComparisonValue comparison() {
    return entry.readComparison(value) || store.readComparison(entry.location(), value)
        ? value
        : null;
  }

  /** As {@link #comparison}, or some value below the rival if that spares a read of the row. */
  public @Nullable ComparisonValue comparisonAgainst(ComparisonValue rival) {
    if (entry.readComparison(value)) {
      return value;
    }
    TrackedSegment holder = holder();
    return holder != null
            && holder.isReadable()
            && holder.columns().readHighest(value)
            && value.word < rival.word
        ? value
        : comparison();
  }

  /** As {@link #comparison}, or some value below it if that spares a read of the row. */
  public @Nullable ComparisonValue comparisonOrLower() {
    if (entry.readComparison(value)) {
      return value;
    }
    TrackedSegment holder = holder();
    return holder != null && holder.isReadable() && holder.columns().readLowest(value)
        ? value
        : comparison();
  }

  /**
   * Gets the memory that this move would need. A row that has no location yet is being consumed.
   */
  public void reserve(ComparisonValue newValue, long to) {
    entry.reserve(newValue, to);
  }

  /** Makes a key that has a holder independent of its rows; see {@link IndexEntry#hold}. */
  public void hold() {
    if (!entry.readComparison(value) && store.readComparison(entry.location(), value)) {
      entry.hold(value);
    }
  }

  public long counter() {
    return entry.counter();
  }

  public void setCounter(long counter) {
    entry.setCounter(counter);
  }
}
