package org.apache.pinot.segment.local.upsert.kit.merge.row;

import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.jspecify.annotations.Nullable;

/** How a row remembers the events that it has taken. */
public interface EventIds {
  /** What the row knows of an event. */
  enum Verdict {
    /** It is new, or has no id. */
    NEW,
    SEEN,
    /** It is not listed, but may have been forgotten. */
    UNKNOWN
  }

  Verdict judge(Draft draft);

  /** Notes the event that was judged last, in a row that has its time or keeps the stored one. */
  void remember(Draft draft, boolean keepsStoredTime);

  /** The event's id; null if it has none. */
  static @Nullable Object idOf(Draft draft, Column idColumn) {
    Object id = draft.available(idColumn);
    // Formats such as Protobuf send an unset id as empty, which would make all such events one.
    boolean isEmpty = id instanceof byte[] ? ((byte[]) id).length == 0 : "".equals(id);
    return isEmpty ? null : id;
  }
}
