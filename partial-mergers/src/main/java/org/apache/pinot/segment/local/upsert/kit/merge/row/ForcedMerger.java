package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.Replacement;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.state.ColumnTimes;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.jspecify.annotations.Nullable;

/**
 * {@code force_overwrite} on a table whose events can pass a column by, as a retraction or a
 * placeholder does. The value is then older than its row, and the state has its time.
 */
public final class ForcedMerger extends ColumnMerger {
  public final int tag;

  public ForcedMerger(Column column) {
    super(column);
    tag = ColumnTimes.tag(column.name, Replacement.FORCE_OVERWRITE.ruleName());
  }

  @Override
  void newer(Draft draft) {
    if (draft.kind.isLate()) {
      note(draft, draft.ledger().eventTime);
    } else {
      draft.ledger().state.columns.remove(tag);
    }
  }

  @Override
  void older(Draft draft) {
    Object time = noted(draft);
    if (time != null && Times.compare(draft.ledger().eventTime, time) >= 0) {
      newer(draft);
    } else {
      draft.keepPrevious(column);
    }
  }

  @Override
  void passBy(Draft draft) {
    draft.keepPrevious(column);
    Object storedTime = draft.ledger().storedTime;
    if (!draft.hasPrevious() || storedTime == null) {
      note(draft, Times.Bound.BEFORE_ALL);
    } else if (!draft.kind.isLate() && noted(draft) == null) {
      note(draft, storedTime);
    }
  }

  private @Nullable Object noted(Draft draft) {
    ColumnTimes times = draft.ledger().state.columns.get(tag);
    return times == null ? null : times.times.get(0);
  }

  private void note(Draft draft, Object time) {
    draft.ledger().state.columns.put(tag, new ColumnTimes(List.of(time), null));
  }
}
