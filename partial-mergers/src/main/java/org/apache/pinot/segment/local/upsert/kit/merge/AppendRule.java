package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.Arrays;
import java.util.Set;
import org.apache.pinot.spi.data.FieldSpec;

/** {@code append}: values in order of arrival, the oldest dropped past the limit. */
final class AppendRule implements MergeRule {
  static final String LIMIT = "limit";

  @Override
  public String name() {
    return "append";
  }

  @Override
  public Set<String> options() {
    return Set.of(LIMIT);
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireMultiValue();
    int limit = options.wholeNumber(LIMIT, 1, Integer.MAX_VALUE).orElse(Integer.MAX_VALUE);
    return new Combiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        return newest(join((Object[]) stored, (Object[]) incoming), limit);
      }

      @Override
      public Object first(Object incoming) {
        return newest((Object[]) incoming, limit);
      }
    };
  }

  static Object[] join(Object[] older, Object[] newer) {
    Object[] joined = Arrays.copyOf(older, older.length + newer.length, Object[].class);
    System.arraycopy(newer, 0, joined, older.length, newer.length);
    return joined;
  }

  static Object[] newest(Object[] values, int limit) {
    return values.length <= limit
        ? values
        : Arrays.copyOfRange(values, values.length - limit, values.length);
  }
}
