package org.apache.pinot.segment.local.upsert.kit.merge.state;

/** The number with which a time begins in a state's bytes. */
final class TimeCode {
  static final int NONE = 0;
  static final int BEFORE_ALL = 1;
  static final int AFTER_ALL = 2;
  static final int WHOLE = 3;
  static final int DOUBLE = 4;
  static final int DECIMAL = 5;
  static final int TEXT = 6;
  static final int BYTES = 7;

  static final int RANKED = 8;

  /** From here on, the code holds a whole number's distance from the one before it. */
  static final int STEP = 9;

  /** A time, its rank, and the rank's rank each have their own "one before". */
  static final int LEVELS = 3;

  private TimeCode() {}

  /** Makes small numbers of either sign small unsigned ones. */
  static long zigzag(long number) {
    return (number << 1) ^ (number >> 63);
  }

  static long unzigzag(long code) {
    return (code >>> 1) ^ -(code & 1);
  }
}
