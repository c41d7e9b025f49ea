package org.apache.pinot.segment.local.upsert.kit.hash;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.segment.local.utils.HashUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.apache.pinot.spi.utils.ByteArray;

/** Hash function UUID. Anything but one well-formed UUID takes its identity from Pinot's code. */
final class UuidEncoder implements KeyEncoder {
  private final KeyHash hash;
  private final boolean[] isText;
  private final boolean singleText;
  private final boolean singleUuid;

  UuidEncoder(List<DataType> types, KeyHash hash) {
    this.hash = hash;
    isText = new boolean[types.size()];
    for (int i = 0; i < isText.length; i++) {
      isText[i] = types.get(i).getStoredType() == DataType.STRING;
    }
    singleText = isText.length == 1 && isText[0];
    singleUuid = isText.length == 1 && NewerTypes.isUuid(types.get(0));
  }

  @Override
  public void encode(Object[] values, EncodedKey out) {
    if (singleText && UuidText.ANY_CASE.pack(values[0], hash, out)) {
      return;
    }
    Object[] pinotValues = values.clone();
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof byte[]) {
        byte[] bytes = (byte[]) values[i];
        pinotValues[i] =
            isText[i] ? new String(bytes, StandardCharsets.UTF_8) : new ByteArray(bytes);
      }
    }
    byte[] identity = HashUtils.hashUUID(new PrimaryKey(pinotValues));
    if (identity.length == 2 * Long.BYTES) {
      ByteBuffer words = ByteBuffer.wrap(identity);
      hash.pair(words.getLong(), words.getLong(), out);
    } else {
      hash.bytes(identity, out);
    }
  }

  @Override
  public KeyForm form() {
    return singleText || singleUuid ? KeyForm.PAIR : KeyForm.BYTES;
  }

  @Override
  public boolean packsUuids() {
    return singleText;
  }
}
