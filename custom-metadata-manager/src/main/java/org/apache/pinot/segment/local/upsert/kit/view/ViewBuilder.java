package org.apache.pinot.segment.local.upsert.kit.view;

import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.store.ValidDocs;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Makes one view from the segments' own bitmaps, while events and loads go on. The copies are of
 * different moments, and the journal's entries since the first bring them all to the last.
 */
final class ViewBuilder {
  private static final int ROWS_AT_A_TIME = 4096;
  private static final long WRITE_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long WRITE_POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(20);

  private final PartitionViews partition;
  private final KeyStore store;
  private final boolean showsTombstones;
  private final RowEdits edits;
  private final Int2ObjectOpenHashMap<View.Part> parts = new Int2ObjectOpenHashMap<>();
  private final List<Supplier<View.Part>> copies = new ArrayList<>();
  private final List<TrackedSegment> consuming = new ArrayList<>();

  /** For each hidden segment, its rows that have held their keys, behind which shown ones lie. */
  private final Map<TrackedSegment, MutableRoaringBitmap> hiddenHolders = new HashMap<>();

  /** The journal's entries since the start, after the one before it. */
  private final LongArrayList entries = new LongArrayList();

  private long epoch;
  private long position;
  private boolean hasAllEntries = true;

  ViewBuilder(PartitionViews partition, boolean showsTombstones) {
    this.partition = partition;
    this.showsTombstones = showsTombstones;
    store = partition.store;
    edits = new RowEdits(showsTombstones);
  }

  /**
   * Null if the epoch ended or the journal ran on too far, neither of which can happen under the
   * store's lock.
   *
   * @param earlier a view whose unchanged parts serve again
   */
  @Nullable View build(@Nullable View earlier) {
    TrackedSegment writing = store.callEvenIfStopped(() -> start(earlier));
    awaitRow(writing, Location.docId(entries.getLong(1)));
    for (Supplier<View.Part> copy : copies) {
      View.Part part = copy.get();
      parts.put(part.segment.number, part);
      readJournal();
    }
    // Once more, since a load takes keys and a departure gives them back.
    inEpoch(this::noteHiddenHolders);
    hiddenHolders.forEach(this::showRowsBehind);
    return inEpoch(this::readJournal) && hasAllEntries ? finish() : null;
  }

  /** Returns the segment of the last event. */
  private @Nullable TrackedSegment start(@Nullable View earlier) {
    epoch = store.segmentChanges();
    position = partition.journal.end();
    partition.journal.copy(position - 1, position, entries);
    for (TrackedSegment segment : store.segmentsInAnyOrder()) {
      if (segment.isShown()) {
        plan(segment, earlier == null ? null : earlier.parts.get(segment.number));
      } else if (segment.isProvisional()) {
        hiddenHolders.put(segment, new MutableRoaringBitmap());
      }
    }
    noteHiddenHolders();
    return store.segmentAt(entries.getLong(1));
  }

  private void plan(TrackedSegment segment, View.@Nullable Part earlier) {
    ValidDocs docs = segment.validDocs();
    long changes = docs.changes();
    if (earlier != null && earlier.copiedAt == changes) {
      parts.put(segment.number, earlier);
    } else {
      copies.add(() -> new View.Part(segment, docs.copy(showsTombstones), changes));
    }
    if (segment.isConsuming()) {
      consuming.add(segment);
    }
  }

  /** That event may be of an earlier epoch, whose rows would be the wrong ones to go back to. */
  private static void awaitRow(@Nullable TrackedSegment segment, int docId) {
    long deadline = System.nanoTime() + WRITE_PATIENCE_NANOS;
    while (segment != null && !segment.hasWritten(docId) && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(WRITE_POLL_NANOS);
    }
  }

  private void noteHiddenHolders() {
    hiddenHolders.forEach((segment, docs) -> docs.or(partition.validRows.holdersIn(segment)));
  }

  private void showRowsBehind(TrackedSegment hidden, MutableRoaringBitmap holders) {
    PeekableIntIterator docs = holders.getIntIterator();
    Runnable some =
        () -> {
          for (int i = 0; i < ROWS_AT_A_TIME && docs.hasNext(); i++) {
            edits.show(store.firstShown(hidden.previous.get(docs.next())));
          }
        };
    while (docs.hasNext() && inEpoch(some)) {
      readJournal();
    }
  }

  /** Runs the step under the lock, unless the epoch has ended; says whether it did. */
  private boolean inEpoch(Runnable step) {
    return store.callEvenIfStopped(
        () -> {
          boolean lasts = store.segmentChanges() == epoch;
          if (lasts) {
            step.run();
          }
          return lasts;
        });
  }

  private void readJournal() {
    long end = partition.journal.end();
    hasAllEntries = hasAllEntries && partition.journal.copy(position, end, entries);
    position = end;
  }

  private View finish() {
    View copied = new View(partition, epoch, position, parts, consuming);
    long lastBefore = entries.getLong(entries.size() - 2);
    long lastAfter = entries.getLong(entries.size() - 1);
    entries.removeElements(0, 2);
    edits.replay(entries);
    if (copied.isWritten(lastAfter)) {
      return copied.after(edits, position);
    }
    edits.hide(lastAfter);
    edits.show(lastBefore);
    return copied.after(edits, position - 1);
  }
}
