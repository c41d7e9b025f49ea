package org.apache.pinot.segment.local.upsert.kit.visibility;

import it.unimi.dsi.fastutil.objects.ObjectOpenHashSet;
import it.unimi.dsi.fastutil.objects.Reference2ObjectArrayMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.MoveListener;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Keeps the segments' bitmaps of valid rows in step with the keys. Under the store's lock. */
public final class ValidRows implements MoveListener {
  private final BitmapHost host;
  final boolean takesSnapshots;
  private final boolean hasConsistentView;

  /** The segments whose snapshots are out of date. */
  private final Set<TrackedSegment> changed = new ObjectOpenHashSet<>();

  private final Map<TrackedSegment, WithheldRows> withheld = new Reference2ObjectArrayMap<>();

  public ValidRows(BitmapHost host, boolean takesSnapshots, boolean hasConsistentView) {
    this.takesSnapshots = takesSnapshots;
    this.hasConsistentView = hasConsistentView;
    this.host = host;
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

  /**
   * For a segment that replaces none. It lasts until all its rows are shown, or it is forgotten.
   */
  public void withholdNewKeysOf(TrackedSegment loading) {
    withheld.put(loading, new WithheldRows());
  }

  /** Says whether the segment has more rows to show. */
  public boolean showSomeWithheld(TrackedSegment loading) {
    WithheldRows rows = withheld.get(loading);
    boolean more = rows != null && rows.showSome(loading.segment(), host);
    if (!more) {
      withheld.remove(loading);
    }
    return more;
  }

  /** Visits the rows that are not valid only because a provisional row outranks them. */
  public void forEachHeldBack(KeyStore store, LongConsumer visitor) {
    while (!withheld.isEmpty()) {
      showSomeWithheld(withheld.keySet().iterator().next());
    }
    for (TrackedSegment provisional : store.segments(TrackedSegment::isProvisional)) {
      PeekableIntIterator holders = validDocsOf(provisional.segment()).getIntIterator();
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
    if (losing != null && gaining != null && losing != gaining && standsIn(losing, gaining)) {
      losing = null;
    }
    if (losing != null && gaining != null) {
      host.supersede(
          losing.segment(),
          Location.docId(fromLocation),
          gaining.segment(),
          Location.docId(toLocation),
          Location.isDeleted(toLocation));
      markChanged(losing);
    } else if (losing != null) {
      invalidate(losing, fromLocation);
    } else if (gaining != null) {
      host.validate(gaining.segment(), Location.docId(toLocation), Location.isDeleted(toLocation));
    }
    if (losing != null && losing != to) {
      showInOldCopy(losing, fromLocation, to, false);
    }
    if (gaining != null && gaining != from) {
      showInOldCopy(gaining, toLocation, from, true);
    }
  }

  /** Without a consistent view, queries see only the old copy of a segment until the swap. */
  private boolean standsIn(TrackedSegment old, TrackedSegment copy) {
    return copy.replaces() == old && !hasConsistentView;
  }

  /** When a key passes between a copy and a third segment, the copy's stand-in must follow. */
  private void showInOldCopy(
      TrackedSegment copy, long location, @Nullable TrackedSegment other, boolean valid) {
    TrackedSegment old = copy.replaces();
    if (old == null || old == other || !old.isReadable() || !standsIn(old, copy)) {
      return;
    }
    long oldRow = copy.previous.get(Location.docId(location));
    if (Location.isIn(oldRow, old) && valid) {
      host.validate(old.segment(), Location.docId(oldRow), Location.isDeleted(oldRow));
    } else if (Location.isIn(oldRow, old)) {
      invalidate(old, oldRow);
    }
  }

  public void invalidate(TrackedSegment segment, long location) {
    host.invalidate(segment.segment(), Location.docId(location));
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

  /** A copy of the segment's valid docs. */
  public static MutableRoaringBitmap validDocsOf(IndexSegment segment) {
    return Objects.requireNonNull(segment.getValidDocIds()).getMutableRoaringBitmap();
  }
}
