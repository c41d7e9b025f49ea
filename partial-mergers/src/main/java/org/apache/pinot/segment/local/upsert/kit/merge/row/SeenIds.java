package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.Objects;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.AppendRule;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.jspecify.annotations.Nullable;

/** The ids of the events that a row has applied, with those to forget first in front. */
public final class SeenIds {
  private final Column idColumn;
  private final Column seenColumn;
  private final int keep;

  public SeenIds(Column idColumn, Column seenColumn, int keep) {
    this.idColumn = idColumn;
    this.seenColumn = seenColumn;
    this.keep = keep;
  }

  /** The event's id, as the list would hold it. */
  public @Nullable Object idOf(Draft draft) {
    Object id = draft.available(idColumn);
    return id == null || isEmpty(id) ? null : seenColumn.element(id);
  }

  /** Formats such as Protobuf send an unset id as empty, which would make all such events one. */
  private static boolean isEmpty(Object id) {
    return id instanceof byte[] ? ((byte[]) id).length == 0 : id.equals("");
  }

  public boolean contains(Draft draft, Object id) {
    Object[] seen = seen(draft);
    for (int i = seen.length - 1; i >= 0; i--) {
      if (Objects.deepEquals(seen[i], id)) {
        return true;
      }
    }
    return false;
  }

  /** Whether ids may have been forgotten. */
  public boolean isFull(Draft draft) {
    return seen(draft).length >= keep;
  }

  /**
   * A late event's id goes in front. Forgetting it is safe, because a full list turns every late
   * event away, while a forgotten id at the row's own comparison value would be applied again.
   */
  public void remember(Draft draft, @Nullable Object id) {
    if (id == null) {
      draft.set(seenColumn, draft.stored(seenColumn));
      return;
    }
    Object[] added = {id};
    Object[] ids =
        draft.kind.isLate()
            ? AppendRule.join(added, seen(draft))
            : AppendRule.join(seen(draft), added);
    draft.set(seenColumn, AppendRule.newest(ids, keep));
  }

  private Object[] seen(Draft draft) {
    Object ids = draft.stored(seenColumn);
    return ids == null ? ArrayUtils.EMPTY_OBJECT_ARRAY : (Object[]) ids;
  }
}
