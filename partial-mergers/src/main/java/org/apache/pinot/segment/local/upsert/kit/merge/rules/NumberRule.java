package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.function.BinaryOperator;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RetractingCombiner;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.transform.Arithmetic;
import org.apache.pinot.segment.local.upsert.kit.transform.EvaluationException;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** {@code increment} and {@code product}. */
final class NumberRule implements MergeRule, RuleTraits {
  static final NumberRule INCREMENT =
      new NumberRule("increment", 0, Arithmetic::add, Arithmetic::subtract);
  static final NumberRule PRODUCT =
      new NumberRule("product", 1, Arithmetic::multiply, Arithmetic::divideExactly);

  private final String name;
  private final int neutral;
  private final BinaryOperator<Number> operation;
  private final BinaryOperator<Number> inverse;

  private NumberRule(
      String name, int neutral, BinaryOperator<Number> operation, BinaryOperator<Number> inverse) {
    this.name = name;
    this.neutral = neutral;
    this.operation = operation;
    this.inverse = inverse;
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
  public boolean commutes(RuleOptions options) {
    return true;
  }

  @Override
  public boolean retractsInAnyOrder() {
    return true;
  }

  @Override
  public boolean isNeutral(Object value) {
    return neutral == 0 && value instanceof Number && ((Number) value).doubleValue() == 0;
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(
        DataType.INT, DataType.LONG, DataType.FLOAT, DataType.DOUBLE, DataType.BIG_DECIMAL);
    return new RetractingCombiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        return apply(operation, column, stored, incoming);
      }

      @Override
      public Object retract(@Nullable Object stored, Object taken) {
        try {
          return apply(inverse, column, stored == null ? neutral : stored, taken);
        } catch (EvaluationException e) {
          throw Column.refusal(column.getName(), e, RefusalCause.CANNOT_RETRACT);
        }
      }
    };
  }

  private Number apply(BinaryOperator<Number> step, FieldSpec column, Object stored, Object value) {
    Number result = step.apply((Number) stored, (Number) value);
    if (result instanceof Double && ((Double) result).isNaN()) {
      // Pinot stores NaN as NULL, which would lose the total.
      throw new EventRefusedException(
          column.getName(),
          RefusalCause.OVERFLOW,
          name + " of " + stored + " and " + value + " is not a number",
          null);
    }
    return result;
  }
}
