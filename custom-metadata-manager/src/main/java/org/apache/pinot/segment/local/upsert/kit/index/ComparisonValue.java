package org.apache.pinot.segment.local.upsert.kit.index;

/** A reusable holder of a row's comparison value: a word, or bytes, as the table's layout says. */
public final class ComparisonValue {
  private static final byte[] NO_BYTES = {};

  public long word;
  public byte[] bytes = NO_BYTES;

  /** Shares the bytes, which nothing changes in place. */
  public void copy(ComparisonValue other) {
    word = other.word;
    bytes = other.bytes;
  }
}
