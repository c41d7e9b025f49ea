package org.apache.pinot.segment.local.upsert.kit;

import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.index.SlotFormat;
import org.apache.pinot.segment.local.upsert.kit.memory.Region;
import org.apache.pinot.segment.local.upsert.kit.segment.UpsertColumns;

/** How a table's keys lie in the index, and what they cost. */
public final class IndexLayout {
  private static final int BYTES_PER_COMPARISON_COLUMN = 12;

  private final KeyForm form;
  private final boolean packsUuids;
  private final boolean comparisonIsBlob;
  private final int comparisonColumns;
  private final boolean hasCounter;

  IndexLayout(UpsertColumns columns, boolean hasCounter) {
    KeyEncoder encoder = columns.newKeyEncoder();
    form = encoder.form();
    packsUuids = encoder.packsUuids();
    comparisonIsBlob = columns.comparisons().isBlob();
    comparisonColumns = columns.comparison().size();
    this.hasCounter = hasCounter;
  }

  /** Whether the cost of a key depends on its length. */
  public boolean keysVaryInLength() {
    return packsUuids || form == KeyForm.BYTES;
  }

  /**
   * The native memory of one partition's index. A comparison value is taken to have 8 bytes.
   *
   * @param keyBytes the average length of a serialized key, or -1 for canonical UUID text
   */
  public long estimateBytes(long keys, int keyBytes) {
    SlotFormat format = format(packsUuids && keyBytes >= 0 ? KeyForm.BYTES : form);
    double bytesPerKey =
        format.bytesPerKey(Math.max(0, keyBytes), comparisonColumns * BYTES_PER_COMPARISON_COLUMN);
    return keys == 0 ? 0 : Math.max(Region.PAGE_BYTES, (long) (keys * bytesPerKey));
  }

  public String describe() {
    String keys =
        packsUuids
            ? slotsOf(form) + " for UUID text, " + slotsOf(KeyForm.BYTES) + " for other text"
            : slotsOf(form);
    return keys + (comparisonIsBlob ? ", comparison values beside them" : "");
  }

  private String slotsOf(KeyForm keyForm) {
    return format(keyForm).slotBytes()
        + (keyForm == KeyForm.BYTES ? "-byte slots plus the key" : "-byte slots");
  }

  private SlotFormat format(KeyForm keyForm) {
    return new SlotFormat(keyForm, comparisonIsBlob, hasCounter);
  }
}
