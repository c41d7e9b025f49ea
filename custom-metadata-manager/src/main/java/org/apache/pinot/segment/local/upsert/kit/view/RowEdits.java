package org.apache.pinot.segment.local.upsert.kit.view;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.BitSet;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.roaringbitmap.buffer.MappeableContainerPointer;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Rows to show and to hide, in order, and by segment. */
final class RowEdits {
  private final boolean showsTombstones;

  /** A doc id to show, or the complement of one to hide. */
  private final Int2ObjectMap<IntArrayList> bySegment = new Int2ObjectOpenHashMap<>();

  RowEdits(boolean showsTombstones) {
    this.showsTombstones = showsTombstones;
  }

  void show(long row) {
    note(row, Location.docId(row));
  }

  void hide(long row) {
    note(row, ~Location.docId(row));
  }

  /** Takes over a journal's entries. */
  void replay(LongArrayList pairs) {
    for (int i = 0; i < pairs.size(); i += 2) {
      hide(pairs.getLong(i));
      show(pairs.getLong(i + 1));
    }
  }

  private void note(long row, int edit) {
    if (row != Location.NONE && (showsTombstones || !Location.isDeleted(row))) {
      bySegment
          .computeIfAbsent(Location.segmentNumber(row), unused -> new IntArrayList())
          .add(edit);
    }
  }

  /** Replaces the parts that change, and leaves their bitmaps as they are. */
  void applyTo(Int2ObjectMap<View.Part> parts) {
    for (Int2ObjectMap.Entry<IntArrayList> edits : bySegment.int2ObjectEntrySet()) {
      View.Part part = parts.get(edits.getIntKey());
      if (part != null) {
        parts.put(edits.getIntKey(), part.with(edited(part.docs, edits.getValue())));
      }
    }
  }

  /** The result shares each block of 65,536 docs that no edit touches. */
  private static MutableRoaringBitmap edited(MutableRoaringBitmap original, IntArrayList edits) {
    BitSet touched = new BitSet();
    for (int i = 0; i < edits.size(); i++) {
      int edit = edits.getInt(i);
      touched.set(Math.max(edit, ~edit) >>> Character.SIZE);
    }
    MutableRoaringBitmap docs = new MutableRoaringBitmap();
    for (MappeableContainerPointer block = original.getContainerPointer();
        block.hasContainer();
        block.advance()) {
      docs.append(
          block.key(),
          touched.get(block.key()) ? block.getContainer().clone() : block.getContainer());
    }
    for (int i = 0; i < edits.size(); i++) {
      int edit = edits.getInt(i);
      if (edit >= 0) {
        docs.add(edit);
      } else {
        docs.remove(~edit);
      }
    }
    return docs;
  }
}
