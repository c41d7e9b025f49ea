package org.apache.pinot.segment.local.upsert.kit.merge;

/** What a plan keeps in its state column. */
public interface StateLayout {
  /**
   * An event with these bytes, in hex, in the state column is applied though it might be a repeat.
   */
  String KNOWN_TO_BE_NEW = "6e6577";

  String column();

  /** Whether deletes erase. */
  boolean erases();

  /** Whether a row's key was deleted at or after this comparison value. */
  boolean hasDeleteSince(byte[] state, Object time);

  /** About the bytes in the row of a key that has had this many events, with no gap in numbers. */
  long estimateBytes(long events);

  /** A row's state in words. */
  String describe(byte[] state);
}
