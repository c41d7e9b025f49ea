package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RetractingCombiner;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec;
import org.jspecify.annotations.Nullable;

/** {@code append}: values in order of arrival, the oldest dropped past the limit. */
public final class AppendRule implements MergeRule, RuleTraits {
  public static final String LIMIT = "limit";

  @Override
  public String name() {
    return "append";
  }

  @Override
  public Set<String> options() {
    return Set.of(LIMIT);
  }

  @Override
  public boolean countsRepeats(RuleOptions options) {
    return true;
  }

  @Override
  public boolean growsArray() {
    return true;
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireMultiValue();
    int limit = options.wholeNumber(LIMIT, 1, Integer.MAX_VALUE).orElse(Integer.MAX_VALUE);
    return new RetractingCombiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        return newest(join((Object[]) stored, (Object[]) incoming), limit);
      }

      @Override
      public Object first(Object incoming) {
        return newest((Object[]) incoming, limit);
      }

      @Override
      public @Nullable Object retract(@Nullable Object stored, Object taken) {
        Multiset<Object> left = TreeMultiset.create(Values::compare);
        Collections.addAll(left, (Object[]) taken);
        return without(stored, left::remove);
      }
    };
  }

  /** The values that the test does not take, asked oldest first; null if none is left. */
  static Object @Nullable [] without(@Nullable Object stored, Predicate<Object> takes) {
    List<Object> kept = new ArrayList<>();
    for (Object value : ArrayUtils.nullToEmpty((Object[]) stored)) {
      if (!takes.test(value)) {
        kept.add(value);
      }
    }
    return kept.isEmpty() ? null : kept.toArray();
  }

  static Object[] join(Object[] older, Object[] newer) {
    Object[] joined = Arrays.copyOf(older, older.length + newer.length, Object[].class);
    System.arraycopy(newer, 0, joined, older.length, newer.length);
    return joined;
  }

  private static Object[] newest(Object[] values, int limit) {
    return values.length <= limit
        ? values
        : Arrays.copyOfRange(values, values.length - limit, values.length);
  }
}
