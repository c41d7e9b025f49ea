package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.Objects;
import java.util.OptionalLong;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RetractingCombiner;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ColumnMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.CombiningMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.AppendRule;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleTraits;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.spi.data.FieldSpec;

/** Binds a rule that has a combiner to one column, and says what is amiss with that use of it. */
final class CombinerBinder {
  private static final long NO_LIMIT = -1;
  private static final int SUGGESTED_LIMIT = 100;

  private final Settings settings;
  private final Problems problems;
  private final Defaults defaults;
  private final String remedyForRepeats;

  CombinerBinder(Binding binding) {
    settings = binding.settings;
    problems = binding.problems;
    defaults = binding.defaults;
    remedyForRepeats =
        "Set "
            + Setting.EVENT_ID.key
            + " to a column that identifies an event, and "
            + Setting.STATE_COLUMN.key
            + " to a new raw BYTES column"
            + binding.table.stepsForEventIds;
  }

  ColumnMerger bind(
      String key, Column column, FieldSpec field, RuleChoice spec, RuleOptions options) {
    MergeRule rule = Objects.requireNonNull(spec.rule);
    Combiner combiner = start(rule, field, options);
    RuleTraits traits = spec.traits();
    String use = rule.name() + " on '" + column.name + "'";
    if (traits.growsArray()
        && options.wholeNumber(AppendRule.LIMIT, 1, settings.maxArrayLength).isEmpty()) {
      problems.warn(
          key,
          use + " has no limit, so past " + settings.maxArrayLength + " values events are refused",
          limited(column, options) + ", or as many of the newest as you need");
    }
    if (traits.countsRepeats(options)) {
      warnOfRepeats(key, use);
    }
    long maxBytes = traits.storesWholeValue() ? maxBytes(key, column, use, options) : NO_LIMIT;
    RetractingCombiner retracting = null;
    if (settings.retractIf.isPresent() && !spec.ignoresRetractions) {
      if (combiner instanceof RetractingCombiner) {
        retracting = (RetractingCombiner) combiner;
      } else {
        refuseRetraction(key, column, options);
      }
    }
    boolean commutes =
        traits.commutes(options) && (retracting == null || traits.retractsInAnyOrder());
    if (!commutes) {
      defaults.noteThatRepeatsDoHarm();
    }
    return new CombiningMerger(
        column, combiner, retracting, traits.givesStoredForm(), commutes, maxBytes);
  }

  /** A limit makes the rule depend on arrival, which late events would spoil. */
  private String limited(Column column, RuleOptions options) {
    String limit = "limit=" + Math.min(SUGGESTED_LIMIT, settings.maxArrayLength);
    return defaults.mayMergeLateEvents()
        ? "Set "
            + Setting.MERGE.key
            + column.name
            + " to latest("
            + limit
            + "), which needs a state column and keeps equal values"
        : setTo(column, options, limit);
  }

  /** For a strategy that does not fit, with which Pinot starts a table all the same. */
  static ColumnMerger refusing(Column column, String cause) {
    Combiner refusal =
        (previous, incoming) -> {
          throw column.refusal(RefusalCause.RULE_FAILED, cause);
        };
    return new CombiningMerger(column, refusal, null, true, true, NO_LIMIT);
  }

  void warnOfRepeats(String key, String use) {
    defaults.noteThatRepeatsDoHarm();
    if (!settings.has(Setting.EVENT_ID)) {
      problems.warn(
          key, use + " counts an event again when it is delivered again", remedyForRepeats);
    }
  }

  void refuseRetraction(String key, Column column, RuleOptions options) {
    problems.add(
        key,
        options.describe()
            + " on '"
            + column.name
            + "' cannot take a value back, as retractIf asks",
        setTo(column, options, "retract=ignore") + " to let retractions pass it by");
  }

  private long maxBytes(String key, Column column, String use, RuleOptions options) {
    OptionalLong limit = options.bytes(RuleChoice.MAX_BYTES);
    if (limit.isEmpty()) {
      problems.warn(
          key,
          use + " stores its whole value again at each event, however large it has grown",
          setTo(column, options, "maxBytes=64KB") + " to refuse events past a size");
    }
    return limit.orElse(NO_LIMIT);
  }

  /** The rule may have come from a strategy or from merge.*, and neither takes this option. */
  private static String setTo(Column column, RuleOptions options, String option) {
    return "Set " + Setting.MERGE.key + column.name + " to " + withOption(options, option);
  }

  private static String withOption(RuleOptions options, String option) {
    String rule = options.describe();
    return rule.endsWith(")")
        ? StringUtils.chop(rule) + ", " + option + ")"
        : rule + "(" + option + ")";
  }

  private static Combiner start(MergeRule rule, FieldSpec field, RuleOptions options) {
    try {
      return Objects.requireNonNull(rule.bind(field, options), "bind returned null");
    } catch (InvalidSettingsException e) {
      throw e;
    } catch (RuntimeException e) {
      throw options.problem(
          "rule " + rule.name() + " failed to start (" + e + ")", "Check its column and options");
    }
  }
}
