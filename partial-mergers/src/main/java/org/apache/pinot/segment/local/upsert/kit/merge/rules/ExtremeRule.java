package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.function.IntPredicate;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** {@code max} and {@code min}. */
final class ExtremeRule implements MergeRule, RuleTraits {
  private final String name;
  private final IntPredicate keepsStored;

  ExtremeRule(String name, IntPredicate keepsStored) {
    this.name = name;
    this.keepsStored = keepsStored;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(
        DataType.INT,
        DataType.LONG,
        DataType.FLOAT,
        DataType.DOUBLE,
        DataType.BIG_DECIMAL,
        DataType.BOOLEAN,
        DataType.TIMESTAMP,
        DataType.STRING,
        DataType.BYTES);
    return (stored, incoming) ->
        keepsStored.test(Values.compare(stored, incoming)) ? stored : incoming;
  }
}
