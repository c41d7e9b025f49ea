package org.apache.pinot.segment.local.upsert.kit.history;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateHead;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentJobs;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.RowWalk;
import org.apache.pinot.segment.local.upsert.kit.store.SegmentPages;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.visibility.ValidRows;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Lets compaction have the pages of sealed segments that a committed delete has made useless, and
 * those that a minion task has copied. It follows from the segments alone, so a restart does it
 * again.
 */
public final class PageReleases {
  private static final MutableRoaringBitmap NO_DOCS = new MutableRoaringBitmap();

  private final KeyStore store;
  private final SegmentJobs jobs;
  private final Attendance attendance;
  private final ValidRows validRows;

  /**
   * By segment that has not been looked at yet, its rows that know such a delete. Under the lock.
   */
  private final Map<TrackedSegment, MutableRoaringBitmap> news = new HashMap<>();

  public PageReleases(
      KeyStore store, SegmentJobs jobs, Attendance attendance, ValidRows validRows) {
    this.store = store;
    this.jobs = jobs;
    this.attendance = attendance;
    this.validRows = validRows;
  }

  void note(TrackedSegment loading, MutableRoaringBitmap releasing) {
    news.put(loading, releasing);
  }

  void forget(TrackedSegment gone) {
    news.remove(gone);
  }

  /** Outside any job. */
  public void catchUp() {
    if (store.test(() -> !news.isEmpty()) && attendance.missing().isEmpty()) {
      jobs.runAlone(this::release);
    }
  }

  private void release() {
    Map<TrackedSegment, MutableRoaringBitmap> loaded = store.call(() -> new HashMap<>(news));
    List<TrackedSegment> holding =
        store.call(() -> store.segments(each -> each.isSealed() && each.validDocs().hasPages()));
    List<TrackedSegment> uploads =
        holding.stream()
            .filter(each -> each.sequence == TrackedSegment.UPLOADED)
            .collect(Collectors.toList());
    boolean hasDeletes = loaded.values().stream().anyMatch(docs -> !docs.isEmpty());
    boolean hasUploads = uploads.stream().anyMatch(loaded::containsKey);
    for (TrackedSegment segment : holding) {
      boolean isNew = loaded.containsKey(segment);
      if (isNew || hasDeletes) {
        releaseDeleted(segment, isNew ? null : loaded);
      }
      if (isNew || hasUploads) {
        releaseCopied(segment, uploads);
      }
    }
    store.run(() -> news.keySet().removeAll(loaded.keySet()));
  }

  /** Takes the rows whose deletes are news to the segment, or null if all are. */
  private void releaseDeleted(
      TrackedSegment segment, @Nullable Map<TrackedSegment, MutableRoaringBitmap> releasing) {

    RowWalk.over(
        store,
        segment,
        segment.validDocs().keptPages(),
        (key, batch, row) -> {
          long committed = committedRow(key.location());
          TrackedSegment its = store.segmentAt(committed);
          int docId = Location.docId(committed);
          boolean isNews =
              releasing == null || releasing.getOrDefault(its, NO_DOCS).contains(docId);
          // A holder without state, as an upload's or stock Pinot's, leads to no page.
          boolean isOrphan =
              key.holder() == null
                  || (its != null
                      && isNews
                      && committed == key.location()
                      && its.pages.hasStates()
                      && its.pages.stateOf(docId) == null);
          if (isOrphan
              || (its != null
                  && isNews
                  && releases(its.pages, docId, segment.pages, batch.docIds[row]))) {
            release(segment, batch.docIds[row]);
          }
        });
  }

  private long committedRow(long holder) {
    long at = holder;
    for (TrackedSegment its = store.segmentAt(at);
        its != null && its.isProvisional();
        its = store.segmentAt(at)) {
      at = its.previous.get(Location.docId(at));
    }
    return at;
  }

  private static boolean releases(SegmentPages rows, int docId, SegmentPages pages, int pageDocId) {
    byte[] row = rows.stateOf(docId);
    if (row == null || !StateHead.of(row).releasesPages) {
      return false;
    }
    byte[] page = pages.stateOf(pageDocId);
    return page != null
        && StateFormat.isIntact(row)
        && StateFormat.isIntact(page)
        && StateFormat.read(row, "").hasReleased(StateFormat.read(page, ""));
  }

  /**
   * Pinot deletes the inputs of a merge only once none of their rows is valid. A merge copies all
   * pages of a segment or none, so the first tells whether the others are worth a look.
   */
  private void releaseCopied(TrackedSegment segment, List<TrackedSegment> uploads) {
    List<TrackedSegment> newer =
        uploads.stream()
            .filter(each -> each.creationTime > segment.creationTime)
            .collect(Collectors.toList());
    PeekableIntIterator docs = segment.validDocs().keptPages().getIntIterator();
    boolean isCopied = !newer.isEmpty();
    while (isCopied && docs.hasNext()) {
      int docId = docs.next();
      isCopied = store.test(() -> releaseIfCopied(segment, docId, newer));
    }
  }

  private boolean releaseIfCopied(TrackedSegment segment, int docId, List<TrackedSegment> newer) {
    long name = segment.pages.headOf(docId).pageName;
    boolean isCopied =
        newer.stream().anyMatch(each -> each.pages.find(name) != SegmentPages.ABSENT);
    if (isCopied) {
      release(segment, docId);
    }
    return isCopied;
  }

  private void release(TrackedSegment segment, int docId) {
    segment.validDocs().release(docId);
    validRows.markChanged(segment);
  }
}
