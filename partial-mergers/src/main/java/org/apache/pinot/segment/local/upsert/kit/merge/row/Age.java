package org.apache.pinot.segment.local.upsert.kit.merge.row;

/** How an event's value for a column stands to the stored one. */
enum Age {
  /** As new or newer. */
  NEWER,
  OLDER,
  /** The event has no version for the column's group, so it says nothing about the column. */
  UNVERSIONED
}
