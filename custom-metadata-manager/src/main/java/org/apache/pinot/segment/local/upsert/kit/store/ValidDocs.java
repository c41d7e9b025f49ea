package org.apache.pinot.segment.local.upsert.kit.store;

import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.index.mutable.ThreadSafeMutableRoaringBitmap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** A segment's bitmaps of valid rows. They change under the store's lock, and any thread copies. */
public final class ValidDocs {
  private final ThreadSafeMutableRoaringBitmap valid;

  /** Without tombstones; absent if the table has no deletes. */
  private final @Nullable ThreadSafeMutableRoaringBitmap queryable;

  private long changes;

  private ValidDocs(
      ThreadSafeMutableRoaringBitmap valid, @Nullable ThreadSafeMutableRoaringBitmap queryable) {
    this.valid = valid;
    this.queryable = queryable;
  }

  /** Null for a segment of a dedup table. */
  static @Nullable ValidDocs of(IndexSegment segment) {
    ThreadSafeMutableRoaringBitmap valid = segment.getValidDocIds();
    return valid == null ? null : new ValidDocs(valid, segment.getQueryableDocIds());
  }

  public void add(int docId, boolean deleted) {
    changes++;
    valid.add(docId);
    if (queryable != null && !deleted) {
      queryable.add(docId);
    }
  }

  public void remove(int docId) {
    changes++;
    valid.remove(docId);
    if (queryable != null) {
      queryable.remove(docId);
    }
  }

  public void replace(int oldDocId, int docId, boolean deleted) {
    changes++;
    valid.replace(oldDocId, docId);
    if (queryable != null && deleted) {
      queryable.remove(oldDocId);
    } else if (queryable != null) {
      queryable.replace(oldDocId, docId);
    }
  }

  public boolean contains(int docId) {
    return valid.contains(docId);
  }

  /** Goes up with every change. Under the lock. */
  public long changes() {
    return changes;
  }

  public boolean hasDeletes() {
    return queryable != null;
  }

  public MutableRoaringBitmap copy(boolean withTombstones) {
    return (withTombstones || queryable == null ? valid : queryable).getMutableRoaringBitmap();
  }
}
