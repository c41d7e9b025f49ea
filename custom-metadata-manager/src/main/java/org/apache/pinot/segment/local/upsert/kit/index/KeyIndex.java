package org.apache.pinot.segment.local.upsert.kit.index;

import java.util.Arrays;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;

/**
 * A map in native memory from a key to a location and a comparison value.
 *
 * <pre>
 * word 0  the key's hash, which is the key itself for a WORD; for BYTES, 36 bits of hash and the
 *         offset of the bytes
 * word 1  the location; 0 marks an empty slot
 * word 2  the comparison value, or the offset of its bytes
 * then    the rest of a PAIR; then a counter, if the index has one
 * </pre>
 *
 * <p>A slot has 24 bytes, or 32 for a PAIR, and shards are 76 to 90% full. Each is a linear-probing
 * table kept in hash order, so a lookup costs about one cache miss, and growing is a sequential
 * copy. A shard splits at 1 MiB, which bounds every pause whatever the number of keys.
 *
 * <p>Nothing is deleted in place: an entry whose location is no longer live stays, can be written
 * again, and is left behind when its shard is next copied.
 *
 * <p>The index has one cursor, set by {@link #seek}, and no lock: its owner admits one thread at a
 * time. An operation that cannot get memory throws {@link IndexMemoryError} and changes no entry.
 */
public final class KeyIndex {
  /** The longest key, and the longest comparison value. */
  public static final int MAX_BYTES = 1 << 20;

  private final PagePool pool;
  private final Liveness liveness;
  private final ShardDirectory[] directories = new ShardDirectory[KeyForm.values().length];
  private long entries;
  private Shard shard;
  private int slot = ~0;

  // Written so that the compiler keeps the reads of touch().
  @SuppressWarnings("UnusedVariable")
  private long touched;

  public KeyIndex(PagePool pool, boolean comparisonIsBlob, boolean hasCounter, Liveness liveness) {
    this.pool = pool;
    this.liveness = liveness;
    for (KeyForm form : KeyForm.values()) {
      SlotFormat format = new SlotFormat(form, comparisonIsBlob, hasCounter);
      directories[form.ordinal()] = new ShardDirectory(new Shard(format, 0, pool));
    }
    shard = directories[0].shardOf(0);
  }

  /** The number of entries, live or not. */
  public long entries() {
    return entries;
  }

  /**
   * How many leading bits of a hash name a group of whole shards. Keys may arrive in the order of
   * these bits; in a finer order they would crowd one end of a shard. Any thread may ask: a stale
   * answer costs only speed.
   */
  public int groupBits(KeyForm form) {
    return Math.max(0, directories[form.ordinal()].depth() - 1);
  }

  /** Fetches these keys' slots into the cache, with their misses overlapping. */
  public void touch(EncodedKey[] keys, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += directoryOf(keys[i]).shardOf(keys[i].hash()).touch(keys[i]);
    }
    touched = sum;
  }

  /** Moves the cursor to the key, and returns its location, or 0 if it has no entry. */
  public long seek(EncodedKey key) {
    shard = directoryOf(key).shardOf(key.hash());
    slot = shard.find(key);
    return slot < 0 ? 0 : location();
  }

  public long location() {
    return shard.locationAt(slot);
  }

  public void setLocation(long location) {
    shard.slots.setWord(slot + SlotFormat.LOCATION, location);
  }

  public void readComparison(ComparisonValue out) {
    if (shard.format.comparisonIsBlob) {
      out.bytes = shard.blobs.read(shard.comparisonOffsetAt(slot));
    } else {
      out.word = shard.slots.getWord(slot + SlotFormat.COMPARISON);
    }
  }

  /** The entry's counter, which is undefined until set. */
  public long counter() {
    return shard.slots.getWord(slot + shard.format.words - 1);
  }

  public void setCounter(long counter) {
    shard.slots.setWord(slot + shard.format.words - 1, counter);
  }

  /** Gets the memory that {@link #put} would need for the key that was last sought. */
  public void reserve(EncodedKey key, ComparisonValue value) {
    int valueBytes = shard.format.blobBytesOf(value);
    if (slot >= 0 && valueBytes == 0) {
      return;
    }
    int blobBytes = valueBytes + shard.format.blobBytesOf(key);
    if ((slot < 0 && shard.isFull())
        || (blobBytes > 0 && (shard.blobs.isWasteful() || ShardRebuild.hasOutgrownBlobs(shard)))) {
      rebuild(directoryOf(key), key.hash(), 1);
      seek(key);
    }
    shard.reserveSlot();
    shard.blobs.reserve(blobBytes);
  }

  /** Writes the entry of the key that was last sought, and leaves the cursor on it. */
  public void put(EncodedKey key, ComparisonValue value, long location) {
    reserve(key, value);
    if (slot >= 0) {
      shard.update(slot, value, location);
    } else {
      slot = ~slot;
      shard.insert(slot, key, value, location);
      entries++;
    }
  }

  /** Starts a walk over all entries that also discards those no longer live. */
  public Scan scan() {
    return new Scan();
  }

  private ShardDirectory directoryOf(EncodedKey key) {
    return directories[key.form().ordinal()];
  }

  private void rebuild(ShardDirectory directory, long hash, int room) {
    Shard old = directory.shardOf(hash);
    Liveness filter = entries > liveness.liveEntries() ? liveness : Liveness.ALL;
    Shard[] replacements = new ShardRebuild(old, pool, filter).run(room);
    directory.replace(hash, replacements);
    entries += Arrays.stream(replacements).mapToInt(Shard::size).sum() - old.size();
  }

  /** A walk that takes one shard a step; the index may be used and changed between steps. */
  public final class Scan {
    private int form;
    private long nextHash;

    private Scan() {}

    public boolean hasNext() {
      return form < directories.length;
    }

    /** The visitor runs with the cursor on each live entry, and may set its location. */
    public void visitNextShard(Runnable visitor) {
      ShardDirectory directory = directories[form];
      long hash = nextHash;
      shard = directory.shardOf(hash);
      nextHash += 2 * (1L << (Long.SIZE - 1 - shard.depth));
      if (nextHash == 0) {
        form++;
      }
      int live = 0;
      int end = shard.endWord();
      for (slot = 0; slot < end; slot += shard.format.words) {
        if (location() != 0 && liveness.isLive(location())) {
          visitor.run();
          live += liveness.isLive(location()) ? 1 : 0;
        }
      }
      if (shard.size() - live > shard.size() / 8) {
        rebuild(directory, hash, 0);
      }
    }
  }
}
