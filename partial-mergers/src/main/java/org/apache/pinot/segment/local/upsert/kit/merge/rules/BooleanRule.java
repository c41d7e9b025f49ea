package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.BooleanUtils;

/** {@code bool_and} and {@code bool_or}. */
final class BooleanRule implements MergeRule, RuleTraits {
  private final String name;

  /** Once stored, this value stays. */
  private final boolean deciding;

  BooleanRule(String name, boolean deciding) {
    this.name = name;
    this.deciding = deciding;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean needsBoolean() {
    return true;
  }

  @Override
  public boolean commutes(RuleOptions options) {
    return true;
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(DataType.BOOLEAN);
    return (stored, incoming) -> BooleanUtils.toBoolean(stored) == deciding ? stored : incoming;
  }
}
