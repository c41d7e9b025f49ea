package org.apache.pinot.segment.local.upsert.kit.cli.io;

import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;

/** The words for what a merge made of an event. */
public final class Outcomes {
  private Outcomes() {}

  public static String explained(MergeOutcome outcome) {
    return switch (outcome) {
      case APPLIED -> "applied";
      case LATE_MERGED ->
          "merged late: it is older than the stored row, and overwrites nothing newer";
      case LATE_SKIPPED -> "skipped: it is older than the stored row";
      case LATE_UNVERIFIABLE ->
          "skipped: the key's history is missing at this time, so it may be a repeat";
      case DUPLICATE -> "skipped: its event id was seen before";
      case CONDITION_FAILED -> "skipped: mergeIf turned it down";
      case FENCED -> "skipped: it is older than the key's newest delete";
      case LATE_DELETE_FENCED -> "a late delete: history is missing, so older values may stay";
      case LATE_DELETE_ERASED -> "a late delete: it takes back what came before it";
    };
  }

  /** Whether an event was left out for being late, which a repeat or a failed condition is not. */
  public static boolean isSkipped(MergeOutcome outcome) {
    return outcome == MergeOutcome.LATE_SKIPPED
        || outcome == MergeOutcome.LATE_UNVERIFIABLE
        || outcome == MergeOutcome.FENCED;
  }

  public static String counted(MergeOutcome outcome) {
    return switch (outcome) {
      case APPLIED -> "applied";
      case LATE_MERGED -> "late and merged";
      case LATE_SKIPPED -> "late and skipped";
      case LATE_UNVERIFIABLE -> "late and skipped as possible repeats";
      case DUPLICATE -> "repeated and ignored";
      case CONDITION_FAILED -> "turned down by mergeIf";
      case FENCED -> "from before a delete and skipped";
      case LATE_DELETE_FENCED -> "late deletes that left older values";
      case LATE_DELETE_ERASED -> "late deletes that took older values back";
    };
  }
}
