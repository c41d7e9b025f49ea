package org.apache.pinot.segment.local.upsert.kit.visibility;

import it.unimi.dsi.fastutil.objects.ObjectLinkedOpenHashSet;
import it.unimi.dsi.fastutil.objects.Reference2ObjectArrayMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.MoveListener;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Keeps the segments' bitmaps of valid rows in step with the keys. Under the store's lock. */
public final class ValidRows implements MoveListener {
  final boolean takesSnapshots;

  /** The segments whose snapshots are out of date. */
  private final Set<TrackedSegment> changed = new ObjectLinkedOpenHashSet<>();

  private final Map<TrackedSegment, WithheldRows> withheld = new Reference2ObjectArrayMap<>();

  public ValidRows(boolean takesSnapshots) {
    this.takesSnapshots = takesSnapshots;
  }

  @Override
  public void moved(
      @Nullable TrackedSegment from,
      long fromLocation,
      @Nullable TrackedSegment to,
      long toLocation) {
    WithheldRows source = from == null ? null : withheld.get(from);
    boolean wasUnseen = from == null || (source != null && source.remove(fromLocation));
    WithheldRows target = wasUnseen && (from == null || from == to) ? withheld.get(to) : null;
    if (target != null) {
      target.add(toLocation);
    } else {
      show(wasUnseen ? null : from, fromLocation, to, toLocation);
    }
  }

  /** For a segment that replaces none. It lasts until its rows are shown, or it is forgotten. */
  public void withholdNewKeysOf(TrackedSegment loading) {
    withheld.put(loading, new WithheldRows());
  }

  public void showWithheld(TrackedSegment loading) {
    WithheldRows rows = withheld.remove(loading);
    if (rows != null) {
      rows.showIn(loading.validDocs());
    }
  }

  /** Visits the rows that are not valid only because a provisional row outranks them. */
  public void forEachHeldBack(KeyStore store, LongConsumer visitor) {
    List.copyOf(withheld.keySet()).forEach(this::showWithheld);
    for (TrackedSegment provisional : store.segments(TrackedSegment::isProvisional)) {
      PeekableIntIterator holders = provisional.validDocs().copy(true).getIntIterator();
      while (holders.hasNext()) {
        long at = provisional.previous.get(holders.next());
        for (TrackedSegment its = store.segmentAt(at); its != null; its = store.segmentAt(at)) {
          visitor.accept(at);
          at = its.previous.get(Location.docId(at));
        }
      }
    }
  }

  public void forget(TrackedSegment gone) {
    withheld.remove(gone);
  }

  private void show(
      @Nullable TrackedSegment from,
      long fromLocation,
      @Nullable TrackedSegment to,
      long toLocation) {
    TrackedSegment losing = from != null && from.isReadable() ? from : null;
    TrackedSegment gaining = to != null && to.isReadable() ? to : null;
    if (losing != null && losing == gaining) {
      losing
          .validDocs()
          .replace(
              Location.docId(fromLocation),
              Location.docId(toLocation),
              Location.isDeleted(toLocation));
      markChanged(losing);
      return;
    }
    if (losing != null) {
      invalidate(losing, fromLocation);
    }
    if (gaining != null) {
      gaining.validDocs().add(Location.docId(toLocation), Location.isDeleted(toLocation));
    }
  }

  public void invalidate(TrackedSegment segment, long location) {
    segment.validDocs().remove(Location.docId(location));
    markChanged(segment);
  }

  public void markChanged(TrackedSegment segment) {
    if (takesSnapshots && segment.isSealed()) {
      changed.add(segment);
    }
  }

  List<TrackedSegment> takeChanged() {
    List<TrackedSegment> taken =
        changed.stream().filter(TrackedSegment::isSealed).collect(Collectors.toList());
    changed.clear();
    return taken;
  }

  /** The rows of a readable segment that hold their keys, withheld ones included. */
  public MutableRoaringBitmap holdersIn(TrackedSegment segment) {
    MutableRoaringBitmap holders = segment.validDocs().copy(true);
    WithheldRows rows = withheld.get(segment);
    if (rows != null) {
      holders.or(rows.copy());
    }
    return holders;
  }
}
