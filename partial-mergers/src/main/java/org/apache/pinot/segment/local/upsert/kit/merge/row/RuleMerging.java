package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges each column by its rule. */
public final class RuleMerging implements Merging {
  private final ColumnMerger[] ungrouped;
  private final ColumnMerger[] ungroupedOnFirstRow;
  private final SequenceGroup[] groups;
  private final @Nullable ClearList clearList;

  public RuleMerging(
      List<ColumnMerger> ungrouped,
      List<SequenceGroup> groups,
      @Nullable ClearList clearList,
      boolean hasPlaceholder) {
    this.ungrouped = ungrouped.toArray(ColumnMerger[]::new);
    this.groups = groups.toArray(SequenceGroup[]::new);
    this.clearList = clearList;
    ungroupedOnFirstRow =
        ungrouped.stream()
            .filter(each -> hasPlaceholder || clearList != null || !each.leavesFirstRowAlone())
            .toArray(ColumnMerger[]::new);
  }

  @Override
  public void merge(Draft draft) {
    ClearList.Clears clears = clearList == null ? null : clearList.read(draft);
    Age age = draft.kind == EventKind.LATE_UPDATE ? Age.OLDER : Age.NEWER;
    for (ColumnMerger merger :
        draft.hasPrevious() || draft.retracts ? ungrouped : ungroupedOnFirstRow) {
      merger.merge(age, draft, clears);
    }
    for (SequenceGroup group : groups) {
      group.merge(draft, clears);
    }
    if (clears != null) {
      clears.record(draft);
    }
  }
}
