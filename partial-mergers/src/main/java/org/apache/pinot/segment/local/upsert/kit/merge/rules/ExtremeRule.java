package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.Arrays;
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
  public boolean commutes(RuleOptions options) {
    return true;
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(
        Arrays.stream(DataType.values()).filter(ExtremeRule::isOrdered).toArray(DataType[]::new));
    return (stored, incoming) ->
        keepsStored.test(Values.compare(stored, incoming)) ? stored : incoming;
  }

  private static boolean isOrdered(DataType type) {
    DataType stored = type.getStoredType();
    return stored.isNumeric() || type == DataType.STRING || stored == DataType.BYTES;
  }
}
