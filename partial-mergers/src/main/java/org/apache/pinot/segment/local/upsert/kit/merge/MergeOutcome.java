package org.apache.pinot.segment.local.upsert.kit.merge;

/** What a merge made of an event. */
public enum MergeOutcome {
  /** A first row, an update, a delete or a revival, at the event's own comparison value. */
  APPLIED,
  /** A late event was folded into the stored row, whose comparison values the row carries. */
  LATE_MERGED,
  /** A late event changes nothing. It is left as it came, and loses to the stored row. */
  LATE_SKIPPED,
  /** As {@link #LATE_SKIPPED}, because the list of seen ids is too full to rule out a repeat. */
  LATE_UNVERIFIABLE,
  /** The event's id was seen before. If late it is left as it came, else it copies the row. */
  DUPLICATE,
  /** {@code mergeIf} said no. If late the event is left as it came, else it copies the row. */
  CONDITION_FAILED
}
