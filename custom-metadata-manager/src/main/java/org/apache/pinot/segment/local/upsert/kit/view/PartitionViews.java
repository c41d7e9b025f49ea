package org.apache.pinot.segment.local.upsert.kit.view;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.visibility.ValidRows;
import org.jspecify.annotations.Nullable;

/** Gives queries their views of one partition, and keeps the latest. */
public final class PartitionViews {
  private static final int ATTEMPTS_BESIDE_EVENTS = 2;

  final KeyStore store;
  final ValidRows validRows;
  final RowJournal journal;
  final IndexedColumns columns;

  private final PinotServer server;
  private volatile @Nullable View latest;

  /** When the latest view was last known to have every event. */
  private volatile long currentAtNanos;

  public PartitionViews(
      KeyStore store,
      ValidRows validRows,
      RowJournal journal,
      IndexedColumns columns,
      PinotServer server) {
    this.store = store;
    this.validRows = validRows;
    this.journal = journal;
    this.columns = columns;
    this.server = server;
  }

  /** A view with every event that is older than this. */
  public View take(long maxAgeNanos) {
    return withoutAbandoned(
        () -> {
          boolean isRecent = maxAgeNanos > 0 && System.nanoTime() - currentAtNanos < maxAgeNanos;
          View view = latest;
          return view != null
                  && view.epoch == store.segmentChanges()
                  && (isRecent || (maxAgeNanos == 0 && view.position == journal.end()))
              ? view
              : refresh();
        });
  }

  /** Few queries ask for tombstones, so such a view is not kept. */
  public View takeWithTombstones() {
    return withoutAbandoned(() -> build(null, true));
  }

  /**
   * Pinot takes a consuming segment away from queries before it tells the kit. Its keys must be
   * back at their committed rows by then.
   */
  private View withoutAbandoned(Supplier<View> taking) {
    View view = taking.get();
    for (TrackedSegment consuming : view.consuming) {
      if (consuming.hasWritten(0) && !server.serves(consuming.name)) {
        store.callEvenIfStopped(
            () -> {
              store.dismiss(consuming);
              return true;
            });
      }
      if (!consuming.isShown()) {
        return withoutAbandoned(taking);
      }
    }
    return view;
  }

  private synchronized View refresh() {
    long now = System.nanoTime();
    View earlier = latest;
    View view = earlier == null ? null : catchUp(earlier);
    if (view == null) {
      view = build(earlier, false);
    }
    latest = view;
    currentAtNanos = now;
    return view;
  }

  /** Takes no lock. Null if the journal does not lead from the view to now. */
  private @Nullable View catchUp(View view) {
    LongArrayList entries = new LongArrayList();
    if (!journal.copy(view.position, journal.end(), entries)
        || view.epoch != store.segmentChanges()) {
      return null;
    }
    if (!entries.isEmpty() && !view.isWritten(entries.getLong(entries.size() - 1))) {
      entries.size(entries.size() - 2);
    }
    if (entries.isEmpty()) {
      return view;
    }
    RowEdits edits = new RowEdits(false);
    edits.replay(entries);
    return view.after(edits, view.position + entries.size() / 2);
  }

  private View build(@Nullable View earlier, boolean showsTombstones) {
    Supplier<@Nullable View> attempt = () -> new ViewBuilder(this, showsTombstones).build(earlier);
    for (int i = 0; i < ATTEMPTS_BESIDE_EVENTS; i++) {
      View view = attempt.get();
      if (view != null) {
        return view;
      }
    }
    return store.callEvenIfStopped(() -> Objects.requireNonNull(attempt.get()));
  }
}
