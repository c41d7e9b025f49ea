package org.apache.pinot.segment.local.upsert.kit.merge.row;

import org.apache.pinot.segment.local.upsert.kit.merge.state.PageReader;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.jspecify.annotations.Nullable;

/** The state of one merge: the row's bookkeeping, and the event's place in time. */
final class Ledger {
  final RowState state;
  final PageReader pages;

  /** Which of the comparison columns the event sets. */
  final int clock;

  /** With the event's number as its rank, if it has one. */
  Object eventTime;

  /** The stored row's value in that column, ranked likewise. */
  final @Nullable Object storedTime;

  /** The bytes of the stored row's state if that row is a page, and otherwise 0. */
  int turnedBytes;

  Ledger(
      RowState state, PageReader pages, int clock, Object eventTime, @Nullable Object storedTime) {
    this.state = state;
    this.pages = pages;
    this.clock = clock;
    this.eventTime = eventTime;
    this.storedTime = storedTime;
  }

  /** The time of the row that will be written, which may keep the stored one's. */
  Object rowTime(boolean keepsStoredTime) {
    return keepsStoredTime && storedTime != null ? storedTime : eventTime;
  }
}
