package org.apache.pinot.segment.local.upsert.kit.index;

/** How an index holds the comparison values of its whole keys. */
public enum ComparisonForm {
  /** It holds none, and they are read from the rows. */
  NONE,
  WORD,
  /** Beside the slots. */
  BYTES
}
