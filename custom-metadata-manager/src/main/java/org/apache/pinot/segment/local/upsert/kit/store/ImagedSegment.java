package org.apache.pinot.segment.local.upsert.kit.store;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * What an image says of a sealed segment. Until the segment has come, its keys lie in the index
 * under its old number, and none can be compared with anything. So one that is looked up leaves the
 * index, and its row enters again when the segment comes.
 */
public final class ImagedSegment {
  public final String name;

  /** Whatever must be the same of the segment that comes. */
  public final String stamp;

  /** Without pages that hold no key, and rows that a provisional one had outranked. */
  public final MutableRoaringBitmap valid = new MutableRoaringBitmap();

  public final MutableRoaringBitmap tombstones = new MutableRoaringBitmap();

  /** Those that had not been released. */
  public final MutableRoaringBitmap pages = new MutableRoaringBitmap();

  /** The rows that must enter the index when the segment comes. Under the store's lock. */
  public final MutableRoaringBitmap toEnter = new MutableRoaringBitmap();

  final int number;
  final boolean hasUnindexedRows;
  long keys;

  ImagedSegment(DataInput image) throws IOException {
    name = image.readUTF();
    stamp = image.readUTF();
    number = image.readInt();
    keys = image.readLong();
    hasUnindexedRows = image.readBoolean();
    for (MutableRoaringBitmap docs : List.of(valid, tombstones, pages, toEnter)) {
      docs.deserialize(image);
    }
  }

  static void write(
      TrackedSegment sealed, String stamp, MutableRoaringBitmap heldBack, DataOutput image)
      throws IOException {
    image.writeUTF(sealed.name);
    image.writeUTF(stamp);
    image.writeInt(sealed.number);
    image.writeLong(sealed.keyCount());
    image.writeBoolean(sealed.hasUnindexedRows());
    MutableRoaringBitmap valid = new MutableRoaringBitmap();
    MutableRoaringBitmap tombstones = new MutableRoaringBitmap();
    MutableRoaringBitmap pages = new MutableRoaringBitmap();
    if (sealed.hasValidDocs()) {
      valid = sealed.validDocs().copy(true);
      tombstones = MutableRoaringBitmap.andNot(valid, sealed.validDocs().copy(false));
      pages = sealed.validDocs().unreleasedPages();
    }
    for (MutableRoaringBitmap docs : List.of(valid, tombstones, pages, heldBack)) {
      docs.serialize(image);
    }
  }
}
