package org.apache.pinot.segment.local.upsert.kit.config;

import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyHash;
import org.apache.pinot.segment.local.upsert.kit.index.CompactKeyIndex;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonForm;
import org.apache.pinot.segment.local.upsert.kit.index.ExactKeyIndex;
import org.apache.pinot.segment.local.upsert.kit.index.IndexKind;
import org.apache.pinot.segment.local.upsert.kit.index.IndexOwner;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.index.SlotFormat;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.local.upsert.kit.memory.Region;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;

/** How a table's keys lie in the index, and what they cost. */
public final class IndexLayout implements IndexKind {
  private static final int BYTES_PER_COMPARISON_COLUMN = 12;

  private final KeyHash hash;
  private final KeyForm form;
  private final boolean packsUuids;
  private final ComparisonForm comparison;
  private final int comparisonColumns;
  private final boolean hasCounter;
  private final boolean compact;
  private final int fingerprintBits;

  IndexLayout(
      IndexedColumns columns,
      ComparisonForm comparison,
      boolean hasCounter,
      boolean compact,
      int fingerprintBits) {
    this.compact = compact;
    this.fingerprintBits = fingerprintBits;
    KeyEncoder encoder = columns.newKeyEncoder();
    hash = columns.keyHash();
    form = encoder.form();
    packsUuids = encoder.packsUuids();
    this.comparison = comparison;
    comparisonColumns = columns.comparison().size();
    this.hasCounter = hasCounter;
  }

  @Override
  public KeyIndex newIndex(PagePool pool, IndexOwner owner) {
    return compact
        ? new CompactKeyIndex(pool, hash, comparison, hasCounter, fingerprintBits, owner)
        : new ExactKeyIndex(pool, comparison, hasCounter, owner);
  }

  @Override
  public boolean isExact() {
    return !compact;
  }

  /** Whether the cost of a whole key depends on its length. */
  public boolean keysVaryInLength() {
    return packsUuids || form == KeyForm.BYTES;
  }

  /**
   * The native memory of one partition's exact index. A comparison value is taken to have 8 bytes.
   *
   * @param keyBytes the average length of a serialized key, or -1 for canonical UUID text
   */
  public long estimateBytes(long keys, int keyBytes) {
    SlotFormat format = format(packsUuids && keyBytes >= 0 ? KeyForm.BYTES : form);
    double bytesPerKey =
        format.bytesPerKey(Math.max(0, keyBytes), comparisonColumns * BYTES_PER_COMPARISON_COLUMN);
    return keys == 0 ? 0 : Math.max(Region.PAGE_BYTES, (long) (keys * bytesPerKey));
  }

  /** The same for a compact index, of whose keys this many are in the consuming segment. */
  public long estimateCompactBytes(long keys, long consumingKeys, int keyBytes) {
    return (long) (keys * CompactKeyIndex.bytesPerKey(hasCounter))
        + estimateBytes(Math.min(keys, consumingKeys), keyBytes);
  }

  /** Equal for two layouts whose slots mean the same. */
  List<?> identity() {
    return List.of(compact, fingerprintBits, form, comparison, hasCounter);
  }

  public String describe() {
    return compact
        ? "compact, " + CompactKeyIndex.slotBytes(hasCounter) + "-byte slots"
        : describeExact();
  }

  private String describeExact() {
    String keys =
        packsUuids
            ? slotsOf(form) + " for UUID text, " + slotsOf(KeyForm.BYTES) + " for other text"
            : slotsOf(form);
    return keys + (comparison == ComparisonForm.BYTES ? ", comparison values beside them" : "");
  }

  private String slotsOf(KeyForm keyForm) {
    return format(keyForm).slotBytes()
        + (keyForm == KeyForm.BYTES ? "-byte slots plus the key" : "-byte slots");
  }

  private SlotFormat format(KeyForm keyForm) {
    return new SlotFormat(keyForm, comparison, hasCounter);
  }
}
