package org.apache.pinot.segment.local.upsert.kit.store;

import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.index.mutable.ThreadSafeMutableRoaringBitmap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * A segment's bitmaps of valid rows. They change under the store's lock, and any thread copies.
 * Pinot's own bitmaps also list the pages that are kept, so that no compaction drops them; a copy
 * lists only rows that hold keys.
 */
public final class ValidDocs {
  private final ThreadSafeMutableRoaringBitmap valid;

  /** Without tombstones; absent if the table has no deletes. */
  private final @Nullable ThreadSafeMutableRoaringBitmap queryable;

  /** The pages that have not been released. */
  private final MutableRoaringBitmap pages = new MutableRoaringBitmap();

  /** Those of them that hold no key. */
  private final ThreadSafeMutableRoaringBitmap kept = new ThreadSafeMutableRoaringBitmap();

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
    if (pages.contains(docId)) {
      if (queryable != null && deleted) {
        queryable.remove(docId);
      }
      kept.remove(docId);
    }
  }

  /** As {@link #add} for each, in a segment that is loading. */
  public void addAll(MutableRoaringBitmap docs, MutableRoaringBitmap tombstones) {
    changes++;
    ((SealedBitmap) valid).addAll(docs);
    if (queryable != null) {
      ((SealedBitmap) queryable).addAll(MutableRoaringBitmap.andNot(docs, tombstones));
    }
    MutableRoaringBitmap.and(docs, pages)
        .forEach((int page) -> add(page, tombstones.contains(page)));
  }

  public void remove(int docId) {
    changes++;
    if (pages.contains(docId)) {
      hide(docId);
    } else {
      drop(docId);
    }
  }

  public void replace(int oldDocId, int docId, boolean deleted) {
    if (pages.contains(oldDocId) || pages.contains(docId)) {
      remove(oldDocId);
      add(docId, deleted);
      return;
    }
    changes++;
    valid.replace(oldDocId, docId);
    if (queryable != null && deleted) {
      queryable.remove(oldDocId);
    } else if (queryable != null) {
      queryable.replace(oldDocId, docId);
    }
  }

  /** For a page that holds its key, or whose segment queries do not see yet. */
  void keep(int docId) {
    pages.add(docId);
    if (!valid.contains(docId)) {
      hide(docId);
    }
  }

  /** Makes a page an ordinary row. */
  public void release(int docId) {
    pages.remove(docId);
    if (kept.contains(docId)) {
      drop(docId);
      kept.remove(docId);
    }
  }

  private void hide(int docId) {
    kept.add(docId);
    valid.add(docId);
    if (queryable != null) {
      queryable.add(docId);
    }
  }

  private void drop(int docId) {
    valid.remove(docId);
    if (queryable != null) {
      queryable.remove(docId);
    }
  }

  public boolean contains(int docId) {
    return valid.contains(docId) && !kept.contains(docId);
  }

  public boolean isPage(int docId) {
    return pages.contains(docId);
  }

  public boolean hasPages() {
    return !pages.isEmpty();
  }

  MutableRoaringBitmap unreleasedPages() {
    return pages.clone();
  }

  /** The pages that are valid although they hold no key. */
  public MutableRoaringBitmap keptPages() {
    return kept.getMutableRoaringBitmap();
  }

  /** Goes up with every change. Under the lock. */
  public long changes() {
    return changes;
  }

  public boolean hasDeletes() {
    return queryable != null;
  }

  public MutableRoaringBitmap copy(boolean withTombstones) {
    // In this order, a page that is released in between is in both copies or not in the second.
    MutableRoaringBitmap hidden = keptPages();
    MutableRoaringBitmap docs =
        (withTombstones || queryable == null ? valid : queryable).getMutableRoaringBitmap();
    docs.andNot(hidden);
    return docs;
  }
}
