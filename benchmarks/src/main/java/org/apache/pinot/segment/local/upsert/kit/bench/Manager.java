package org.apache.pinot.segment.local.upsert.kit.bench;

/** Who keeps a table's keys. */
public enum Manager {
  STOCK("Stock"),
  STOCK_BLOOM("Stock, Bloom filters"),
  STOCK_SYNC("Stock, SYNC"),
  KIT("Exact"),
  COMPACT("Compact"),
  /** No manager, but a map that a user might build one on. */
  ROCKSDB("RocksDB"),
  /** No upsert at all: what Pinot spends on the rows themselves. */
  NO_UPSERT("No upsert");

  final String label;

  Manager(String label) {
    this.label = label;
  }
}
