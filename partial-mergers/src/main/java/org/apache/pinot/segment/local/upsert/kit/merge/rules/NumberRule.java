package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.function.BinaryOperator;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** {@code increment} and {@code product}. */
final class NumberRule implements MergeRule, RuleTraits {
  private final String name;
  private final BinaryOperator<Number> operation;
  private final boolean startsFromZero;

  NumberRule(String name, BinaryOperator<Number> operation, boolean startsFromZero) {
    this.startsFromZero = startsFromZero;
    this.name = name;
    this.operation = operation;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean countsRepeats(RuleOptions options) {
    return true;
  }

  @Override
  public boolean isNeutral(Object value) {
    return startsFromZero && value instanceof Number && ((Number) value).doubleValue() == 0;
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(
        DataType.INT, DataType.LONG, DataType.FLOAT, DataType.DOUBLE, DataType.BIG_DECIMAL);
    return (stored, incoming) -> {
      Number result = operation.apply((Number) stored, (Number) incoming);
      if (result instanceof Double && ((Double) result).isNaN()) {
        // Pinot stores NaN as NULL, which would lose the total.
        throw new EventRefusedException(
            column.getName(),
            RefusalCause.OVERFLOW,
            name + " of " + stored + " and " + incoming + " is not a number",
            null);
      }
      return result;
    };
  }
}
