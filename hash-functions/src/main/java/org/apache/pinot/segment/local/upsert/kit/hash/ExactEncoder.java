package org.apache.pinot.segment.local.upsert.kit.hash;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Hash function NONE: a UUID, or numbers of up to 16 bytes in all, go inline; other keys as bytes.
 */
final class ExactEncoder implements KeyEncoder {
  private final KeyHash hash;
  private final KeyBytes keyBytes = new KeyBytes(true);
  private final KeyForm form;
  private final boolean singleInteger;
  private final boolean singleUuid;

  ExactEncoder(List<DataType> types, KeyHash hash) {
    this.hash = hash;
    int width = 0;
    for (DataType type : types) {
      DataType stored = type.getStoredType();
      width += stored.isFixedWidth() ? stored.size() : Short.MAX_VALUE;
    }
    singleUuid = types.size() == 1 && NewerTypes.isUuid(types.get(0));
    form =
        width <= Long.BYTES
            ? KeyForm.WORD
            : width <= 2 * Long.BYTES || singleUuid ? KeyForm.PAIR : KeyForm.BYTES;
    DataType first = types.get(0).getStoredType();
    singleInteger = types.size() == 1 && (first == DataType.INT || first == DataType.LONG);
  }

  @Override
  public void encode(Object[] values, EncodedKey out) {
    if (singleInteger) {
      hash.word(((Number) values[0]).longValue(), out);
    } else if (singleUuid) {
      ByteBuffer words = ByteBuffer.wrap(keyBytes.ofVariable(values[0]));
      hash.pair(words.getLong(), words.getLong(), out);
    } else if (form == KeyForm.BYTES) {
      hash.bytes(keyBytes.of(values), out);
    } else {
      // All of a table's keys have one length, so padding joins no two of them.
      ByteBuffer padded = keyBytes.write(values).putLong(0);
      if (form == KeyForm.WORD) {
        hash.word(padded.getLong(0), out);
      } else {
        hash.pair(padded.getLong(0), padded.getLong(Long.BYTES), out);
      }
    }
  }

  @Override
  public void encode(long value, boolean isInt, EncodedKey out) {
    if (singleInteger) {
      hash.word(value, out);
    } else {
      KeyEncoder.super.encode(value, isInt, out);
    }
  }

  @Override
  public KeyForm form() {
    return form;
  }
}
