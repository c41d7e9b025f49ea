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

  /** Gets the memory that moving the key with this value would need. */
  public void reserve(ComparisonValue newValue) {
    entry.reserve(newValue);
  }

  public long counter() {
    return entry.counter();
  }

  public void setCounter(long counter) {
    entry.setCounter(counter);
  }
}
