package org.apache.pinot.segment.local.upsert.kit.index;

import static org.apache.pinot.segment.local.upsert.kit.index.SlotFormat.COMPARISON;
import static org.apache.pinot.segment.local.upsert.kit.index.SlotFormat.HASH;
import static org.apache.pinot.segment.local.upsert.kit.index.SlotFormat.KEY_OFFSET_MASK;
import static org.apache.pinot.segment.local.upsert.kit.index.SlotFormat.LOCATION;
import static org.apache.pinot.segment.local.upsert.kit.index.SlotFormat.SECOND_KEY_WORD;

import java.util.Arrays;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.local.upsert.kit.memory.Prefetcher;
import org.apache.pinot.segment.local.upsert.kit.memory.Region;

/**
 * The keys whose hashes share their first {@code depth} bits, in hash order with gaps. A slot is
 * named by the index of its first word. Probes do not wrap: the last slot is always empty.
 */
final class Shard {

  private static final int OVERFLOW_SLOTS = 48;

  /** No offset. A comparison value that happens to equal it is merely read from its row. */
  private static final long DROPPED = Long.MIN_VALUE + 1;

  final SlotFormat format;
  final int depth;
  final Region slots;
  Blobs blobs;
  boolean isLoose;
  private int homes;
  private int limit;
  private int size;
  private int endWord;

  Shard(SlotFormat format, int depth, PagePool pool) {
    this.format = format;
    this.depth = depth;
    slots = pool.newRegion();
    blobs = new Blobs(pool.newRegion());
  }

  void allocate(int entries, double load, Density density) {
    isLoose = density == Density.LOOSE;
    growTo(((long) (entries / load) + OVERFLOW_SLOTS) * format.slotBytes());
    homes = endWord / format.words - OVERFLOW_SLOTS;
    limit = Math.max(entries, (int) (homes * density.upper));
  }

  private void growTo(long bytes) {
    slots.ensureBytes(bytes);
    endWord = (int) (slots.bytes() / format.slotBytes()) * format.words;
  }

  int size() {
    return size;
  }

  boolean isFull() {
    return size >= limit;
  }

  /** The first word after the last whole slot. */
  int endWord() {
    return endWord;
  }

  long locationAt(int slot) {
    return slots.getWord(slot + LOCATION);
  }

  long hashAt(int slot) {
    return slots.getWord(slot + HASH) & format.hashMask;
  }

  int keyOffsetAt(int slot) {
    return (int) (slots.getWord(slot + HASH) & KEY_OFFSET_MASK);
  }

  private int comparisonOffsetAt(int slot) {
    return (int) slots.getWord(slot + COMPARISON);
  }

  private int homeOf(long hash) {
    return (int) (((hash << depth >>> Integer.SIZE) * homes) >>> Integer.SIZE) * format.words;
  }

  /** Notes where the key's probe starts, and the next cache line. */
  void touch(EncodedKey key, Prefetcher prefetcher) {
    if (size > 0) {
      int home = homeOf(key.hash() & format.hashMask);
      prefetcher.add(slots, home);
      prefetcher.add(slots, home + 8);
    }
  }

  /** The key's slot or, if it is absent, the complement of the slot where it belongs. */
  int find(EncodedKey key) {
    if (homes == 0) {
      return ~0;
    }
    long hash = key.hash() & format.hashMask;
    int slot = homeOf(hash);
    for (; locationAt(slot) != 0; slot += format.words) {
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
      return slots.getWord(slot + SECOND_KEY_WORD) == key.second();
    }
    return !format.keyIsBlob() || Arrays.equals(blobs.read(keyOffsetAt(slot)), key.bytes());
  }

  /** Makes sure that the last slot stays empty through one more insertion. */
  void reserveSlot() {
    if (size + 1 >= OVERFLOW_SLOTS && locationAt(endWord - 2 * format.words) != 0) {
      growTo(slots.bytes() + 1);
    }
  }

