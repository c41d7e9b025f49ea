package org.apache.pinot.segment.local.upsert.kit.hash;

import java.util.Arrays;

/** Packs UUID text of the shape 8-4-4-4-12 into 16 bytes, allocating nothing. */
enum UuidText {
  LOWER_CASE("0123456789abcdef"),
  ANY_CASE("0123456789abcdefABCDEF");

  private static final int LENGTH = 36;

  // Filled once, and never exposed.
  @SuppressWarnings("ImmutableEnumChecker")
  private final byte[] digitValues = new byte[256];

  UuidText(String digits) {
    Arrays.fill(digitValues, (byte) -1);
    digits.chars().forEach(digit -> digitValues[digit] = (byte) Character.digit(digit, 16));
  }

  /**
   * Sets the key if the text has the shape, and says whether it has.
   *
   * @param text a String, or UTF-8 bytes
   */
  boolean pack(Object text, EncodedKey out) {
    int length = text instanceof String ? ((String) text).length() : ((byte[]) text).length;
    if (length != LENGTH
        || charAt(text, 8) != '-'
        || charAt(text, 13) != '-'
        || charAt(text, 18) != '-'
        || charAt(text, 23) != '-') {
      return false;
    }
    long a = fourDigits(text, 0);
    long b = fourDigits(text, 4);
    long c = fourDigits(text, 9);
    long d = fourDigits(text, 14);
    long e = fourDigits(text, 19);
    long f = fourDigits(text, 24);
    long g = fourDigits(text, 28);
    long h = fourDigits(text, 32);
    if ((a | b | c | d | e | f | g | h) < 0) {
      return false;
    }
    out.setPair(a << 48 | b << 32 | c << 16 | d, e << 48 | f << 32 | g << 16 | h);
    return true;
  }

  /** Negative if any of the four is no digit. */
  private int fourDigits(Object text, int from) {
    int a = charAt(text, from);
    int b = charAt(text, from + 1);
    int c = charAt(text, from + 2);
    int d = charAt(text, from + 3);
    if ((a | b | c | d) > 0xFF) {
      return -1;
    }
    return digitValues[a] << 12 | digitValues[b] << 8 | digitValues[c] << 4 | digitValues[d];
  }

  private static int charAt(Object text, int index) {
    return text instanceof String ? ((String) text).charAt(index) : ((byte[]) text)[index] & 0xFF;
  }
}
