package org.apache.pinot.segment.local.upsert.kit.merge.example;

import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RetractingCombiner;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A user's rule that can retract. */
public final class BitsRule implements MergeRule {
  @Override
  public String name() {
    return "bits";
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(DataType.LONG);
    return new RetractingCombiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        return (Long) stored | (Long) incoming;
      }

      @Override
      public Object retract(Object stored, Object taken) {
        return stored == null ? null : (Long) stored & ~(Long) taken;
      }
    };
  }
}
