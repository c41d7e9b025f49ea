package org.apache.pinot.segment.local.upsert.kit.merge.row;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;

/** A hash of an event's primary key, which keeps apart the pages of keys with equal histories. */
public final class KeyDigest {
  private final Column[] columns;

  public KeyDigest(Column[] columns) {
    this.columns = columns;
  }

  long of(Draft draft) {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    for (Column column : columns) {
      Object value = draft.incoming(column);
      byte[] bytes =
          value instanceof byte[]
              ? (byte[]) value
              : String.valueOf(value).getBytes(StandardCharsets.UTF_8);
      hasher.putInt(bytes.length).putBytes(bytes);
    }
    return hasher.hash().asLong();
  }
}
