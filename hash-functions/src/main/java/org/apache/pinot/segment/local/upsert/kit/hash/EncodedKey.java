package org.apache.pinot.segment.local.upsert.kit.hash;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * A reusable holder of one key, ready for a hash table.
 *
 * <p>The hash of a WORD is a bijection of the key, and that of a PAIR is one given {@link
 * #second()}, so a table stores the hash in place of the key and loses nothing. The seed differs in
 * every process, so no set of keys collides everywhere.
 */
public final class EncodedKey {
  private static final long SEED = new SplittableRandom().nextLong();
  private static final Hasher64 BYTES_HASHER = Hashing.komihash5_0(SEED);
  private static final byte[] NO_BYTES = {};

  private KeyForm form = KeyForm.WORD;
  private long hash;
  private long second;
  private byte[] bytes = NO_BYTES;

  public void setWord(long word) {
    set(KeyForm.WORD, HashCommon.murmurHash3(word ^ SEED), 0);
  }

  public void setPair(long high, long low) {
    set(KeyForm.PAIR, HashCommon.murmurHash3(high ^ HashCommon.murmurHash3(low ^ SEED)), low);
  }

  /** Keeps the array, which must not change while this holds it. */
  public void setBytes(byte[] key) {
    set(KeyForm.BYTES, BYTES_HASHER.hashBytesToLong(key), 0);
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
