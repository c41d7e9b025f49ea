package org.apache.pinot.segment.local.upsert.kit.hash;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import it.unimi.dsi.fastutil.HashCommon;

/**
 * Hashes keys under one seed. The hash of a WORD is a bijection of the key, and that of a PAIR is
 * one given {@link EncodedKey#second()}, so a table stores the hash in place of the key and loses
 * nothing.
 */
public final class KeyHash {
  private final long seed;
  private final Hasher64 ofBytes;

  public KeyHash(long seed) {
    this.seed = seed;
    ofBytes = Hashing.komihash5_0(seed);
  }

  public long seed() {
    return seed;
  }

  public void word(long word, EncodedKey out) {
    out.set(KeyForm.WORD, HashCommon.murmurHash3(word ^ seed), 0);
  }

  public void pair(long high, long low, EncodedKey out) {
    out.set(KeyForm.PAIR, HashCommon.murmurHash3(high ^ HashCommon.murmurHash3(low ^ seed)), low);
  }

  /** The holder keeps the array, which must not change meanwhile. */
  public void bytes(byte[] key, EncodedKey out) {
    out.setBytes(of(key), key);
  }

  public long of(byte[] key) {
    return ofBytes.hashBytesToLong(key);
  }
}
