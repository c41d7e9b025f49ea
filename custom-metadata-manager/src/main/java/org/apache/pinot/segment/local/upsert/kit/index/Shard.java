package org.apache.pinot.segment.local.upsert.kit.index;

import static org.apache.pinot.segment.local.upsert.kit.index.SlotFormat.HASH;
import static org.apache.pinot.segment.local.upsert.kit.index.SlotFormat.KEY_OFFSET_MASK;
import static org.apache.pinot.segment.local.upsert.kit.index.SlotFormat.LOCATION;
import static org.apache.pinot.segment.local.upsert.kit.index.SlotFormat.SECOND_KEY_WORD;

import java.io.IOException;
import java.util.Arrays;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.local.upsert.kit.memory.Prefetcher;
import org.apache.pinot.segment.local.upsert.kit.memory.SlotArray;

/**
 * The keys whose hashes share their first {@code depth} bits, in hash order with gaps. Probes do
 * not wrap: the last slot is always empty.
 */
final class Shard implements ImagedShard {
  private static final int OVERFLOW_SLOTS = 48;

  /** No offset. A comparison value that happens to equal it is merely read from its row. */
  private static final long DROPPED = Long.MIN_VALUE + 1;

  /** A location that is never live. Every live one has some of {@link #LIVE_BITS}. */
  static final long DEAD = 1;

  private static final long LIVE_BITS = -1L << Character.SIZE;

  final SlotFormat format;
  final int depth;
  final SlotArray slots;
  Blobs blobs;
  boolean isLoose;
  private int homes;
  private int limit;
  private int size;

  Shard(SlotFormat format, int depth, PagePool pool) {
    this.format = format;
    this.depth = depth;
    slots = new SlotArray(pool.newRegion(), format.slotBytes(), LOCATION);
    blobs = new Blobs(pool.newRegion());
  }

  void allocate(int entries, double load, Density density) {
    isLoose = density == Density.LOOSE;
    slots.ensureLength((int) (entries / load) + OVERFLOW_SLOTS);
    homes = slots.length() - OVERFLOW_SLOTS;
    limit = Math.max(entries, (int) (homes * density.upper));
  }

  int size() {
    return size;
  }

  boolean isFull() {
    return size >= limit;
  }

  long locationAt(int slot) {
    return slots.getLong(slot, LOCATION);
  }

  long hashAt(int slot) {
    return slots.getLong(slot, HASH) & format.hashMask;
  }

  int keyOffsetAt(int slot) {
    return (int) (slots.getLong(slot, HASH) & KEY_OFFSET_MASK);
  }

  private long comparisonAt(int slot) {
    return format.hasComparison ? slots.getLong(slot, format.comparisonAt) : DROPPED;
  }

  private void setComparison(int slot, long word) {
    if (format.hasComparison) {
      slots.setLong(slot, format.comparisonAt, word);
    }
  }

  private int homeOf(long hash) {
    return SlotArray.homeOf(hash, depth, homes);
  }

  /** Notes where the key's probe starts. */
  void touch(EncodedKey key, Prefetcher prefetcher) {
    if (size > 0) {
      prefetcher.add(slots, homeOf(key.hash() & format.hashMask));
    }
  }

  /** The key's slot or, if it is absent, the complement of the slot where it belongs. */
  int find(EncodedKey key) {
    if (homes == 0) {
      return ~0;
    }
    long hash = key.hash() & format.hashMask;
    int slot = slots.skipBelow(homeOf(hash), hash);
    for (; locationAt(slot) != 0; slot++) {
      long slotHash = hashAt(slot);
      if (slotHash == hash && restMatches(slot, key)) {
        return slot;
      } else if (Long.compareUnsigned(slotHash, hash) > 0) {
        break;
      }
    }
    return ~slot;
  }

  private boolean restMatches(int slot, EncodedKey key) {
    if (format.form == KeyForm.PAIR) {
      return slots.getLong(slot, SECOND_KEY_WORD) == key.second();
    }
    return !format.keyIsBlob() || Arrays.equals(blobs.read(keyOffsetAt(slot)), key.bytes());
  }

  /** Opens a slot at the place that {@link #find} named. Room must be reserved. */
  void insert(int slot, EncodedKey key, ComparisonValue value, long location) {
    slots.open(slot);
    write(slot, key, value, location);
  }

