package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.expiry.ForgottenRivals;
import org.apache.pinot.segment.local.upsert.kit.expiry.Watermark;
import org.apache.pinot.segment.local.upsert.kit.history.PartitionPages;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentLoader;
import org.apache.pinot.segment.local.upsert.kit.segment.FinalRows;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.ImagedSegment;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.visibility.SnapshotFiles;
import org.apache.pinot.segment.local.upsert.kit.visibility.ValidRows;
import org.apache.pinot.segment.spi.IndexSegment;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Decides which rows of a segment enter the index, and what is known of them beforehand. */
final class UpsertLoads implements SegmentLoader {
  private final UpsertTable table;
  private final KeyStore store;
  private final UpsertHost host;
  private final ValidRows validRows;
  private final Watermark watermark;
  private final ForgottenRivals rivals;
  private final RowEntry rows;
  private final PartitionPages pages;

  UpsertLoads(
      UpsertTable table,
      KeyStore store,
      UpsertHost host,
      ValidRows validRows,
      Watermark watermark,
      ForgottenRivals rivals,
      RowEntry rows,
      PartitionPages pages) {
    this.pages = pages;
    this.table = table;
    this.store = store;
    this.host = host;
    this.validRows = validRows;
    this.watermark = watermark;
    this.rivals = rivals;
    this.rows = rows;
  }

  @Override
  public long creationTimeOf(IndexSegment segment) {
    return host.creationTimeOf(segment);
  }

  @Override
  public Load add(ImmutableSegmentImpl segment, @Nullable TrackedSegment away, boolean preloading) {
    MutableRoaringBitmap snapshot = snapshotOf(segment, preloading);
    if (snapshot == null) {
      return load(
          segment,
          loading -> rivals.suspect(loading, rows.enter(loading, candidates(loading), null)));
    }
    boolean hasExpired =
        table.ttls.ofKeys > 0
            && table.columns.highestIn(segment) < watermark.keysExpireBelow()
            && (away == null || store.call(away::keyCount) == 0);
    return hasExpired
        ? load(segment, snapshot, null, TrackedSegment::noteUnindexedRows)
        : load(
            segment,
            loading -> {
              pages.load(loading, snapshot);
              rows.enter(loading, snapshot, null);
            });
  }

  /** The rows that enter held their keys, so none of them is suspect. */
  @Override
  public Load restore(ImmutableSegmentImpl segment, ImagedSegment imaged) {
    return load(
        segment,
        imaged.valid,
        imaged.tombstones,
        loading -> {
          pages.load(loading, imaged.pages);
          if (!imaged.toEnter.isEmpty()) {
            rows.enter(loading, imaged.toEnter, null);
          }
        });
  }

  @Override
  public Optional<String> stateColumnOf(IndexSegment segment) {
    return pages.stateColumnOf(segment);
  }

  double forgottenBelow() {
    return watermark.forgottenBelow();
  }

  void forEachHeldBack(LongConsumer visitor) {
    validRows.forEachHeldBack(store, visitor);
  }

  /**
   * A count of segments would be too high for good once one was deleted while the server was down.
   */
  boolean isFitForImage() {
    return !rivals.isDue() && !table.ttls.countsSegments;
  }

  /** Its rows are events, which never look for expired keys, so none of them is suspect. */
  @Override
  public Load commit(ImmutableSegmentImpl segment, TrackedSegment consumed) {
    boolean mayHaveForgotten = watermark.mayHaveForgottenIn(segment, Double.NEGATIVE_INFINITY);
    return load(
        segment,
        loading -> {
          try (OldCopy old = mayHaveForgotten ? learnFrom(consumed) : null) {
            ImmutableRoaringBitmap docs = candidates(loading);
            rows.enter(loading, docs, old);
            rows.enterBehind(consumed, loading, docs, old);
          }
        });
  }

  @Override
  public Load refresh(ImmutableSegmentImpl segment, TrackedSegment original) {
    return load(
        segment,
        loading -> {
          try (OldCopy old = table.ttls.arePresent() ? learnFrom(original) : null) {
            rivals.suspect(loading, rows.enter(loading, candidates(loading), old));
          }
        });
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
    return preloading || (table.ttls.arePresent() && !table.ttls.countsSegments)
        ? files.readValidDocs()
        : null;
  }

  /**
   * A merge that runs beside the load must never find a row that a later one supersedes, and
   * consistent deletes count a segment once for each key. It finds the segment's pages first, since
   * they rank apart.
   */
  private ImmutableRoaringBitmap candidates(TrackedSegment loading) {
    pages.load(loading, SegmentRows.allDocs(loading.segment()));
    return table.readsStoredRows() || table.ttls.countsSegments
        ? ScratchIndex.finalRows(table, store, loading)
        : FinalRows.byDictionary(loading.segment(), table.columns)
            .orElseGet(() -> SegmentRows.allDocs(loading.segment()));
  }

  private OldCopy learnFrom(TrackedSegment old) {
    MutableRoaringBitmap won =
        store.call(
            () -> {
              MutableRoaringBitmap docs = old.validDocs().copy(true);
              validRows.forEachHeldBack(
                  store,
                  location -> {
                    if (Location.isIn(location, old)) {
                      docs.add(Location.docId(location));
                    }
                  });
              return docs;
            });
    return OldCopy.read(table, store, old, won, watermark.forgottenBelow());
  }

  private Load load(ImmutableSegmentImpl segment, Consumer<TrackedSegment> enter) {
    return load(segment, new MutableRoaringBitmap(), null, enter);
  }

  private Load load(
      ImmutableSegmentImpl segment,
      MutableRoaringBitmap validAtFirst,
      @Nullable MutableRoaringBitmap tombstones,
      Consumer<TrackedSegment> enter) {
    boolean isFromImage = tombstones != null;
    host.attachBitmaps(segment, validAtFirst, tombstones);
    return new Load() {
      @Override
      public void enterRows(TrackedSegment loading) {
        enter.accept(loading);
      }

      @Override
      public void complete(TrackedSegment sealed) {
        // The snapshot of a segment that was not indexed is as it was.
        if (isFromImage || !sealed.hasUnindexedRows()) {
          validRows.markChanged(sealed);
        }
      }

      @Override
      public void undo() {
        host.detachBitmaps(segment);
      }
    };
  }
}
