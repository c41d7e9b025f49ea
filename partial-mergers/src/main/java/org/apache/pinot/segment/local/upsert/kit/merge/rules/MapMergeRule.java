package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.HashMap;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** {@code map_merge}: the keys of both maps, with the newer value for a key in both. */
final class MapMergeRule implements MergeRule, RuleTraits {
  @Override
  public String name() {
    return "map_merge";
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(DataType.MAP);
    return new Combiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        Map<Object, Object> merged = new HashMap<>((Map<?, ?>) stored);
        merged.putAll((Map<?, ?>) incoming);
        return merged;
      }

      @Override
      public Object first(Object incoming) {
        // A copy is checked as any result is, so a map that no merge could take is never stored.
        return new HashMap<>((Map<?, ?>) incoming);
      }
    };
  }
}
