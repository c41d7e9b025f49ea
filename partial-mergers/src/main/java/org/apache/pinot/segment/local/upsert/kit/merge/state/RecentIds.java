package org.apache.pinot.segment.local.upsert.kit.merge.state;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Shorts;
import java.util.List;

/**
 * Twelve bits each of the text ids that left a row last. They tell when an event is worth looking
 * for in pages although its time is new, as that of a repeat with a fresh timestamp is.
 */
final class RecentIds {
  static final RecentIds NONE = new RecentIds(new byte[0]);

  private static final int BITS = 12;
  private static final int MASK = (1 << BITS) - 1;

  final byte[] bytes;

  RecentIds(byte[] bytes) {
    this.bytes = bytes;
  }

  int size() {
    return bytes.length * 2 / 3;
  }

  boolean mayContain(long id) {
    int wanted = (int) id & MASK;
    for (int at = 0; at + 2 < bytes.length; at += 3) {
      int two = Ints.fromBytes((byte) 0, bytes[at], bytes[at + 1], bytes[at + 2]);
      if (two >>> BITS == wanted || (two & MASK) == wanted) {
        return true;
      }
    }
    return size() % 2 == 1 && at(size() - 1) == wanted;
  }

  /** The last {@code keep} of these and the added ones. */
  RecentIds with(List<AppliedIds.Run> added, int keep) {
    int count = Math.min(keep, size() + added.size());
    byte[] packed = new byte[(count * 3 + 1) / 2];
    for (int i = 0; i < count; i++) {
      int source = size() + added.size() - count + i;
      long bits = source < size() ? at(source) : added.get(source - size()).first & MASK;
      bits <<= shiftOf(i);
      packed[i * 3 / 2] |= (byte) (bits >> Byte.SIZE);
      packed[i * 3 / 2 + 1] |= (byte) bits;
    }
    return new RecentIds(packed);
  }

  private int at(int i) {
    return (Shorts.fromBytes(bytes[i * 3 / 2], bytes[i * 3 / 2 + 1]) >> shiftOf(i)) & MASK;
  }

  private static int shiftOf(int i) {
    return i % 2 == 0 ? 4 : 0;
  }
}
