package org.apache.pinot.segment.local.upsert.kit.index;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;

/**
 * Shortens locations to 38 bits. Those that differ only in their lowest 16 bits are a block, and a
 * block in use has a number of 22 bits. A number is used again once no slot can hold it.
 */
final class LocationBlocks {
  static final int NUMBER_BITS = 22;
  static final int OFFSET_BITS = 16;

  /** Of a slot whose key has gone. A slot with number 0 is empty. */
  static final int DEAD = 1;

  private static final int SPARE_NUMBERS = 1024;

  private final IndexOwner owner;
  private final Long2IntOpenHashMap numbers = new Long2IntOpenHashMap();
  private final LongArrayList starts = new LongArrayList(new long[DEAD + 1]);
  private final IntArrayList free = new IntArrayList();

  /** A load asks for one block many times in a row. */
  private int lastNumber;

  LocationBlocks(IndexOwner owner) {
    this.owner = owner;
  }

  int numberOf(long location) {
    long block = location >>> OFFSET_BITS;
    if (lastNumber <= DEAD || starts.getLong(lastNumber) >>> OFFSET_BITS != block) {
      int number = numbers.get(block);
      lastNumber = number != 0 ? number : add(block);
    }
    return lastNumber;
  }

  private int add(long block) {
    long start = block << OFFSET_BITS;
    if (!owner.isLive(start)) {
      return DEAD;
    }
    int number = free.isEmpty() ? starts.size() : free.popInt();
    if (number == 1 << NUMBER_BITS) {
      throw new IndexMemoryError("a compact index addresses 2^38 rows (use more partitions)", null);
    }
    starts.size(Math.max(starts.size(), number + 1));
    starts.set(number, start);
    numbers.put(block, number);
    return number;
  }

  long locationOf(int number, int offset) {
    return starts.getLong(number) | offset;
  }

  boolean isLive(int number) {
    return number != DEAD && owner.isLive(starts.getLong(number));
  }

  /** The blocks that will never be live again. */
  long[] gone() {
    return numbers
        .keySet()
        .longStream()
        .filter(block -> !owner.isLive(block << OFFSET_BITS))
        .toArray();
  }

  boolean areMostlyGone() {
    return numbers.size() > SPARE_NUMBERS && gone().length > numbers.size() / 2;
  }

  /** Frees the numbers of blocks that had gone before a walk took them out of every slot. */
  void release(long[] blocks) {
    lastNumber = 0;
    for (long block : blocks) {
      int number = numbers.remove(block);
      if (number != 0) {
        free.add(number);
      }
    }
  }

  /** A free number has the start 0, which no block has. */
  void writeTo(ImageOutput image) throws IOException {
    image.writeInt(starts.size());
    for (int number = DEAD + 1; number < starts.size(); number++) {
      long start = starts.getLong(number);
      image.writeLong(numbers.get(start >>> OFFSET_BITS) == number ? start : 0);
    }
  }

  /** See {@link KeyIndex#readFrom}. */
  Runnable readFrom(ImageInput image) throws IOException {
    long[] read = new long[image.readInt() - DEAD - 1];
    for (int i = 0; i < read.length; i++) {
      read[i] = image.readLong();
    }
    return () -> {
      for (long start : read) {
        if (start == 0) {
          free.add(starts.size());
        } else {
          numbers.put(start >>> OFFSET_BITS, starts.size());
        }
        starts.add(start);
      }
    };
  }
}
