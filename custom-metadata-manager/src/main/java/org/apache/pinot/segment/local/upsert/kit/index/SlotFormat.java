package org.apache.pinot.segment.local.upsert.kit.index;

import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;

/** The words of a slot; {@link ExactKeyIndex} has the layout. */
public final class SlotFormat {
  static final int HASH = 0;
  static final int LOCATION = 1;
  static final int COMPARISON = 2;
  static final int SECOND_KEY_WORD = 3;
  static final long KEY_OFFSET_MASK = (1L << 28) - 1;

  final KeyForm form;
  final boolean comparisonIsBlob;
  final int words;

  /** The bits of the first word that are hash; the rest says where a key's bytes are. */
  final long hashMask;

  public SlotFormat(KeyForm form, boolean comparisonIsBlob, boolean hasCounter) {
    this.form = form;
    this.comparisonIsBlob = comparisonIsBlob;
    words = 3 + (form == KeyForm.PAIR ? 1 : 0) + (hasCounter ? 1 : 0);
    hashMask = form == KeyForm.BYTES ? ~KEY_OFFSET_MASK : -1L;
  }

  public int slotBytes() {
    return words * Long.BYTES;
  }

  /** What a key costs on average in a large index. */
  public double bytesPerKey(int keyBytes, int comparisonBytes) {
    return slotBytes() / Density.EXACT.average()
        + (keyIsBlob() ? Blobs.sizeOf(keyBytes) : 0)
        + (comparisonIsBlob ? Blobs.sizeOf(comparisonBytes) : 0);
  }

  boolean keyIsBlob() {
    return form == KeyForm.BYTES;
  }

  int blobBytesOf(EncodedKey key) {
    return keyIsBlob() ? Blobs.sizeOf(key.bytes().length) : 0;
  }

  int blobBytesOf(ComparisonValue value) {
    return comparisonIsBlob ? Blobs.sizeOf(value.bytes.length) : 0;
  }
}
