package org.apache.pinot.segment.local.upsert.kit.merge.settings;

/** What a setting takes for granted of its table. Conflicts follow from these. */
public enum Need {
  /** Pinot's own manager shows a merger no schema, no first event and no late one. */
  KIT_MANAGER,
  /** A user's merger class decides every column itself. */
  KIT_RULES,
  /** The key's row is found however old it is. */
  STORED_ROW,

  /** There is a state column. */
  STATE,
  /** The times of any two events can be compared. */
  ONE_CLOCK
}
