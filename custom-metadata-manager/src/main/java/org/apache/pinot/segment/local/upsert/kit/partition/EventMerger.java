package org.apache.pinot.segment.local.upsert.kit.partition;

import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Runs a PARTIAL table's merge plan on an event and its key's stored row. Under the lock. */
final class EventMerger {
  private final Partition partition;
  private final MergePlan plan;
  private final ComparisonValue stored = new ComparisonValue();
  private @Nullable RowMerger merger;
  private @Nullable TrackedSegment boundTo;

  EventMerger(Partition partition, MergePlan plan) {
    this.partition = partition;
    this.plan = plan;
  }

  /**
   * Merges, with the index's cursor on the event's key.
   *
   * @param target the consuming segment, if Pinot has announced it
   */
  MergeOutcome merge(GenericRow row, Event event, long location, @Nullable TrackedSegment target) {
    RowMerger rowMerger = mergerFor(target);
    TrackedSegment holder = partition.segments.at(location);
    if (holder == null || !holder.isReadable()) {
      return rowMerger.merge(row, null, false);
    }
    partition.index.readComparison(stored);
    int order =
        partition.comparisons.compareEvent(event.comparison, event.comparisonColumn, stored);
    StoredRow storedRow =
        partition.storedRows.at(
            holder.segment(), Location.docId(location), Location.isDeleted(location));
    MergeOutcome outcome = rowMerger.merge(row, storedRow, order < 0);
    event.readMerged(row);
    if ((outcome != MergeOutcome.APPLIED || order == 0) && target != null) {
      requireTieSurvivesRestart(event, holder, target);
    }
    return outcome;
  }

  private RowMerger mergerFor(@Nullable TrackedSegment target) {
    if (merger == null || target != boundTo) {
      merger =
          plan.bind(
              target == null
                  ? partition.rules.schemaAtStart
                  : target.segment().getSegmentMetadata().getSchema());
      boundTo = target;
      partition.storedRows.useColumns(merger.columns());
    }
    return merger;
  }

  /** Now the newer row wins a tie; after a restart, the row in the newer segment does. */
  private void requireTieSurvivesRestart(
      Event event, TrackedSegment holder, TrackedSegment target) {
    if (holder != target
        && plan.usesKitSettings()
        && partition.comparisons.compareRows(event.comparison, stored) == 0
        && !partition.winsTie(target, holder)) {
      throw new EventRefusedException(
          partition.rules.columns.comparison().get(event.comparisonColumn),
          RefusalCause.LOSES_TIE,
          "the merged row would tie with the stored row in segment "
              + holder.name
              + ", which is newer than the consuming segment and would win after a restart; "
              + (LLCSegmentName.isLLCSegment(holder.name)
                  ? "another replica committed it, with this event applied"
                  : "send the event again after the next commit"),
          null);
    }
  }
}
