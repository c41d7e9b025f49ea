package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.List;
import org.apache.pinot.segment.local.upsert.ComparisonColumns;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.jspecify.annotations.Nullable;

/** The key, comparison value and delete flag of the event in hand. Reused for each. */
final class EventKey {
  final EncodedKey key = new EncodedKey();
  final ComparisonValue comparison = new ComparisonValue();

  /** Which of several comparison columns the event sets. */
  int comparisonColumn;

  boolean deleted;

  private final IndexedColumns columns;
  private final KeyEncoder keyEncoder;
  private final @Nullable Object[] values;

  EventKey(IndexedColumns columns) {
    this.columns = columns;
    keyEncoder = columns.newKeyEncoder();
    values = new Object[Math.max(1, columns.comparison().size())];
  }

  void read(RecordInfo info) {
    keyEncoder.encode(info.getPrimaryKey().getValues(), key);
    deleted = info.isDeleteRecord();
    Object value = info.getComparisonValue();
    if (value instanceof ComparisonColumns) {
      ComparisonColumns several = (ComparisonColumns) value;
      comparisonColumn = several.getComparableIndex();
      columns.comparisons().encode(several.getValues(), comparison);
    } else {
      values[0] = value;
      columns.comparisons().encode(values, comparison);
    }
  }

  /** Refuses an event that the index could not hold. */
  void requireStorable() {
    if (key.form() == KeyForm.BYTES) {
      requireStorable(columns.key(), key.bytes());
    }
    requireStorable(columns.comparison(), comparison.bytes);
  }

  private static void requireStorable(List<String> names, byte[] bytes) {
    if (bytes.length > KeyIndex.MAX_BYTES) {
      throw new EventRefusedException(
          String.join(", ", names),
          RefusalCause.TOO_LONG,
          "the value has " + bytes.length + " bytes, and the key index takes " + KeyIndex.MAX_BYTES,
          null);
    }
  }

  /** Takes over what a merge made of the row: Pinot built its RecordInfo before the merge. */
  void readMerged(GenericRow row) {
    for (int i = 0; i < values.length; i++) {
      String column = columns.comparison().get(i);
      values[i] =
          IndexedColumns.ordersByNull(values.length) && row.isNullValue(column)
              ? null
              : row.getValue(column);
    }
    columns.comparisons().encode(values, comparison);
    String deleteColumn = columns.delete();
    deleted = deleteColumn != null && BooleanUtils.toBoolean(row.getValue(deleteColumn));
  }
}
