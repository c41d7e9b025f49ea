package org.apache.pinot.segment.local.upsert.kit.index;

import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyHash;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.local.upsert.kit.memory.Prefetcher;

/**
 * The index that holds part of each key's hash, and confirms a match by reading the key from its
 * row.
 *
 * <pre>
 * 42 bits  the fingerprint: the first bits of the key's hash
 * 22 bits  the number of the location's block
 * 16 bits  the rest of the location
 * then     a counter of 32 bits, if the index has one
 * </pre>
 *
 * <p>A slot has 10 bytes, and shards are 81 to 92% full. They are ordered and split as those of
 * {@link ExactKeyIndex} are. Comparison values are read from the rows too. Among a billion keys,
 * one lookup in 4,000 reads a row of another key.
 *
 * <p>A row that is being consumed may not be written yet, and one whose segment is away cannot be
 * read. Keys at such rows are held whole, in an exact index, until {@link #shed} moves them back.
 */
public final class CompactKeyIndex implements KeyIndex {
  public static final int FINGERPRINT_BITS = Long.SIZE - LocationBlocks.NUMBER_BITS;

  private final IndexOwner owner;
  private final KeyHash hash;
  private final boolean hasCounter;
  private final ExactKeyIndex wholeKeys;
  private final CompactTable table;

  private final Prefetcher prefetcher = new Prefetcher();

  /**
   * Fewer fingerprint bits than {@link #FINGERPRINT_BITS} only make collisions common, for tests.
   */
  public CompactKeyIndex(
      PagePool pool,
      KeyHash hash,
      ComparisonForm comparison,
      boolean hasCounter,
      int fingerprintBits,
      IndexOwner owner) {
    this.owner = owner;
    this.hash = hash;
    this.hasCounter = hasCounter;
    wholeKeys = new ExactKeyIndex(pool, comparison, hasCounter, new AlwaysAsked(owner));
    // They are few, and nearly every event brings one.
    wholeKeys.expectManyKeys();
    table =
        new CompactTable(
            pool, hasCounter, fingerprintBits, owner, () -> size() > owner.liveEntries());
  }

  public static int slotBytes(boolean hasCounter) {
    return CompactShard.slotBytes(hasCounter);
  }

  /** What a key costs on average in a large index. */
  public static double bytesPerKey(boolean hasCounter) {
    return slotBytes(hasCounter) / Density.COMPACT.average();
  }

  @Override
  public IndexEntry newEntry() {
    return new CompactEntry(table, wholeKeys, owner, hasCounter);
  }

  @Override
  public long size() {
    return table.size() + wholeKeys.size();
  }

  @Override
  public boolean isWorthScanning(long liveEntries) {
    return liveEntries < table.size() * 3 / 4 || table.blocks.areMostlyGone();
  }

  /** Whole shards, as in the exact index. */
  @Override
  public int groupBits(KeyForm form) {
    return Math.max(0, table.depth() - 1);
  }

  @Override
  public void touch(EncodedKey[] keys, int count) {
    if (wholeKeys.size() > 0) {
      wholeKeys.touch(keys, count);
    }
    for (int i = 0; i < count; i++) {
      long fingerprint = table.fingerprintOf(keys[i].hash());
      table.shardOf(fingerprint).touch(fingerprint, prefetcher);
    }
    prefetcher.run();
  }

  @Override
  public boolean addIfNew(EncodedKey key, ComparisonValue value, long location) {
    return key.form() != KeyForm.BYTES
        && owner.canConfirm(location)
        && (wholeKeys.size() == 0 || !wholeKeys.hasEntryFor(key))
        && table.addIfNew(table.fingerprintOf(key.hash()), location);
  }

  @Override
  public Scan scan() {
    return new BothParts();
  }

  @Override
  public BooleanSupplier shed(Predicate<IndexEntry> isSettled) {
    BooleanSupplier makeRoom = table.makeRoom(wholeKeys.size());
    boolean[] hasRoom = {false};
    Scan scan = wholeKeys.scan();
    return () -> {
      if (!hasRoom[0]) {
        hasRoom[0] = !makeRoom.getAsBoolean();
        return true;
      }
      scan.step(
          entry -> {
            if (owner.canConfirm(entry.location()) && isSettled.test(entry)) {
              moveToTable(entry);
            }
          });
      return scan.hasNext();
    };
  }

  @Override
  public void expectManyKeys() {
    table.expectManyKeys();
  }

  @Override
  public BooleanSupplier trim() {
    return table.trim();
  }

  @Override
  public void writeTo(ImageOutput image) throws IOException {
    wholeKeys.writeTo(image);
    table.writeTo(image);
  }

  @Override
  public Runnable readFrom(ImageInput image) throws IOException {
    List<Runnable> parts = List.of(wholeKeys.readFrom(image), table.readFrom(image));
    return () -> parts.forEach(Runnable::run);
  }

  private void moveToTable(IndexEntry whole) {
    long fingerprint = table.fingerprintOf(wholeKeys.hashOf(whole, hash));
    table.reserve(table.shardOf(fingerprint), fingerprint);
    CompactShard shard = table.shardOf(fingerprint);
    int slot = table.insert(shard, shard.first(fingerprint), fingerprint, whole.location());
    if (hasCounter) {
      shard.setCounter(slot, whole.counter());
    }
    whole.relocate(CompactEntry.MOVED);
  }

  /** Whole keys come first, so that one which is shed meanwhile is not missed. */
  private final class BothParts implements Scan {
    private final Scan whole = wholeKeys.scan();
    private final CompactEntry entry = new CompactEntry(table, wholeKeys, owner, hasCounter);
    private final long[] goneBefore = table.blocks.gone();
    private long nextFingerprint;
    private boolean isDone;

    @Override
    public boolean hasNext() {
      return !isDone;
    }

    @Override
    public void step(Consumer<IndexEntry> visitor) {
      if (whole.hasNext()) {
        whole.step(visitor);
        return;
      }
      long fingerprint = nextFingerprint;
      CompactShard shard = table.shardOf(fingerprint);
      nextFingerprint = ShardDirectory.nextHash(fingerprint, shard.depth);
      isDone = nextFingerprint == 0;
      int live = 0;
      for (int slot = 0; slot < shard.length(); slot++) {
        live += shard.wordAt(slot) != 0 && visit(shard, slot, visitor) ? 1 : 0;
      }
      if (isDone) {
        table.blocks.release(goneBefore);
      }
      if (shard.size() - live > shard.size() / 8) {
        table.rebuild(fingerprint, 0, true);
      }
    }

    /** Says whether the entry is live afterwards. */
    private boolean visit(CompactShard shard, int slot, Consumer<IndexEntry> visitor) {
      if (owner.isLive(table.locationAt(shard, slot))) {
        entry.visit(shard, slot);
        visitor.accept(entry);
        return owner.isLive(table.locationAt(shard, slot));
      }
      table.relocate(shard, slot, 0);
      return false;
    }
  }

  /** The owner's count includes the table's keys, so it cannot tell that no whole key is dead. */
  private static final class AlwaysAsked implements IndexOwner {
    private final IndexOwner owner;

    AlwaysAsked(IndexOwner owner) {
      this.owner = owner;
    }

    @Override
    public boolean isLive(long location) {
      return owner.isLive(location);
    }

    @Override
    public boolean withdraws(long location) {
      return owner.withdraws(location);
    }

    @Override
    public long liveEntries() {
      return 0;
    }

    @Override
    public boolean mayHold(long location, EncodedKey key) {
      return owner.mayHold(location, key);
    }

    @Override
    public boolean canConfirm(long location) {
      return false;
    }
  }
}
