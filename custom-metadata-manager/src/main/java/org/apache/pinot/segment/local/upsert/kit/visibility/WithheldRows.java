package org.apache.pinot.segment.local.upsert.kit.visibility;

import java.util.BitSet;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.ValidDocs;
import org.roaringbitmap.buffer.BufferBitSetUtil;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * The rows of a load that have brought new keys, and that are not in its bitmaps yet. A load finds
 * them in the order of their hashes, and a bitmap takes them many times faster in their own.
 */
final class WithheldRows {
  private static final int SHOWN_AT_A_TIME = 8192;

  private final BitSet rows = new BitSet();
  private final BitSet deleted = new BitSet();

  /** No row before this one is withheld. */
  private int first;

  void add(long location) {
    int docId = Location.docId(location);
    rows.set(docId);
    if (Location.isDeleted(location)) {
      deleted.set(docId);
    }
    first = Math.min(first, docId);
  }

  /** Says whether the row was withheld. */
  boolean remove(long location) {
    int docId = Location.docId(location);
    boolean had = rows.get(docId);
    rows.clear(docId);
    return had;
  }

  /** Makes some of the rows valid, and says whether any are left. */
  boolean showSome(ValidDocs docs) {
    int docId = rows.nextSetBit(first);
    for (int shown = 0; docId >= 0 && shown < SHOWN_AT_A_TIME; shown++) {
      docs.add(docId, deleted.get(docId));
      docId = rows.nextSetBit(docId + 1);
    }
    int end = docId < 0 ? rows.length() : docId;
    rows.clear(Math.min(first, end), end);
    first = end;
    return docId >= 0;
  }

  MutableRoaringBitmap copy() {
    return BufferBitSetUtil.bitmapOf(rows);
  }
}
