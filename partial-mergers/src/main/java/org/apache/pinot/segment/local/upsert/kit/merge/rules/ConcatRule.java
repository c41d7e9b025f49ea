package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import com.google.common.base.Splitter;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** {@code concat}: text joined by a separator, optionally without repeated parts. */
final class ConcatRule implements MergeRule, RuleTraits {
  private static final String DISTINCT = "distinct";
  private static final String SEPARATOR = "separator";

  @Override
  public String name() {
    return "concat";
  }

  @Override
  public Set<String> options() {
    return Set.of(SEPARATOR, DISTINCT);
  }

  @Override
  public boolean countsRepeats(RuleOptions options) {
    return !options.flag(DISTINCT);
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(DataType.STRING);
    String separator = options.text(SEPARATOR).orElse(",");
    if (!options.flag(DISTINCT)) {
      return (stored, incoming) -> stored + separator + incoming;
    }
    if (separator.isEmpty()) {
      throw options.problem(
          "distinct cannot tell the parts apart without a separator", "Give a separator");
    }
    Splitter splitter = Splitter.on(separator);
    return new Combiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        Set<String> parts = new LinkedHashSet<>(splitter.splitToList((String) stored));
        parts.addAll(splitter.splitToList((String) incoming));
        return String.join(separator, parts);
      }

      @Override
      public Object first(Object incoming) {
        return merge(incoming, incoming);
      }
    };
  }
}
