package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.List;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRow;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Makes events for one consuming segment into the rows to write. Under the store's lock. */
final class EventMerger {
  private final Core core;
  private final @Nullable TrackedSegment target;
  private final @Nullable WritableRows writable;
  private final @Nullable RowMerger merger;
  private final SegmentRow storedRow;

  /** The target is null if Pinot has not announced it, and the plan for a FULL table. */
  EventMerger(Core core, @Nullable TrackedSegment target, @Nullable MergePlan plan) {
    this.core = core;
    this.target = target;

    if (target == null) {
      writable = null;
      merger = plan == null ? null : plan.bind(core.table.schemaAtStart);
    } else {
      IndexSegment segment = target.segment();
      writable = new WritableRows(segment);
      merger =
          plan == null
              ? null
              : plan.bind(
                  segment.getSegmentMetadata().getSchema(),
                  array -> WritableRows.capacityOf(segment, array));
    }
    storedRow = new SegmentRow(merger == null ? List.of() : merger.columns());
    // So that segments which events no longer touch keep no readers.
    core.store.segments(TrackedSegment::isReadable).forEach(each -> each.columns().closeReaders());
  }

  boolean isFor(@Nullable TrackedSegment segment) {
    return target == segment;
  }

  boolean dependedOnOrder() {
    return merger != null && merger.dependedOnOrder();
  }

  /** Takes a cursor on the event's key, and the doc id that the row will have. */
  MergeOutcome merge(GenericRow row, EventKey event, KeyCursor key, int docId) {
    if (writable != null) {
      writable.prepare(row);
    }
    if (merger == null) {
      return MergeOutcome.APPLIED;
    }
    TrackedSegment holder = key.holder();
    if (holder == null || !holder.isReadable()) {
      return merger.merge(row, null, false);
    }
    long location = key.location();
    int order =
        core.table
            .columns
            .comparisons()
            .compareEvent(
                event.comparison,
                event.comparisonColumn,
                Objects.requireNonNull(key.comparisonAgainst(event.comparison)));
    boolean storedWinsTie =
        order <= 0
            && target != null
            && !core.ranking.winsTie(Location.of(target, docId, false), location);
    StoredRow stored =
        storedRow.at(
            holder.columns(),
            Location.docId(location),
            Location.isDeleted(location),
            storedWinsTie);
    MergeOutcome outcome = merger.merge(row, stored, order < 0);
    event.readMerged(row);
    return outcome;
  }
}
