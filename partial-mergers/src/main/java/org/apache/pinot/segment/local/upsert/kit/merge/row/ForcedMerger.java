package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.OptionalInt;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;

/**
 * A rule that gives the newest event's value, NULL included, on a table whose events can pass a
 * column by, as a retraction or a placeholder does. The value is then older than its row, and the
 * state has its time.
 */
public final class ForcedMerger extends ColumnMerger {
  public final LastChange change;
  private final ColumnMerger rule;

  public ForcedMerger(ColumnMerger rule, String ruleName) {
    super(rule.column);
    this.rule = rule;
    change = new LastChange(column.name, ruleName);
  }

  @Override
  void newer(Draft draft) {
    rule.newer(draft);
    change.takeEvent(draft);
  }

  @Override
  void older(Draft draft) {
    if (change.isAfterEvent(draft)) {
      draft.keepPrevious(column);
    } else {
      newer(draft);
    }
  }

  @Override
  void passBy(Draft draft) {
    draft.keepPrevious(column);
    change.passEventBy(draft);
  }

  @Override
  public boolean needsLog() {
    return rule.needsLog();
  }

  @Override
  void takeBack(Draft draft, Object delete) {
    Object time = change.time(draft);
    if (time != null && Times.isWithin(time, delete)) {
      draft.set(column, null);
      change.set(draft, Times.Bound.BEFORE_ALL);
    }
  }

  @Override
  OptionalInt timeTag() {
    return OptionalInt.of(change.tag);
  }
}
