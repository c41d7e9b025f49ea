package org.apache.pinot.segment.local.upsert.kit.store;

import java.util.Optional;
import org.apache.pinot.segment.local.upsert.kit.memory.WordTable;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateHead;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** The rows of one segment that are pages of their keys' histories. Under the store's lock. */
public final class SegmentPages {
  public static final int ABSENT = -1;
  private static final long UPPER_HALF = -1L << Integer.SIZE;

  private final TrackedSegment segment;
  private final MutableRoaringBitmap docs = new MutableRoaringBitmap();

  /** The upper half of a page's name, and its doc id plus 1. */
  private final WordTable byName;

  private @Nullable String stateColumn;

  SegmentPages(TrackedSegment segment, WordTable byName) {
    this.segment = segment;
    this.byName = byName;
  }

  /** Names the column that has the rows' states. */
  public void readFrom(String column) {
    stateColumn = column;
  }

  public Optional<String> stateColumn() {
    return Optional.ofNullable(stateColumn);
  }

  /** Makes these rows rank as pages before their names are known. */
  void expect(MutableRoaringBitmap pages) {
    docs.or(pages);
  }

  public boolean hasStates() {
    return stateColumn != null && segment.isReadable();
  }

  public boolean isEmpty() {
    return byName.size() == 0;
  }

  public void reserve(int more) {
    byName.reserve(more);
  }

  /** The row stays valid from now on, until it is released. */
  public void add(long name, int docId) {
    byName.add((name & UPPER_HALF) | (docId + 1L));
    docs.add(docId);
    segment.validDocs().keep(docId);
  }

  /** The doc id of a page, released or not. */
  public int find(long name) {
    return (int) byName.find(name, word -> headOf((int) word - 1).pageName == name) - 1;
  }

  /** Null if the row has none, or cannot be read. */
  public byte @Nullable [] stateOf(int docId) {
    return stateColumn != null && segment.isReadable() && segment.hasWritten(docId)
        ? (byte[]) segment.columns().valueOrNull(stateColumn, docId)
        : null;
  }

  public StateHead headOf(int docId) {
    return StateHead.of(stateOf(docId));
  }

  /**
   * Orders two rows of a key that have one comparison value, if either is a page: a minion task can
   * put a page where Pinot's tie rule would prefer it. Otherwise, or if they do not say, it gives
   * 0.
   */
  public int compareAge(int docId, SegmentPages others, int otherDocId) {
    if (!docs.contains(docId) && !others.docs.contains(otherDocId)) {
      return 0;
    }
    return headOf(docId).compareAge(others.headOf(otherDocId));
  }

  void clear() {
    byName.clear();
    docs.clear();
  }
}