  /** Opens a slot at the place that {@link #find} named. Room must be reserved. */
  void insert(int slot, EncodedKey key, ComparisonValue value, long location) {
    int gap = slot;
    while (locationAt(gap) != 0) {
      gap += format.words;
    }
    if (gap != slot) {
      slots.shiftWords(slot, gap, format.words);
    }
    long keyOffset = format.keyIsBlob() ? blobs.append(key.bytes()) : 0;
    slots.setWord(slot + HASH, (key.hash() & format.hashMask) | keyOffset);
    slots.setWord(slot + LOCATION, location);
    slots.setWord(
        slot + COMPARISON, format.comparisonIsBlob ? blobs.append(value.bytes) : value.word);
    if (format.form == KeyForm.PAIR) {
      slots.setWord(slot + SECOND_KEY_WORD, key.second());
    }
    size++;
  }

  void update(int slot, ComparisonValue value, long location) {
    long word = value.word;
    if (format.comparisonIsBlob) {
      word =
          hasComparison(slot)
              ? blobs.replace(comparisonOffsetAt(slot), value.bytes)
              : blobs.append(value.bytes);
    }
    slots.setWord(slot + LOCATION, location);
    slots.setWord(slot + COMPARISON, word);
  }

  boolean readComparison(int slot, ComparisonValue out) {
    out.word = slots.getWord(slot + COMPARISON);
    if (format.comparisonIsBlob && out.word != DROPPED) {
      out.bytes = blobs.read((int) out.word);
    }
    return out.word != DROPPED;
  }

  void dropComparison(int slot) {
    if (format.comparisonIsBlob && hasComparison(slot)) {
      blobs.discard(comparisonOffsetAt(slot));
    }
    slots.setWord(slot + COMPARISON, DROPPED);
  }

  private boolean hasComparison(int slot) {
    return slots.getWord(slot + COMPARISON) != DROPPED;
  }

  /** The first slot of the upper half of this shard's hashes. */
  int middleSlot() {
    int slot = homes == 0 ? 0 : homeOf(Long.MIN_VALUE >>> depth);
    while (slot < endWord && locationAt(slot) != 0 && hashAt(slot) << depth >= 0) {
      slot += format.words;
    }
    return slot;
  }

  int countLive(int from, int to, IndexOwner owner) {
    int live = 0;
    for (int slot = from; slot < to; slot += format.words) {
      long location = locationAt(slot);
      if (location != 0 && owner.isLive(location)) {
        live++;
      }
    }
    return live;
  }

  /** Fills this empty shard with the live ones among a run of the source's slots. */
  void fill(Shard source, int from, int to, IndexOwner owner) {
    int words = format.words;
    int next = 0;
    int count = 0;
    for (int sourceSlot = from; sourceSlot < to; sourceSlot += words) {
      long location = source.locationAt(sourceSlot);
      if (location != 0 && (owner == IndexOwner.KEEPS_ALL || owner.isLive(location))) {
        int slot = Math.max(homeOf(source.hashAt(sourceSlot)), next);
        next = slot + words;
        if (next >= endWord) {
          growTo(slots.bytes() + 1);
        }
        slots.copyFewWords(slot, source.slots, sourceSlot, words);
        count++;
      }
    }
    size = count;
  }

  /** Gives the slots their own copies of the blobs that they name in the source. */
  void copyBlobs(Blobs source) {
    for (int slot = 0; source.usedBytes() > 0 && slot < endWord; slot += format.words) {
      if (locationAt(slot) != 0 && format.keyIsBlob()) {
        slots.setWord(slot + HASH, hashAt(slot) | copyBlob(source, keyOffsetAt(slot)));
      }
      if (locationAt(slot) != 0 && format.comparisonIsBlob && hasComparison(slot)) {
        slots.setWord(slot + COMPARISON, copyBlob(source, comparisonOffsetAt(slot)));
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
}
