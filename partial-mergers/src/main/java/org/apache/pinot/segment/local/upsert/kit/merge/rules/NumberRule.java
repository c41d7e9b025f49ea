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
final class NumberRule implements MergeRule {
  private final String name;
  private final BinaryOperator<Number> operation;

  NumberRule(String name, BinaryOperator<Number> operation) {
    this.name = name;
    this.operation = operation;
  }

  @Override
  public String name() {
    return name;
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
