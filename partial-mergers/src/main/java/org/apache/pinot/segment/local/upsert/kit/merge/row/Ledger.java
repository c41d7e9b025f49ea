package org.apache.pinot.segment.local.upsert.kit.merge.row;

import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.jspecify.annotations.Nullable;

/** The state of one merge: the row's bookkeeping, and the event's place in time. */
final class Ledger {
  final RowState state;

  /** Which of the comparison columns the event sets. */
  final int clock;

  final Object eventTime;

  /** The stored row's value in that column. */
  final @Nullable Object storedTime;

  Ledger(RowState state, int clock, Object eventTime, @Nullable Object storedTime) {
    this.state = state;
    this.clock = clock;
    this.eventTime = eventTime;
    this.storedTime = storedTime;
  }

  /** The time of the row that will be written, which may keep the stored one's. */
  Object rowTime(boolean keepsStoredTime) {
    return keepsStoredTime && storedTime != null ? storedTime : eventTime;
  }
}
