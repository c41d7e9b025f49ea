package org.apache.pinot.segment.local.upsert.kit.hash;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Packs UUID text of the shape 8-4-4-4-12 into 16 bytes, eight digits at a time and allocating
 * nothing.
 */
enum UuidText {
  LOWER_CASE(0),
  ANY_CASE('a' - 'A');

  private static final int LENGTH = 36;
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long TOP_BITS = EACH_BYTE << 7;
  private static final VarHandle FOUR_BYTES =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private final long toLowerCase;

  UuidText(int caseBit) {
    toLowerCase = caseBit * EACH_BYTE;
  }

  /**
   * Sets the key if the text has the shape, and says whether it has.
   *
   * @param text a String, or UTF-8 bytes
   */
  boolean pack(Object text, KeyHash hash, EncodedKey out) {
    int length = text instanceof String ? ((String) text).length() : ((byte[]) text).length;
    if (length != LENGTH
        || charAt(text, 8) != '-'
        || charAt(text, 13) != '-'
        || charAt(text, 18) != '-'
        || charAt(text, 23) != '-') {
      return false;
    }
    long a = eightDigits(text, 0, 4);
    long b = eightDigits(text, 9, 14);
    long c = eightDigits(text, 19, 24);
    long d = eightDigits(text, 28, 32);
    if ((a | b | c | d) < 0) {
      return false;
    }
    hash.pair(a << Integer.SIZE | b, c << Integer.SIZE | d, out);
    return true;
  }

  /** The value of two groups of four digits; negative if any is no digit. */
  private long eightDigits(Object text, int first, int second) {
    long characters = fourCharacters(text, first) << Integer.SIZE | fourCharacters(text, second);
    long letters = within(characters | toLowerCase, 'a', 'f');
    if (((letters | within(characters, '0', '9')) & ~characters) != TOP_BITS) {
      return -1;
    }
    // A letter's lowest four bits are its value less 9.
    long digits = (characters & 0x0F * EACH_BYTE) + (letters >>> 7) * 9;
    long pairs = (digits | digits >>> 4) & 0x00FF00FF00FF00FFL;
    long fours = (pairs | pairs >>> 8) & 0x0000FFFF0000FFFFL;
    return (fours | fours >>> 16) & 0xFFFFFFFFL;
  }

  /** One to a byte, or zeros if any needs more. */
  private static long fourCharacters(Object text, int from) {
    if (text instanceof byte[]) {
      return Integer.toUnsignedLong((int) FOUR_BYTES.get((byte[]) text, from));
    }
    String string = (String) text;
    long a = string.charAt(from);
    long b = string.charAt(from + 1);
    long c = string.charAt(from + 2);
    long d = string.charAt(from + 3);
    return (a | b | c | d) > 0xFF ? 0 : a << 24 | b << 16 | c << 8 | d;
  }

  private static int charAt(Object text, int index) {
    return text instanceof String ? ((String) text).charAt(index) : ((byte[]) text)[index];
  }

  /** Of eight ASCII characters, sets the top bit of each that is in the range. */
  private static long within(long characters, char lowest, char highest) {
    return (characters + (0x80 - lowest) * EACH_BYTE)
        & ~(characters + (0x7F - highest) * EACH_BYTE)
        & TOP_BITS;
  }
}
