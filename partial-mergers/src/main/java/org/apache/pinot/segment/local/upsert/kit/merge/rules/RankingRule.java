package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Set;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.spi.data.FieldSpec;

/** {@code top} and {@code bottom}: the best values, best first, equal ones kept. */
final class RankingRule implements MergeRule, RuleTraits {
  private final String name;
  private final Comparator<Object> bestFirst;

  RankingRule(String name, Comparator<Object> bestFirst) {
    this.name = name;
    this.bestFirst = bestFirst;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Set<String> options() {
    return Set.of(AppendRule.LIMIT);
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
  public boolean growsArray() {
    return true;
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireMultiValue();
    int limit =
        options
            .wholeNumber(AppendRule.LIMIT, 1, Integer.MAX_VALUE)
            .orElseThrow(
                () ->
                    options.problem(
                        name + " needs the number of values to keep",
                        "Give it, as in " + name + "(limit=3)"));
    return new Combiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        Object[] values = AppendRule.join((Object[]) stored, (Object[]) incoming);
        Arrays.sort(values, bestFirst);
        return values.length <= limit ? values : Arrays.copyOf(values, limit);
      }

      @Override
      public Object first(Object incoming) {
        return merge(ArrayUtils.EMPTY_OBJECT_ARRAY, incoming);
      }
    };
  }
}
