package org.apache.pinot.segment.local.upsert.kit.bench;

/** Who keeps a table's keys. */
public enum Manager {
  STOCK,
  KIT,
  /** No upsert at all: what Pinot spends on the rows themselves. */
  NO_UPSERT
}
