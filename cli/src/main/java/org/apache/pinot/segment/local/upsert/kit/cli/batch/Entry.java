package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.nio.ByteBuffer;

/**
 * An event or a stored row in a spill.
 *
 * @param source which file or segment it is from
 * @param place its number in the file, or its doc id
 * @param line where in the file a person finds it
 * @param values as {@link RowForm#encode} gives them
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Entry(long word, int source, long place, long line, byte[] key, byte[] values) {
  private static final int PLACE_BITS = 42;
  private static final int HEAD_BYTES = 3 * Long.BYTES + 2 * Integer.BYTES;
  public static final int MOST_SOURCES = 1 << (Long.SIZE - 1 - PLACE_BITS);

  /** Orders the entries of one word. */
  long origin() {
    return (long) source << PLACE_BITS | place;
  }

  public int size() {
    return HEAD_BYTES + key.length + values.length;
  }

  public void writeTo(ByteBuffer out) {
    out.putInt(size())
        .putInt(key.length)
        .putLong(word)
        .putLong(origin())
        .putLong(line)
        .put(key)
        .put(values);
  }

  /** An entry begins with its size. */
  public static Entry readFrom(ByteBuffer in) {
    int size = in.getInt();
    byte[] key = new byte[in.getInt()];
    byte[] values = new byte[size - HEAD_BYTES - key.length];
    long word = in.getLong();
    long origin = in.getLong();
    long line = in.getLong();
    in.get(key).get(values);
    return new Entry(
        word, (int) (origin >>> PLACE_BITS), origin & ((1L << PLACE_BITS) - 1), line, key, values);
  }
}
