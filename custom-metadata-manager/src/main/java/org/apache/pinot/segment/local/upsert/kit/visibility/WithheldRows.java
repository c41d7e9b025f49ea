package org.apache.pinot.segment.local.upsert.kit.visibility;

import java.util.BitSet;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.ValidDocs;
import org.roaringbitmap.buffer.BufferBitSetUtil;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * The rows of a load that have brought new keys, and that are not in its bitmaps yet. A load finds
 * them in the order of their hashes, and a bitmap takes them many times faster all at once.
 */
final class WithheldRows {

  private final BitSet rows = new BitSet();
  private final BitSet deleted = new BitSet();

  void add(long location) {
    int docId = Location.docId(location);
    rows.set(docId);
    if (Location.isDeleted(location)) {
      deleted.set(docId);
    }
  }

  /** Says whether the row was withheld. */
  boolean remove(long location) {
    int docId = Location.docId(location);
    boolean had = rows.get(docId);
    rows.clear(docId);
    return had;
  }

  void showIn(ValidDocs docs) {
    docs.addAll(copy(), BufferBitSetUtil.bitmapOf(deleted));
  }

  MutableRoaringBitmap copy() {
    return BufferBitSetUtil.bitmapOf(rows);
  }
}
