package org.apache.pinot.segment.local.upsert.kit.merge.example;

import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

public final class LongestRule implements MergeRule {
  @Override
  public String name() {
    return "longest";
  }

  @Override
  public Set<String> options() {
    return Set.of("margin");
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(DataType.STRING);
    int margin = options.wholeNumber("margin", 0, 1000).orElse(0);
    return (stored, incoming) ->
        ((String) incoming).length() > ((String) stored).length() + margin ? incoming : stored;
  }
}
