package org.apache.pinot.segment.local.upsert.kit.merge.example;

import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.spi.data.FieldSpec;

/** A user's rule under whatever name a test gives it. */
public final class RenamedRule implements MergeRule {
  public static final ThreadLocal<String> NAME = ThreadLocal.withInitial(() -> "renamed");

  @Override
  public String name() {
    return NAME.get();
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    return (stored, incoming) -> stored;
  }
}
