package org.apache.pinot.segment.local.upsert.kit.merge.settings;

/** What a delete means for other events of its key. */
public enum Deletes {
  /** It ends the row, and is forgotten once the key has another. */
  PLAIN,
  /** Nothing at or before it applies again. */
  FENCE,
  /** A fence that also applies when it is late, and leaves no value behind. */
  ERASE
}
