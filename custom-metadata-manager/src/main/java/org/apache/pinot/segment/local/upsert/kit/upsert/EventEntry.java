package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.Ranking;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.view.RowJournal;

/** Enters the row of a consumed event into its key's chain. Under the store's lock. */
final class EventEntry {
  private final UpsertTable table;
  private final Ranking ranking;
  private final SegmentCounts counts;
  private final UpsertHost host;
  private final KeyStore store;
  private final RowJournal journal;

  EventEntry(
      UpsertTable table,
      Ranking ranking,
      SegmentCounts counts,
      UpsertHost host,
      KeyStore store,
      RowJournal journal) {
    this.store = store;
    this.journal = journal;
    this.table = table;
    this.ranking = ranking;
    this.counts = counts;
    this.host = host;
  }

  /** A row ranks just as it would after a restart. */
  boolean wouldWin(PreparedEvent event) {
    KeyCursor key = event.key;
    return key.holder() == null
        || ranking.outranks(
            event.comparison,
            event.location,
            key.comparisonAgainst(event.comparison),
            key.location());
  }

  /** Says whether the row took the key. */
  boolean enter(PreparedEvent event) {
    KeyCursor key = event.key;
    TrackedSegment holder = key.holder();
    event.target.newestValue.copy(event.comparison);
    if (holder != null && !wouldWin(event)) {
      Comparisons comparisons = table.columns.comparisons();
      host.reportLateEvent(
          comparisons.toDisplay(Objects.requireNonNull(key.comparison())),
          comparisons.toDisplay(event.comparison));
      if (!table.dropsLateEvents && holder != event.target) {
        enterLate(event, holder);
      }
      return false;
    }
    long before =
        holder != null && holder.isShown() ? key.location() : store.firstShown(key.location());
    ranking.takeKey(key, event.comparison, event.target, event.location);
    event.keepHistory();
    if (event.target.isShown()) {
      journal.record(before, event.location);
    }
    if (holder != event.target) {
      counts.add(key, holder == null);
    }
    return true;
  }

  private void enterLate(PreparedEvent event, TrackedSegment holder) {
    counts.add(event.key, false);
    // Such a table's late row lacks what the stored one had, so it must never become the holder.
    if (!table.readsStoredRows() && holder.isProvisional()) {
      if (holder.isLoading()) {
        // If that load fails, the key comes to this row.
        event.key.hold();
      }
      long before = store.firstShown(event.key.location());
      ranking.enterBehindHolder(event.key, event.comparison, event.target, event.location, null);
      if (store.firstShown(event.key.location()) == event.location) {
        journal.record(before, event.location);
      } else {
        // A view that is being built may come upon the row.
        journal.record(event.location, Location.NONE);
      }
    }
  }
}
