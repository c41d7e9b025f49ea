package org.apache.pinot.segment.local.upsert.kit.view;

import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.List;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** The rows of a partition that were shown between two events. Nothing may change its bitmaps. */
public final class View {
  /** For a segment that shows nothing. */
  public static final MutableRoaringBitmap NO_DOCS = new MutableRoaringBitmap();

  final PartitionViews partition;
  final long epoch;

  /** The first entry of the journal that it does not include. */
  final long position;

  /** By segment number. */
  final Int2ObjectOpenHashMap<Part> parts;

  final List<TrackedSegment> consuming;

  View(
      PartitionViews partition,
      long epoch,
      long position,
      Int2ObjectOpenHashMap<Part> parts,
      List<TrackedSegment> consuming) {
    this.partition = partition;
    this.epoch = epoch;
    this.position = position;
    this.parts = parts;
    this.consuming = consuming;
  }

  public boolean hasSealedBeside(Set<String> names) {
    return parts.values().stream()
        .anyMatch(part -> !names.contains(part.segment.name) && !consuming.contains(part.segment));
  }

  boolean contains(long row) {
    Part part = parts.get(Location.segmentNumber(row));
    return part != null && part.docs.contains(Location.docId(row));
  }

  boolean isWritten(long row) {
    Part part = parts.get(Location.segmentNumber(row));
    return part == null || part.segment.hasWritten(Location.docId(row));
  }

  View after(RowEdits edits, long newPosition) {
    Int2ObjectOpenHashMap<Part> edited = parts.clone();
    edits.applyTo(edited);
    return new View(partition, epoch, newPosition, edited, consuming);
  }

  /** One segment's shown rows. */
  static final class Part {
    private static final long EDITED = -1;

    final TrackedSegment segment;
    final MutableRoaringBitmap docs;

    /** The count of changes at which the docs were copied from the segment's own bitmap. */
    final long copiedAt;

    Part(TrackedSegment segment, MutableRoaringBitmap docs, long copiedAt) {
      this.segment = segment;
      this.docs = docs;
      this.copiedAt = copiedAt;
    }

    Part with(MutableRoaringBitmap edited) {
      return new Part(segment, edited, EDITED);
    }
  }
}
