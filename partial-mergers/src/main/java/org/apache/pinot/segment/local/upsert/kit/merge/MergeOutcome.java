package org.apache.pinot.segment.local.upsert.kit.merge;

/**
 * What a merge made of an event. One that changes nothing loses to the stored row if it is late,
 * and otherwise becomes a copy of that row.
 */
public enum MergeOutcome {
  /** A first row, an update, a delete or a revival, at the event's own comparison value. */
  APPLIED,
  /** A late event was folded into the stored row, whose comparison values the row carries. */
  LATE_MERGED,
  /** A late event changes nothing. */
  LATE_SKIPPED,
  /** The event changes nothing, because its key lacks the history that would rule out a repeat. */
  LATE_UNVERIFIABLE,
  /** The event's id was seen before. */
  DUPLICATE,
  /** {@code mergeIf} said no. */
  CONDITION_FAILED,
  /** The event is before the key's newest delete, and changes nothing. */
  FENCED,
  /** A late delete met a key that lacks part of its history, so some older values may stay. */
  LATE_DELETE_FENCED,
  /** A late delete took back what came before it, and nothing newer. */
  LATE_DELETE_ERASED
}
