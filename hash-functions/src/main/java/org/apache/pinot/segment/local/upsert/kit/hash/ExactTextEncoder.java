package org.apache.pinot.segment.local.upsert.kit.hash;

/** Hash function NONE on one text column: canonical UUIDs are packed, other text kept as it is. */
final class ExactTextEncoder implements KeyEncoder {
  private final KeyBytes keyBytes = new KeyBytes(true);

  @Override
  public void encode(Object[] values, EncodedKey out) {
    if (!UuidText.LOWER_CASE.pack(values[0], out)) {
      out.setBytes(keyBytes.ofVariable(values[0]));
    }
  }

  @Override
  public KeyForm form() {
    return KeyForm.PAIR;
  }

  @Override
  public boolean packsUuids() {
    return true;
  }
}
