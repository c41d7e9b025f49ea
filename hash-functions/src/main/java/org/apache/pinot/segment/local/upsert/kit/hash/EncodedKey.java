package org.apache.pinot.segment.local.upsert.kit.hash;

import java.util.Arrays;

/** A reusable holder of one key and its {@link KeyHash hash}, ready for a hash table. */
public final class EncodedKey {

  private static final byte[] NO_BYTES = {};

  private KeyForm form = KeyForm.WORD;
  private long hash;
  private long second;
  private byte[] bytes = NO_BYTES;

  void setBytes(long newHash, byte[] key) {
    set(KeyForm.BYTES, newHash, 0);
    bytes = key;
  }

  /** Restores an inline key from what its getters gave. */
  public void set(KeyForm newForm, long newHash, long newSecond) {
    // Storing a reference costs a barrier of the collector's.
    if (form != newForm) {
      form = newForm;
    }
    hash = newHash;
    second = newSecond;
  }

  public boolean isSameAs(EncodedKey other) {
    return form == other.form
        && hash == other.hash
        && second == other.second
        && (form != KeyForm.BYTES || Arrays.equals(bytes, other.bytes));
  }

  public KeyForm form() {
    return form;
  }

  public long hash() {
    return hash;
  }

  /** The rest of a PAIR. */
  public long second() {
    return second;
  }

  /** The whole key, when its form is BYTES. */
  public byte[] bytes() {
    return bytes;
  }
}
