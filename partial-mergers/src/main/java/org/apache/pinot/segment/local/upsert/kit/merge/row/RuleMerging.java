package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.jspecify.annotations.Nullable;

/** Merges each column by its rule. */
public final class RuleMerging implements Merging {
  /** Columns that follow a version of their own. */
  public static final class Group {
    private final Column version;
    private final ColumnMerger[] members;

    public Group(Column version, List<ColumnMerger> members) {
      this.version = version;
      this.members = members.toArray(ColumnMerger[]::new);
    }

    private Age ageOf(Draft draft) {
      Object incoming = draft.available(version);
      if (incoming == null) {
        return Age.UNVERSIONED;
      }
      Object stored = draft.previous(version);
      return stored == null || Values.compare(incoming, stored) >= 0 ? Age.NEWER : Age.OLDER;
    }
  }

  private final ColumnMerger[] ungrouped;
  private final ColumnMerger[] ungroupedOnFirstRow;
  private final Group[] groups;
  private final @Nullable ClearList clearList;

  public RuleMerging(
      List<ColumnMerger> ungrouped,
      List<Group> groups,
      @Nullable ClearList clearList,
      boolean hasPlaceholder) {
    this.ungrouped = ungrouped.toArray(ColumnMerger[]::new);
    this.groups = groups.toArray(Group[]::new);
    this.clearList = clearList;
    ungroupedOnFirstRow =
        ungrouped.stream()
            .filter(each -> hasPlaceholder || clearList != null || !each.leavesFirstRowAlone())
            .toArray(ColumnMerger[]::new);
  }

  @Override
  public void merge(Draft draft) {
    ClearList.Clears clears = clearList == null ? null : clearList.read(draft);
    merge(
        draft.hasPrevious() || draft.retracts ? ungrouped : ungroupedOnFirstRow,
        draft.kind == EventKind.LATE_UPDATE ? Age.OLDER : Age.NEWER,
        draft,
        clears);
    for (Group group : groups) {
      merge(group.members, group.ageOf(draft), draft, clears);
    }
    if (clears != null) {
      clears.record(draft);
    }
  }

  private static void merge(
      ColumnMerger[] mergers, Age age, Draft draft, ClearList.@Nullable Clears clears) {
    for (ColumnMerger merger : mergers) {
      Column column = merger.column;
      if (clears != null && clears.decide(merger, age, draft)) {
        continue;
      }
      if (age == Age.UNVERSIONED || draft.isUnavailable(column)) {
        draft.keepPrevious(column);
      } else if (draft.retracts) {
        merger.retract(draft, age == Age.OLDER);
      } else if (age == Age.NEWER) {
        merger.newer(draft);
      } else {
        merger.older(draft);
      }
    }
  }
}
