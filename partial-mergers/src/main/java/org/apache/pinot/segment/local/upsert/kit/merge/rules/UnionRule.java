package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RetractingCombiner;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec;
import org.jspecify.annotations.Nullable;

/**
 * {@code union}: distinct values, sorted as Pinot sorts them. With a limit they are kept in the
 * order in which they were last seen, since nothing else records which are the newest.
 */
final class UnionRule implements MergeRule, RuleTraits {
  @Override
  public String name() {
    return "union";
  }

  @Override
  public Set<String> options() {
    return Set.of(AppendRule.LIMIT);
  }

  @Override
  public boolean growsArray() {
    return true;
  }

  @Override
  public boolean commutes(RuleOptions options) {
    return options.text(AppendRule.LIMIT).isEmpty();
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireMultiValue();
    OptionalInt limit = options.wholeNumber(AppendRule.LIMIT, 1, Integer.MAX_VALUE);
    return new RetractingCombiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        Object[] joined = AppendRule.join((Object[]) stored, (Object[]) incoming);
        return limit.isEmpty() ? sorted(joined) : first(joined);
      }

      @Override
      public Object first(Object incoming) {
        return limit.isEmpty() ? incoming : lastSeen((Object[]) incoming, limit.getAsInt());
      }

      @Override
      public @Nullable Object retract(@Nullable Object stored, Object taken) {
        Set<Object> removed = new TreeSet<>(Values::compare);
        Collections.addAll(removed, (Object[]) taken);
        return AppendRule.without(stored, removed::contains);
      }
    };
  }

  /** The stored part is usually sorted already, which makes the sort nearly linear. */
  private static Object[] sorted(Object[] values) {
    Arrays.sort(values, Values::compare);
    int distinct = 0;
    for (Object value : values) {
      if (distinct == 0 || Values.compare(values[distinct - 1], value) != 0) {
        values[distinct++] = value;
      }
    }
    return distinct == values.length ? values : Arrays.copyOf(values, distinct);
  }

  private static Object[] lastSeen(Object[] values, int limit) {
    Set<Object> seen = new TreeSet<>(Values::compare);
    List<Object> kept = new ArrayList<>();
    for (int i = values.length - 1; i >= 0 && kept.size() < limit; i--) {
      if (seen.add(values[i])) {
        kept.add(values[i]);
      }
    }
    Collections.reverse(kept);
    return kept.toArray();
  }
}
