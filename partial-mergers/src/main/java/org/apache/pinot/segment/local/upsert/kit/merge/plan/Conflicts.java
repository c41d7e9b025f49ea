package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Need;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;

/** Reports every setting that needs what its table lacks. */
final class Conflicts {
  private static final String STATE = Setting.STATE_COLUMN.key;
  private final Settings settings;
  private final List<Settings.ForColumn<RuleChoice>> rules;
  private final Problems problems;

  Conflicts(Settings settings, List<Settings.ForColumn<RuleChoice>> rules, Problems problems) {
    this.settings = settings;
    this.rules = rules;
    this.problems = problems;
  }

  void check(Table table) {
    if (table.forgetsRows) {
      lacks(
          Need.STORED_ROW,
          "it needs the stored row, which metadataTTL forgets",
          "Remove metadataTTL or this setting");
    }
    if (!settings.has(Setting.STATE_COLUMN)) {
      lacks(
          Need.STATE,
          "it needs a place for times, and " + STATE + " is missing",
          "Set " + STATE + " to a BYTES column that is in noDictionaryColumns");
    }
    if (table.comparisonColumns.size() > 1) {
      lacks(
          Need.ONE_CLOCK,
          "a delete's time says nothing about events that set another comparison column",
          "Use one comparison column, with sequence groups for the producers");
    }
  }

  void lacks(Need need, String cause, String remedy) {
    settings.keysThatNeed(need).forEach(key -> problems.add(key, cause, remedy));
    rules.stream()
        .filter(rule -> rule.value.filter(choice -> choice.needs(need)).isPresent())
        .forEach(rule -> problems.add(rule.key, cause, remedy));
  }
}
