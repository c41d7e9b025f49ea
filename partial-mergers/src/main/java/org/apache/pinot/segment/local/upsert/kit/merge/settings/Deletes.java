package org.apache.pinot.segment.local.upsert.kit.merge.settings;

/** What a delete means for other events of its key. */
public enum Deletes {
  /** It ends the row, and is forgotten once the key has another. */
  PLAIN,
  /** It takes back what came before it, and none of that applies again. */
  FENCE,
  /** A fence whose tombstone, like the events that it bars, is stored without values. */
  ERASE
}
