package org.apache.pinot.segment.local.upsert.kit.index;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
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
 * The index that holds every key whole, in native memory.
 *
 * <pre>
 * word 0  the key's hash, which is the key itself for a WORD; for BYTES, 36 bits of hash and the
 *         offset of the bytes
 * word 1  the location; 0 marks an empty slot
 * then    those that the index has of: the rest of a PAIR; the comparison value, or the offset of
 *         its bytes; a counter
 * </pre>
 *
 * <p>Shards are 76 to 90% full. Each is a linear-probing table kept in hash order, so a lookup
 * costs about one cache miss, and growing is a sequential copy, which leaves dead entries behind. A
 * shard splits at 1 MiB, which bounds every pause whatever the number of keys.
 */
public final class ExactKeyIndex implements KeyIndex {
  private final PagePool pool;
  private final IndexOwner owner;
  private final List<ShardDirectory<Shard>> directories = new ArrayList<>();
  private long size;
  private Density density = Density.EXACT;

  /** Counts the times that slots have moved, so that a handle knows when to look again. */
  private long shifts;

  private final Prefetcher prefetcher = new Prefetcher();

  public ExactKeyIndex(
      PagePool pool, ComparisonForm comparison, boolean hasCounter, IndexOwner owner) {
    this.pool = pool;
    this.owner = owner;
    for (KeyForm form : KeyForm.values()) {
      SlotFormat format = new SlotFormat(form, comparison, hasCounter);
      directories.add(new ShardDirectory<>(new Shard[] {new Shard(format, 0, pool)}));
    }
  }

  @Override
  public IndexEntry newEntry() {
    return new Handle();
  }

  @Override
  public long size() {
    return size;
  }

  /** Whole shards: in a finer order, keys would crowd one end of a shard. */
  @Override
  public int groupBits(KeyForm form) {
    return Math.max(0, directories.get(form.ordinal()).depth() - 1);
  }

  @Override
  public void touch(EncodedKey[] keys, int count) {
    for (int i = 0; i < count; i++) {
      directoryOf(keys[i]).shardOf(keys[i].hash()).touch(keys[i], prefetcher);
    }
    prefetcher.run();
  }

  @Override
  public boolean addIfNew(EncodedKey key, ComparisonValue value, long location) {
    boolean isAdded = directoryOf(key).shardOf(key.hash()).addIfNew(key, value, location);
    if (isAdded) {
      size++;
      shifts++;
    }
    return isAdded;
  }

  @Override
  public Scan scan() {
    return new ShardScan();
  }

  @Override
  public BooleanSupplier shed(Predicate<IndexEntry> isSettled) {
    return () -> false;
  }

  @Override
  public void expectManyKeys() {
    density = Density.LOOSE;
  }

  @Override
  public BooleanSupplier trim() {
    density = Density.EXACT;
    ShardScan shards = new ShardScan();
    return () -> {
      ShardDirectory<Shard> directory = directories.get(shards.form);
      long hash = shards.nextHash;
      if (shards.next().isLoose && density != Density.LOOSE) {
        rebuild(directory, hash, 0);
      }
      return shards.hasNext();
    };
  }

  @Override
  public void writeTo(ImageOutput image) throws IOException {
    image.writeLong(size);
    for (ShardDirectory<Shard> directory : directories) {
      directory.writeTo(image);
    }
  }

  @Override
  public Runnable readFrom(ImageInput image) throws IOException {
    long entries = image.readLong();
    List<Runnable> parts = new ArrayList<>();
    for (ShardDirectory<Shard> directory : directories) {
      SlotFormat format = directory.shardOf(0).format;
      parts.add(directory.readFrom(image, depth -> new Shard(format, depth, pool)));
    }
    return () -> {
      parts.forEach(Runnable::run);
      size = entries;
      shifts++;
    };
  }

  /** Live or not. */
  boolean hasEntryFor(EncodedKey key) {
    return directoryOf(key).shardOf(key.hash()).find(key) >= 0;
  }

  /** The hash of the key that a walk of this index is visiting. */
  long hashOf(IndexEntry visited, KeyHash hash) {
    Handle entry = (Handle) visited;
    return entry.shard.format.keyIsBlob()
        ? hash.of(entry.shard.blobs.read(entry.shard.keyOffsetAt(entry.slot)))
        : entry.shard.hashAt(entry.slot);
  }

