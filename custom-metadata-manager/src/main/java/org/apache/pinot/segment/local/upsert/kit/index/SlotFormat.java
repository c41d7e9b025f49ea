package org.apache.pinot.segment.local.upsert.kit.index;

import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;

/** Where a slot has its words, in bytes from its start; {@link ExactKeyIndex} has the layout. */
public final class SlotFormat {
  static final int HASH = 0;
  static final int LOCATION = Long.BYTES;
  static final int SECOND_KEY_WORD = 2 * Long.BYTES;
  static final long KEY_OFFSET_MASK = (1L << 28) - 1;

  final KeyForm form;
  final boolean hasComparison;
  final boolean comparisonIsBlob;
  final int comparisonAt;
  final int counterAt;

  /** The bits of the first word that are hash; the rest says where a key's bytes are. */
  final long hashMask;

  private final int slotBytes;

  public SlotFormat(KeyForm form, ComparisonForm comparison, boolean hasCounter) {
    this.form = form;
    hasComparison = comparison != ComparisonForm.NONE;
    comparisonIsBlob = comparison == ComparisonForm.BYTES;
    comparisonAt = SECOND_KEY_WORD + (form == KeyForm.PAIR ? Long.BYTES : 0);
    counterAt = comparisonAt + (hasComparison ? Long.BYTES : 0);
    slotBytes = counterAt + (hasCounter ? Long.BYTES : 0);
    hashMask = form == KeyForm.BYTES ? ~KEY_OFFSET_MASK : -1L;
  }

  public int slotBytes() {
    return slotBytes;
  }

  /** What a key costs on average in a large index. */
  public double bytesPerKey(int keyBytes, int comparisonBytes) {
    return slotBytes / Density.EXACT.average()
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
