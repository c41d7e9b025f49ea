package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.HashMap;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RetractingCombiner;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** {@code map_merge}: the keys of both maps, with the newer value for a key in both. */
final class MapMergeRule implements MergeRule, RuleTraits {
  @Override
  public String name() {
    return "map_merge";
  }

  @Override
  public boolean storesWholeValue() {
    return true;
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(DataType.MAP);
    return new RetractingCombiner() {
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

      @Override
      public @Nullable Object retract(@Nullable Object stored, Object taken) {
        if (stored == null) {
          return null;
        }
        Map<Object, Object> kept = new HashMap<>((Map<?, ?>) stored);
        kept.keySet().removeAll(((Map<?, ?>) taken).keySet());
        return kept;
      }

      @Override
      public @Nullable Object retractOlder(@Nullable Object stored, Object taken) {
        // A key that holds another value has been set again since.
        Map<?, ?> held = stored == null ? Map.of() : (Map<?, ?>) stored;
        Map<Object, Object> unchanged = new HashMap<>((Map<?, ?>) taken);
        unchanged
            .entrySet()
            .removeIf(
                entry -> Choices.compareAsJson(held.get(entry.getKey()), entry.getValue()) != 0);
        return retract(stored, unchanged);
      }
    };
  }
}