  private ShardDirectory<Shard> directoryOf(EncodedKey key) {
    return directories.get(key.form().ordinal());
  }

  private void rebuild(ShardDirectory<Shard> directory, long hash, int room) {
    Shard old = directory.shardOf(hash);
    IndexOwner filter = size > owner.liveEntries() ? owner : IndexOwner.KEEPS_ALL;
    Shard[] replacements = new ShardRebuild(old, pool, filter, density).run(room, hash);
    directory.replace(hash, old.depth, replacements);
    size += Arrays.stream(replacements).mapToInt(Shard::size).sum() - old.size();
    shifts++;
  }

  private final class Handle implements IndexEntry {
    private EncodedKey key = new EncodedKey();
    private Shard shard = directories.get(0).shardOf(0);
    private int slot = ~0;
    private long shiftsSeen;

    @Override
    public long seek(EncodedKey sought) {
      key = sought;
      find();
      assert slot < 0 || owner.mayHold(location(), key) : "The index points to another key's row";
      return location();
    }

    private void find() {
      shard = directoryOf(key).shardOf(key.hash());
      slot = shard.find(key);
      if (slot >= 0 && owner.withdraws(shard.locationAt(slot))) {
        shard.slots.setLong(slot, SlotFormat.LOCATION, Shard.DEAD);
      }
      shiftsSeen = shifts;
    }

    private void follow() {
      if (shiftsSeen != shifts) {
        find();
      }
    }

    @Override
    public long location() {
      follow();
      return slot < 0 ? 0 : shard.locationAt(slot);
    }

    @Override
    public boolean readComparison(ComparisonValue out) {
      follow();
      return shard.readComparison(slot, out);
    }

    @Override
    public void reserve(ComparisonValue value, long location) {
      follow();
      int valueBytes = shard.format.blobBytesOf(value);
      if (slot >= 0 && valueBytes == 0) {
        return;
      }
      int blobBytes = valueBytes + shard.format.blobBytesOf(key);
      if ((slot < 0 && shard.isFull())
          || (blobBytes > 0
              && (shard.blobs.isWasteful() || ShardRebuild.hasOutgrownBlobs(shard)))) {
        rebuild(directoryOf(key), key.hash(), 1);
        find();
      }
      shard.slots.reserveGap();
      if (blobBytes > 0) {
        shard.blobs.reserve(blobBytes);
      }
    }

    @Override
    public void put(ComparisonValue value, long location) {
      reserve(value, location);
      if (slot >= 0) {
        shard.update(slot, value, location);
      } else {
        slot = ~slot;
        shard.insert(slot, key, value, location);
        size++;
        shiftsSeen = ++shifts;
      }
    }

    @Override
    public void hold(ComparisonValue value) {
      put(value, location());
    }

    @Override
    public void relocate(long location) {
      follow();
      shard.slots.setLong(slot, SlotFormat.LOCATION, location);
    }

    @Override
    public void dropComparison() {
      follow();
      shard.dropComparison(slot);
    }

    @Override
    public long counter() {
      follow();
      return shard.slots.getLong(slot, shard.format.counterAt);
    }

    @Override
    public void setCounter(long counter) {
      follow();
      shard.slots.setLong(slot, shard.format.counterAt, counter);
    }
  }

  /** Takes one shard a step. */
  private final class ShardScan implements Scan {
    private final Handle entry = new Handle();
    private int form;
    private long nextHash;

    @Override
    public boolean hasNext() {
      return form < directories.size();
    }

    Shard next() {
      Shard shard = directories.get(form).shardOf(nextHash);
      nextHash = ShardDirectory.nextHash(nextHash, shard.depth);
      if (nextHash == 0) {
        form++;
      }
      return shard;
    }

    @Override
    public void step(Consumer<IndexEntry> visitor) {
      ShardDirectory<Shard> directory = directories.get(form);
      long hash = nextHash;
      Shard shard = next();
      entry.shard = shard;
      entry.shiftsSeen = shifts;
      int live = 0;
      for (int slot = 0; slot < shard.slots.length(); slot++) {
        long location = shard.locationAt(slot);
        if (location != 0 && owner.isLive(location)) {
          entry.slot = slot;
          visitor.accept(entry);
          live += owner.isLive(shard.locationAt(slot)) ? 1 : 0;
        }
      }
      if (shard.size() - live > shard.size() / 8) {
        rebuild(directory, hash, 0);
      }
    }
  }
}
