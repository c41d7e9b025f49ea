package org.apache.pinot.segment.local.upsert.kit.hash;

/** Hash function NONE on one text column: canonical UUIDs are packed, other text kept as it is. */
final class ExactTextEncoder implements KeyEncoder {
  private final KeyBytes keyBytes = new KeyBytes(true);
  private final KeyHash hash;

  ExactTextEncoder(KeyHash hash) {
    this.hash = hash;
  }

  @Override
  public void encode(Object[] values, EncodedKey out) {
    if (!UuidText.LOWER_CASE.pack(values[0], hash, out)) {
      hash.bytes(keyBytes.ofVariable(values[0]), out);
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
