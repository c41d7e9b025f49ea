package org.apache.pinot.segment.local.upsert.kit.comparison;

import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonForm;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Encodes and orders a table's comparison values as stock does. Stateless. */
public interface Comparisons {
  /** For the given column types; with none, the value is a segment's creation time. */
  static Comparisons of(List<DataType> types) {
    if (types.isEmpty()) {
      return new NumberComparisons(DataType.LONG);
    }
    DataType first = types.get(0).getStoredType();
    return types.size() == 1 && first.isFixedWidth()
        ? new NumberComparisons(first)
        : new TupleComparisons(types);
  }

  /** Whether values are bytes beside the slot, and not a word in it. */
  boolean isBlob();

  default ComparisonForm form() {
    return isBlob() ? ComparisonForm.BYTES : ComparisonForm.WORD;
  }

  /** Whether the word of an INT or LONG value is that value. */
  default boolean keepsWholeNumbers() {
    return false;
  }

  /** Encodes one value for each comparison column; with several columns, some may be null. */
  void encode(@Nullable Object[] values, ComparisonValue out);

  /** Orders two rows of segments: by the first column that differs, NULL being lowest. */
  int compareRows(ComparisonValue row, ComparisonValue other);

  /** Orders an event against a stored row, by the one column that the event sets. */
  int compareEvent(ComparisonValue event, int column, ComparisonValue stored);

  /** The value of a single numeric column, as TTLs see it. */
  double toDouble(ComparisonValue value);

  /** The value for a log line. */
  Object toDisplay(ComparisonValue value);
}
