package org.apache.pinot.segment.local.upsert.kit.merge;

/** What a plan keeps in its state column. */
public interface StateLayout {
  String column();

  /** About the bytes in the row of a key that has had this many events, with no gap in numbers. */
  long estimateBytes(long events);

  /** A row's state in words. */
  String describe(byte[] state);
}
