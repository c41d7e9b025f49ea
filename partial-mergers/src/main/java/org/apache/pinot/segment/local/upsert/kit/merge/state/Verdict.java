package org.apache.pinot.segment.local.upsert.kit.merge.state;

/** What a key's history says of an event. */
public enum Verdict {
  /** It is new, or has no id. */
  NEW,
  SEEN,
  /** The part of the history that could have it is missing. */
  UNKNOWN
}
