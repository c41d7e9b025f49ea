package org.apache.pinot.segment.local.upsert.kit.store;

import org.apache.pinot.segment.spi.index.mutable.ThreadSafeMutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** The bitmap that the kit gives a sealed segment. Unlike Pinot's, it takes many rows at once. */
public final class SealedBitmap extends ThreadSafeMutableRoaringBitmap {
  private final MutableRoaringBitmap docs;

  public SealedBitmap(MutableRoaringBitmap docs) {
    super(docs);
    this.docs = docs;
  }

  synchronized void addAll(MutableRoaringBitmap more) {
    docs.or(more);
  }
}
