package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.merge.row.TimedMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.AppendRule;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.TimeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;
import org.jspecify.annotations.Nullable;

/** Binds {@code latest} and {@code earliest} to their columns. */
final class TimeRuleBinder {
  final List<TimedMerger> bound = new ArrayList<>();

  private final Binding binding;
  private final RowSettings row;
  private final CombinerBinder combiners;

  TimeRuleBinder(Binding binding, RowSettings row, CombinerBinder combiners) {
    this.binding = binding;
    this.row = row;
    this.combiners = combiners;
  }

  /** Gives the merger, and the rule's words to the consumer. */
  TimedMerger bind(String key, Column column, RuleChoice spec, Consumer<String> words) {
    TimeRule rule = Objects.requireNonNull(spec.timeRule);
    Map<String, String> given = new HashMap<>(spec.options);
    Column by = clockOf(key, rule, given.get(TimeRule.BY));
    if (by == null) {
      given.remove(TimeRule.BY);
    } else {
      given.put(TimeRule.BY, by.name);
    }
    RuleOptions options = new RuleOptions(key, rule.ruleName(), column.field, given);
    OptionalInt limit = options.wholeNumber(AppendRule.LIMIT, 1, binding.settings.maxArrayLength);
    if (limit.isPresent()) {
      options.requireMultiValue();
      combiners.warnOfRepeats(key, rule.ruleName() + " on '" + column.name + "'");
      if (binding.settings.retractIf.isPresent() && !spec.ignoresRetractions) {
        combiners.refuseRetraction(key, column, options);
      }
    }
    binding.claims.requireNullable(key, column);
    words.accept(options.describe());
    TimedMerger merger =
        new TimedMerger(column, rule, by, limit, binding.table.comparisonColumns.size() == 1);
    binding
        .description
        .state()
        .ifPresent(
            state ->
                state.keepTimes(key, merger.tag, column, limit.orElse(merger.needsLog() ? 1 : 0)));
    bound.add(merger);
    return merger;
  }

  /** The column that gives the times; null for the table's only comparison column. */
  private @Nullable Column clockOf(String key, TimeRule rule, @Nullable String name) {
    List<String> comparison = binding.table.comparisonColumns;
    if (name == null) {
      if (comparison.size() > 1) {
        throw Problems.of(
            key,
            "the table has several comparison columns, whose times cannot be compared",
            "Name the one that counts, as in "
                + rule.ruleName()
                + "(by="
                + comparison.get(0)
                + ")");
      }
      return null;
    }
    Column by = binding.columns.require(key, name.strip());
    if (!by.isOrdered()) {
      throw Problems.of(
          key,
          "'" + by.name + "' is " + FieldTypes.typeOf(by.field) + " and cannot be a time",
          "Use a single-value column of numbers, timestamps, text or bytes");
    }
    if (!row.isMerged(by) && !comparison.contains(by.name)) {
      throw Problems.of(
          key,
          "'" + by.name + "' is a key or is written by the kit, so events bring no time in it",
          "Use a column that each event sets");
    }
    return comparison.equals(List.of(by.name)) ? null : by;
  }
}
