package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.List;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.state.ColumnTimes;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.jspecify.annotations.Nullable;

/** When a column or a group last took an event. The state has it only if the row is newer. */
public final class LastChange {
  public final int tag;

  public LastChange(String name, String meaning) {
    tag = ColumnTimes.tag(name, meaning);
  }

  /** Null if there is no row. */
  @Nullable Object time(Draft draft) {
    ColumnTimes times = draft.ledger().state.columns.get(tag);
    return times != null
        ? times.times.get(0)
        : draft.hasPrevious() ? draft.ledger().storedTime : null;
  }

  boolean isAfterEvent(Draft draft) {
    return Times.isBefore(draft.ledger().eventTime, time(draft));
  }

  void takeEvent(Draft draft) {
    if (draft.kind.isLate()) {
      set(draft, draft.ledger().eventTime);
    } else {
      draft.ledger().state.columns.remove(tag);
    }
  }

  void passEventBy(Draft draft) {
    if (!draft.hasPrevious() || !draft.kind.isLate()) {
      set(draft, Objects.requireNonNullElse(time(draft), Times.Bound.BEFORE_ALL));
    }
  }

  void set(Draft draft, Object time) {
    draft.ledger().state.columns.put(tag, new ColumnTimes(List.of(time), null));
  }
}
