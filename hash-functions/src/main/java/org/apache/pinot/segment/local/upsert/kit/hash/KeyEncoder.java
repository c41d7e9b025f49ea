package org.apache.pinot.segment.local.upsert.kit.hash;

import java.util.List;
import java.util.UUID;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Encodes primary keys so that two are equal exactly when stock Pinot takes them, once stored, for
 * the same key. An encoder has scratch state: one thread uses it at a time.
 */
public interface KeyEncoder {
  /**
   * Encodes one key.
   *
   * @param values one for each key column, in Pinot's stored form; text may also be given as its
   *     UTF-8 bytes, and a BYTES value as a plain array
   */
  void encode(Object[] values, EncodedKey out);

  /** As {@link #encode}, for a key of one INT or LONG column. */
  default void encode(long value, boolean isInt, EncodedKey out) {
    encode(new Object[] {isInt ? (Object) (int) value : (Object) value}, out);
  }

  /** The form that the table's keys have, or that its UUIDs have where {@link #packsUuids()}. */
  KeyForm form();

  /** Whether UUID text is a PAIR, and other keys are BYTES. */
  default boolean packsUuids() {
    return false;
  }

  /** An encoder for key columns of the given types. */
  static KeyEncoder of(HashFunction function, List<DataType> types, KeyHash hash) {
    switch (function) {
      case NONE:
        return types.size() == 1 && types.get(0).getStoredType() == DataType.STRING
            ? new ExactTextEncoder(hash)
            : new ExactEncoder(types, hash);
      case UUID:
        return new UuidEncoder(types, hash);
      default:
        return new DigestEncoder(function, hash);
    }
  }
}
