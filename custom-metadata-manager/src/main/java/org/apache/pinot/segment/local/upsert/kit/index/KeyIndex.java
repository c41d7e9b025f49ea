package org.apache.pinot.segment.local.upsert.kit.index;

import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;

/**
 * A map from a key to a location, which is any long but 0, and a comparison value.
 *
 * <p>Nothing is deleted in place: an entry whose location is no longer live may be found and
 * written again until the index discards it. There is no lock; the owner admits one thread at a
 * time. An operation that cannot get memory throws {@link IndexMemoryError} and changes no entry.
 */
public interface KeyIndex {
  /** The longest key, and the longest comparison value. */
  int MAX_BYTES = 1 << 20;

  IndexEntry newEntry();

  /** The number of entries, live or not. */
  long size();

  /**
   * How many leading bits of a hash name a group of keys that lie together. Keys may arrive in the
   * order of these bits, but in no finer one. Any thread may ask: a stale answer costs only speed.
   */
  int groupBits(KeyForm form);

  /** Fetches these keys' entries into the cache, with their misses overlapping. */
  void touch(EncodedKey[] keys, int count);

  /**
   * The short way for a load: enters a key if the index has no trace of it, and says whether it
   * has. It may decline any key, and does so where it would have to read a row or to grow.
   */
  boolean addIfNew(EncodedKey key, ComparisonValue value, long location);

  /** Starts a walk over all entries that also discards those no longer live. */
  Scan scan();

  /**
   * Starts to let go of the whole keys that their rows can confirm. Each call takes a short step,
   * which may need memory, and says whether there are more.
   *
   * @param isSettled whether an entry will be relocated only to rows that can be confirmed
   */
  BooleanSupplier shed(Predicate<IndexEntry> isSettled);

  /** Trades up to a fifth more memory for speed, until the next {@link #trim}. */
  void expectManyKeys();

  /** Starts to give that memory back, in steps as {@link #shed} takes them. */
  BooleanSupplier trim();

  /** The index must not change until the image is finished. */
  void writeTo(ImageOutput image) throws IOException;

  /**
   * For an empty index with the same layout and seed as the one written. It stays empty until the
   * result is run, which is for when the image has proved whole.
   */
  Runnable readFrom(ImageInput image) throws IOException;

  /** Whether a walk would give back much, given how many entries are live. */
  default boolean isWorthScanning(long liveEntries) {
    return liveEntries < size() * 3 / 4;
  }

  /** A walk in short steps; the index may be used and changed between them. */
  interface Scan {
    boolean hasNext();

    /** Visits the next live entries. The visitor may do to an entry only what needs no memory. */
    void step(Consumer<IndexEntry> visitor);
  }
}
