package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.Comparator;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.jspecify.annotations.Nullable;

/** Merges each column by its rule. */
public final class RuleMerging implements Merging {
  /** Columns that follow a version of their own. */
  public static final class Group {
    private final Column[] versions;
    private final ColumnMerger[] members;
    private final @Nullable LastChange change;

    /**
     * The first version in which two events differ decides, and NULL is the lowest. Equal versions
     * go by time, if that is kept.
     */
    public Group(List<Column> versions, List<ColumnMerger> members, @Nullable LastChange change) {
      this.change = change;
      this.versions = versions.toArray(Column[]::new);
      this.members = members.toArray(ColumnMerger[]::new);
    }

    private Age judge(Draft draft) {
      boolean hasVersion = false;
      int order = 0;
      for (Column version : versions) {
        Object incoming = draft.available(version);
        hasVersion |= incoming != null;
        order = order != 0 ? order : BY_VERSION.compare(incoming, draft.previous(version));
      }
      boolean isOlder = order < 0 || (order == 0 && change != null && change.isAfterEvent(draft));
      Age age = !hasVersion ? Age.UNVERSIONED : isOlder ? Age.OLDER : Age.NEWER;
      if (change != null && age == Age.NEWER) {
        change.takeEvent(draft);
      } else if (change != null) {
        change.passEventBy(draft);
      }
      return age;
    }
  }

  private static final Comparator<@Nullable Object> BY_VERSION =
      Comparator.nullsFirst(Values::compare);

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
      merge(group.members, group.judge(draft), draft, clears);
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
      if (age == Age.NEWER && draft.retracts && merger.isEmptiedByRetraction()) {
        draft.set(column, null);
      } else if (age == Age.UNVERSIONED || draft.isUnavailable(column)) {
        merger.passBy(draft);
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
