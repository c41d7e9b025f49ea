package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.Objects;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.AppendRule;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.jspecify.annotations.Nullable;

/** Ids in a multi-value column, with those to forget first in front. */
public final class SeenIds implements EventIds {
  private final Column idColumn;
  private final Column seenColumn;
  private final int keep;

  /** The id of the event in hand, as the list would hold it. */
  private @Nullable Object id;

  public SeenIds(Column idColumn, Column seenColumn, int keep) {
    this.idColumn = idColumn;
    this.seenColumn = seenColumn;
    this.keep = keep;
  }

  @Override
  public Verdict judge(Draft draft) {
    Object given = EventIds.idOf(draft, idColumn);
    id = given == null ? null : seenColumn.element(given);
    if (id == null) {
      return Verdict.NEW;
    }
    Object[] seen = listed(draft);
    for (int i = seen.length - 1; i >= 0; i--) {
      if (Objects.deepEquals(seen[i], id)) {
        return Verdict.SEEN;
      }
    }
    return draft.kind.isLate() && isFull(draft) ? Verdict.UNKNOWN : Verdict.NEW;
  }

  /**
   * A late event's id goes in front. Forgetting it is safe, because a full list turns every late
   * event away, while a forgotten id at the row's own comparison value would be applied again.
   */
  @Override
  public void remember(Draft draft, boolean keepsStoredTime) {
    if (id == null) {
      draft.set(seenColumn, draft.stored(seenColumn));
      return;
    }
    Object[] added = {id};
    Object[] ids =
        draft.kind.isLate()
            ? AppendRule.join(added, listed(draft))
            : AppendRule.join(listed(draft), added);
    draft.set(seenColumn, AppendRule.newest(ids, keep));
  }

  /** Whether ids may have been forgotten. */
  boolean isFull(Draft draft) {
    return listed(draft).length >= keep;
  }

  Object[] listed(Draft draft) {
    return ArrayUtils.nullToEmpty((Object[]) draft.stored(seenColumn));
  }
}
