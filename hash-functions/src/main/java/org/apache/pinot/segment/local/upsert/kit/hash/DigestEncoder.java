package org.apache.pinot.segment.local.upsert.kit.hash;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;
import org.apache.pinot.segment.local.utils.HashUtils;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.spi.utils.PinotMd5Mode;

/** Hash functions MD5, MURMUR3, XXHASH and XXH128: the key is its digest, collisions included. */
final class DigestEncoder implements KeyEncoder {
  private static final Hasher128 MURMUR3 = Hashing.murmur3_128();
  private static final Hasher128 XXH128 = Hashing.xxh3_128();
  private static final XXHash64 XXHASH = XXHashFactory.fastestJavaInstance().hash64();

  private final KeyBytes keyBytes = new KeyBytes(false);
  private final HashFunction function;
  private final KeyHash hash;

  DigestEncoder(HashFunction function, KeyHash hash) {
    this.hash = hash;
    this.function = function;
  }

  @Override
  public void encode(Object[] values, EncodedKey out) {
    byte[] bytes = keyBytes.of(values);
    switch (function) {
      case XXHASH:
        hash.word(XXHASH.hash(bytes, 0, bytes.length, 0), out);
        break;
      case MURMUR3:
      case XXH128:
        HashValue128 digest =
            (function == HashFunction.MURMUR3 ? MURMUR3 : XXH128).hashBytesTo128Bits(bytes);
        hash.pair(digest.getMostSignificantBits(), digest.getLeastSignificantBits(), out);
        break;
      case MD5:
        if (PinotMd5Mode.isPinotMd5Disabled()) {
          throw new IllegalStateException(
              "MD5 is switched off by " + CommonConstants.CONFIG_OF_PINOT_MD5_DISABLED);
        }
        ByteBuffer words = ByteBuffer.wrap(HashUtils.hashMD5(bytes));
        hash.pair(words.getLong(), words.getLong(), out);
        break;
      default:
        throw new IllegalStateException("The kit does not know the hash function " + function);
    }
  }

  @Override
  public KeyForm form() {
    return function == HashFunction.XXHASH ? KeyForm.WORD : KeyForm.PAIR;
  }
}
