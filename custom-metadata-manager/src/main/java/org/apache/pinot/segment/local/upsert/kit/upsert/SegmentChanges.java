package org.apache.pinot.segment.local.upsert.kit.upsert;

import com.google.common.collect.Iterables;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.segment.FinalRows;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Adds, replaces and removes a partition's segments. Each change is one of {@link SegmentJobs}. */
final class SegmentChanges {
  private final Core core;
  private final KeyStore store;
  private final UpsertTable table;
  private final Attendance attendance;
  private final Watermark watermark;
  private final ForgottenRivals rivals;
  private final SegmentRemoval removal;

  SegmentChanges(Core core, Attendance attendance, Watermark watermark, ForgottenRivals rivals) {
    this.core = core;
    this.attendance = attendance;
    this.watermark = watermark;
    this.rivals = rivals;
    store = core.store;
    table = core.table;
    removal = new SegmentRemoval(core);
  }

  /** Not the segment that Pinot passes as the old one, which may be a copy that failed to load. */
  @Nullable TrackedSegment named(String name) {
    return Iterables.getLast(store.segments(each -> each.name.equals(name)), null);
  }

  /** Loads a segment in the place of its namesake, if any. If that fails, no key has changed. */
  void load(ImmutableSegmentImpl segment, boolean preloading) {
    TrackedSegment replaced = named(segment.getSegmentName());
    MutableRoaringBitmap snapshot =
        replaced == null || replaced.isAway() ? snapshotOf(segment, preloading) : null;
    boolean expired =
        snapshot != null
            && table.metadataTtl > 0
            && watermark.highestOf(segment) < watermark.keysExpireBelow()
            && (replaced == null || store.call(replaced::keyCount) == 0);
    core.host.attachBitmaps(
        segment, expired && snapshot != null ? snapshot : new MutableRoaringBitmap());
    TrackedSegment loading =
        store.call(() -> store.register(segment, core.host.creationTimeOf(segment), replaced));
    try {
      if (!expired) {
        enterRows(loading, snapshot);
      }
    } catch (RuntimeException | Error e) {
      removal.remove(loading);
      core.host.detachBitmaps(segment);
      throw e;
    }
    store.run(
        () -> {
          store.seal(loading);
          if (!expired) {
            core.bitmaps.markChanged(loading);
          }
        });
    if (replaced != null) {
      boolean heldKeysWhole = !replaced.isSealed() && !table.index.isExact();
      removeReplaced(replaced);
      if (heldKeysWhole) {
        store.shedWholeKeys();
      }
    }
  }

  /** On a table with a TTL it is always used: it alone knows which rows lost to expired keys. */
  private @Nullable MutableRoaringBitmap snapshotOf(
      ImmutableSegmentImpl segment, boolean preloading) {
    SnapshotFiles files = new SnapshotFiles(segment);
    if (!table.takesSnapshots) {
      files.delete();
      return null;
    }
    // Consistent deletes count every row, and expire no tombstone that still has a rival.
    return preloading || (table.hasTtl() && !table.countsSegments) ? files.readValidDocs() : null;
  }

  private void enterRows(TrackedSegment loading, @Nullable MutableRoaringBitmap snapshot) {
    TrackedSegment replaced = loading.replaces();
    boolean commit = replaced != null && replaced.isConsuming();
    try (SegmentLoad load = new SegmentLoad(core, loading, watermark.forgottenBelow())) {
      if (replaced != null
          && table.hasTtl()
          && (replaced.isSealed()
              || (commit && watermark.lowestOf(loading.segment()) < watermark.forgottenBelow()))) {
        load.learnFrom(replaced);
      }
      load.run(snapshot != null ? snapshot : candidates(loading));
      // The rows of a commit are events, which never look for expired keys.
      rivals.suspect(
          loading, snapshot != null || commit ? Double.POSITIVE_INFINITY : load.lowestUnproven());
    }
  }

  /**
   * A merge that runs beside the load must never find a row that a later one supersedes, and
   * consistent deletes count a segment once for each key.
   */
  private ImmutableRoaringBitmap candidates(TrackedSegment loading) {
    return table.merges() || table.countsSegments
        ? ScratchIndex.finalRows(core, loading)
        : FinalRows.byDictionary(loading.segment(), table.columns)
            .orElseGet(() -> SegmentRows.allDocs(loading.segment()));
  }

  void removeReplaced(TrackedSegment replaced) {
    if (table.merges() && replaced.isSealed()) {
      core.host.meter(ServerMeter.PARTIAL_UPSERT_KEYS_NOT_REPLACED, store.call(replaced::keyCount));
    }
    removal.remove(replaced);
  }

  /** For a segment that Pinot unloads, be it for good or for a reset. */
  void unload(TrackedSegment tracked) {
    if (tracked.isSealed() && attendance.isExpectedBack(tracked.name)) {
      removal.setAway(tracked);
    } else if (tracked.isReadable()) {
      removal.remove(tracked);
    }
  }
}
