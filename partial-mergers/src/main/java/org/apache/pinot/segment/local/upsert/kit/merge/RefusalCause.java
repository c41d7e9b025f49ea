package org.apache.pinot.segment.local.upsert.kit.merge;

/** Why an event was refused. The names appear in metrics. */
public enum RefusalCause {
  BAD_JSON,
  CORRUPT_SKETCH,
  OVERFLOW,
  EXPRESSION_FAILED,
  TOO_LONG,
  TOO_DEEP,
  BAD_VALUE,
  RULE_FAILED,
  LOSES_TIE,
  TOO_MANY_IDS,
  CANNOT_RETRACT,
  TOO_FAR_AHEAD,
  LEFT_OUT
}
