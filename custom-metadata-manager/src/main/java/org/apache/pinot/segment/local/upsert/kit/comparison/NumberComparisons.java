package org.apache.pinot.segment.local.upsert.kit.comparison;

import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** One INT, LONG, FLOAT or DOUBLE column, as a long that sorts as the boxed value does. */
final class NumberComparisons implements Comparisons {
  private final boolean floating;

  NumberComparisons(DataType storedType) {
    floating = storedType == DataType.FLOAT || storedType == DataType.DOUBLE;
  }

  long toWord(Object value) {
    Number number = (Number) value;
    return floating
        ? flipNegative(Double.doubleToLongBits(number.doubleValue()))
        : number.longValue();
  }

  Number fromWord(long word) {
    if (floating) {
      return Double.longBitsToDouble(flipNegative(word));
    }
    return word;
  }

  private static long flipNegative(long bits) {
    return bits ^ (bits >> (Long.SIZE - 1) >>> 1);
  }

  @Override
  public boolean isBlob() {
    return false;
  }

  @Override
  public boolean keepsWholeNumbers() {
    return !floating;
  }

  @Override
  public void encode(@Nullable Object[] values, ComparisonValue out) {
    out.word = toWord(Objects.requireNonNull(values[0], "The comparison column has no value"));
  }

  @Override
  public int compareRows(ComparisonValue row, ComparisonValue other) {
    return Long.compare(row.word, other.word);
  }

  @Override
  public int compareEvent(ComparisonValue event, int column, ComparisonValue stored) {
    return compareRows(event, stored);
  }

  @Override
  public double toDouble(ComparisonValue value) {
    return floating ? Double.longBitsToDouble(flipNegative(value.word)) : (double) value.word;
  }

  @Override
  public Object toDisplay(ComparisonValue value) {
    return fromWord(value.word);
  }
}