  private void write(int slot, EncodedKey key, ComparisonValue value, long location) {
    long keyOffset = format.keyIsBlob() ? blobs.append(key.bytes()) : 0;
    slots.setLong(slot, HASH, (key.hash() & format.hashMask) | keyOffset);
    slots.setLong(slot, LOCATION, location);
    if (format.form == KeyForm.PAIR) {
      slots.setLong(slot, SECOND_KEY_WORD, key.second());
    }
    setComparison(slot, format.comparisonIsBlob ? blobs.append(value.bytes) : value.word);
    size++;
  }

  /** See {@link KeyIndex#addIfNew}. */
  boolean addIfNew(EncodedKey key, ComparisonValue value, long location) {
    if (isFull() || format.keyIsBlob() || format.comparisonIsBlob) {
      return false;
    }
    int slot = slots.openIfAbsent(homeOf(key.hash()), key.hash(), format.hashMask);
    if (slot >= 0) {
      write(slot, key, value, location);
    }
    return slot >= 0;
  }

  void update(int slot, ComparisonValue value, long location) {
    long word = value.word;
    if (format.comparisonIsBlob) {
      long old = comparisonAt(slot);
      word = old != DROPPED ? blobs.replace((int) old, value.bytes) : blobs.append(value.bytes);
    }
    slots.setLong(slot, LOCATION, location);
    setComparison(slot, word);
  }

  boolean readComparison(int slot, ComparisonValue out) {
    out.word = comparisonAt(slot);
    if (format.comparisonIsBlob && out.word != DROPPED) {
      out.bytes = blobs.read((int) out.word);
    }
    return out.word != DROPPED;
  }

  void dropComparison(int slot) {
    if (hasComparisonBlob(slot)) {
      blobs.discard((int) comparisonAt(slot));
    }
    setComparison(slot, DROPPED);
  }

  private boolean hasComparisonBlob(int slot) {
    return format.comparisonIsBlob && comparisonAt(slot) != DROPPED;
  }

  /** The first slot of the upper half of this shard's hashes. */
  int middleSlot() {
    int slot = homeOf(Long.MIN_VALUE >>> depth);
    while (slot < slots.length() && locationAt(slot) != 0 && hashAt(slot) << depth >= 0) {
      slot++;
    }
    return slot;
  }

  /** Marks the entries that are not live, so that counting and copying need not ask again. */
  void markDead(IndexOwner owner) {
    for (int slot = 0; slot < slots.length(); slot++) {
      long location = locationAt(slot);
      if (location != 0 && !owner.isLive(location)) {
        slots.setLong(slot, LOCATION, DEAD);
      }
    }
  }

  int count(int from, int to, boolean dropsDead) {
    return slots.count(from, to, dropsDead ? LIVE_BITS : -1);
  }

  /** Fills this empty shard from a run of the source's slots. */
  void fill(Shard source, int from, int to, boolean dropsDead) {
    long wanted = dropsDead ? LIVE_BITS : -1;
    size = slots.fill(source.slots, from, to, wanted, format.hashMask, depth, homes);
  }

  /** Gives the slots their own copies of the blobs that they name in the source. */
  void copyBlobs(Blobs source) {
    for (int slot = 0; source.usedBytes() > 0 && slot < slots.length(); slot++) {
      if (locationAt(slot) != 0 && format.keyIsBlob()) {
        slots.setLong(slot, HASH, hashAt(slot) | copyBlob(source, keyOffsetAt(slot)));
      }
      if (locationAt(slot) != 0 && hasComparisonBlob(slot)) {
        setComparison(slot, copyBlob(source, (int) comparisonAt(slot)));
      }
    }
  }

  private int copyBlob(Blobs source, int offset) {
    blobs.reserve(source.sizeAt(offset));
    return blobs.append(source.read(offset));
  }

  void release() {
    slots.release();
    blobs.release();
  }

  @Override
  public int depth() {
    return depth;
  }

  @Override
  public void writeTo(ImageOutput image) throws IOException {
    slots.writeTo(image);
    blobs.writeTo(image);
    image.writeBoolean(isLoose);
    image.writeInt(homes);
    image.writeInt(limit);
    image.writeInt(size);
  }

  @Override
  public void readFrom(ImageInput image) throws IOException {
    slots.readFrom(image);
    blobs.readFrom(image);
    isLoose = image.readBoolean();
    homes = image.readInt();
    limit = image.readInt();
    size = image.readInt();
  }
}
