package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ClearList;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ColumnMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Draft;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ForcedMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Merging;
import org.apache.pinot.segment.local.upsert.kit.merge.row.RuleMerging;
import org.apache.pinot.segment.local.upsert.kit.merge.row.SequenceGroup;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.Replacement;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.merge.state.ColumnTimes;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.apache.pinot.spi.config.table.UpsertConfig.Strategy;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.jspecify.annotations.Nullable;

/** Gives each merged column its rule. */
final class RuleBinder {
  private static final String DEFAULT_STRATEGY = "defaultPartialUpsertStrategy";

  final TimeRuleBinder timeRules;

  /** Of every merged column. */
  final List<ColumnMerger> bound = new ArrayList<>();

  private final Binding binding;
  private final Table table;
  private final RowSettings row;
  private final Claims claims;
  private final Problems problems;
  private final SequenceGroups groups;
  private final CombinerBinder combiners;

  RuleBinder(Binding binding, RowSettings row) {
    this.binding = binding;
    this.row = row;
    table = binding.table;
    claims = binding.claims;
    problems = binding.problems;
    groups = new SequenceGroups(binding);
    combiners = new CombinerBinder(binding);
    timeRules = new TimeRuleBinder(binding, row, combiners);
  }

  Merging bind(List<Settings.ForColumn<RuleChoice>> rules) {
    Map<Column, ColumnMerger> configured = new HashMap<>();
    for (Settings.ForColumn<RuleChoice> setting : rules) {
      if (!setting.isForAll()) {
        claims
            .claim(setting.key, setting.column)
            .flatMap(
                column -> setting.value.flatMap(spec -> bindSetting(setting.key, column, spec)))
            .ifPresent(merger -> configured.put(merger.column, merger));
      }
    }
    for (Settings.ForColumn<RuleChoice> setting : rules) {
      if (setting.isForAll()) {
        setting.value.ifPresent(spec -> bindForAll(setting.key, spec, configured));
      }
    }
    List<ColumnMerger> ungrouped = new ArrayList<>();
    Map<List<Column>, List<ColumnMerger>> members = new LinkedHashMap<>();
    for (Column column : binding.columns.where(row::isMerged)) {
      ColumnMerger merger = configured.get(column);
      if (merger == null) {
        merger = groups.isVersion(column) ? bindVersion(column) : bindStrategy(column);
      }
      bound.add(merger);
      List<Column> versions = groups.versionsOf(column);
      if (versions.isEmpty()) {
        ungrouped.add(merger);
      } else {
        members.computeIfAbsent(versions, unused -> new ArrayList<>()).add(merger);
      }
    }
    List<SequenceGroup> grouped = new ArrayList<>();
    members.forEach((versions, mergers) -> grouped.add(groups.merging(versions, mergers)));
    return new RuleMerging(
        ungrouped,
        grouped,
        bindClearList(ungrouped),
        binding.settings.has(Setting.UNAVAILABLE_VALUE));
  }

  private void bindForAll(String key, RuleChoice spec, Map<Column, ColumnMerger> configured) {
    if (spec.expression != null) {
      problems.add(key, "one expression cannot serve every column", "Give it to a column by name");
      return;
    }
    for (Column column : binding.columns.all) {
      if (table.roleOf(column.name).isPresent()
          || claims.ownerOf(column).isPresent()
          || table.strategies.containsKey(column.name)) {
        continue;
      }
      claims.claim(key, column);
      // These would leave a group's version nothing to decide.
      boolean yieldsToVersion = spec.timeRule != null || spec.replacement == Replacement.IGNORE;
      RuleChoice chosen =
          groups.isMember(column) && yieldsToVersion ? RuleChoice.parse(key, "overwrite") : spec;
      try {
        configured.put(column, bindRule(key, column, column.field, chosen, true));
      } catch (InvalidSettingsException e) {
        for (SettingProblem problem : e.problems()) {
          problems.add(
              key,
              problem.cause(),
              problem.remedy() + ", or give '" + column.name + "' a rule of its own");
        }
      }
    }
  }

  private ColumnMerger bindVersion(Column column) {
    binding.description.rule(column, "version of a sequence group");
    return ColumnMerger.version(column);
  }

  private Optional<ColumnMerger> bindSetting(String key, Column column, RuleChoice spec) {
    if (spec.expression != null) {
      return binding
          .formula(key, spec.expression)
          .flatMap(formula -> problems.attempt(key, () -> bindExpression(key, column, formula)));
    }
    return problems.attempt(key, () -> bindRule(key, column, column.field, spec, true));
  }

  private ColumnMerger bindExpression(String key, Column column, Formula formula) {
    Term<Draft> term = formula.requireFits(formula.overEvent(), column);
    describe(column, "expr: " + formula.describe(), true);
    if (binding.settings.mergesLateEvents && formula.readsPrevious()) {
      problems.warn(
          key,
          "a late event changes an expr column only while it is NULL",
          "Use an aggregating rule if late events must count");
    }
    boolean readsRow = formula.readsPrevious() || binding.settings.has(Setting.UNAVAILABLE_VALUE);
    if (readsRow) {
      binding.defaults.noteThatRepeatsDoHarm();
    }
    ColumnMerger merger =
        ColumnMerger.computing(
            column, term, formula.readsPrevious(), readsRow, groups.isMember(column));
    return readsRow ? merger : withItsTime(key, merger, "expr");
  }

  /** Pinot judges a strategy by the stored type, and starts a table even when it does not fit. */
  private ColumnMerger bindStrategy(Column column) {
    boolean named = table.strategies.containsKey(column.name);
    String key = named ? "partialUpsertStrategies." + column.name : DEFAULT_STRATEGY;
    if (!named && groups.isMember(column) && table.defaultStrategy == Strategy.IGNORE) {
      // A default that keeps first values would leave the group's version nothing to decide.
      return bindRule(key, column, column.field, RuleChoice.parse(key, "overwrite"), false);
    }
    if (binding.defaults.followsLatest(column) && !groups.isMember(column)) {
      return bindRule(key, column, column.field, RuleChoice.parse(key, "latest"), true);
    }
    FieldSpec stored =
        column.type == column.type.getStoredType()
            ? column.field
            : new DimensionFieldSpec(column.name, column.type.getStoredType(), !column.array);
    try {
      return bindRule(
          key, column, stored, RuleChoice.parse(key, table.strategyOf(column.name)), false);
    } catch (InvalidSettingsException e) {
      String cause = e.problems().get(0).cause();
      if (!named) {
        problems.warn(key, cause, "The column is overwritten; give it a rule of its own");
        return bindRule(key, column, stored, RuleChoice.parse(key, "overwrite"), false);
      }
      problems.warn(key, cause, "Choose another strategy; until then its updates are refused");
      describe(column, table.strategyOf(column.name), false);
      return CombinerBinder.refusing(column, cause);
    }
  }

  private ColumnMerger bindRule(
      String key, Column column, FieldSpec field, RuleChoice spec, boolean isSetting) {
    if (spec.replacement != null) {
      if (isSetting && spec.replacement == Replacement.IGNORE) {
        claims.requireNullable(key, column);
      }
      describe(column, spec.replacement.ruleName(), isSetting);
      ColumnMerger merger =
          ColumnMerger.replacing(
              column,
              spec.replacement,
              groups.isMember(column),
              column.equals(row.ids.idColumn),
              spec.ignoresRetractions);
      return spec.replacement == Replacement.FORCE_OVERWRITE
          ? withItsTime(key, merger, spec.replacement.ruleName())
          : merger;
    }
    if (spec.timeRule != null) {
      if (groups.isMember(column)) {
        throw Problems.of(
            key,
            "'" + column.name + "' follows a sequence group, and cannot also follow a time",
            "Take it out of the group, or choose another rule");
      }
      return timeRules.bind(key, column, spec, words -> describe(column, words, true));
    }
    RuleOptions options =
        new RuleOptions(key, Objects.requireNonNull(spec.rule).name(), field, spec.options);
    ColumnMerger merger = combiners.bind(key, column, field, spec, options);
    if (isSetting && !spec.traits().isNeutral(column.standIn)) {
      claims.requireNullable(key, column);
    }
    describe(column, options.describe(), isSetting);
    return merger;
  }

  /** Keeps the time of a value that can be older than its row. */
  private ColumnMerger withItsTime(String key, ColumnMerger rule, String ruleName) {
    if (!binding.defaults.keepsTimesOfPassedColumns() || groups.isMember(rule.column)) {
      return rule;
    }
    ForcedMerger merger = new ForcedMerger(rule, ruleName);
    binding.description.state().orElseThrow().keepTimes(key, merger.change.tag, rule.column, 0);
    return merger;
  }

  private void describe(Column column, String rule, boolean isSetting) {
    List<Column> versions = groups.versionsOf(column);
    binding.description.rule(
        column,
        versions.isEmpty() ? rule : rule + ", following " + SequenceGroups.nameOf(versions));
    if (isSetting) {
      binding.description.setting(Setting.MERGE.key + column.name, rule);
    }
  }

  private @Nullable ClearList bindClearList(List<ColumnMerger> ungrouped) {
    if (row.clearListColumn == null) {
      return null;
    }
    Map<Column, String> guarded = new HashMap<>();
    for (Column column : binding.columns.all) {
      reasonToGuard(column).ifPresent(reason -> guarded.put(column, reason));
    }
    Map<Column, Integer> tags = new HashMap<>();
    if (row.ids.stateColumn != null && table.comparisonColumns.size() == 1) {
      for (ColumnMerger merger : ungrouped) {
        int tag = ColumnTimes.tag(merger.column.name, "clear");
        tags.put(merger.column, tag);
        binding
            .description
            .state()
            .orElseThrow()
            .keepTimes(Setting.CLEAR_LIST.key, tag, merger.column, 0);
      }
    }
    return new ClearList(row.clearListColumn, binding.columns, guarded, tags);
  }

  private Optional<String> reasonToGuard(Column column) {
    if (groups.isVersion(column)) {
      return Optional.of("a version column");
    }
    if (column.equals(row.ids.stateColumn)) {
      return Optional.of("the state column");
    }
    if (column.name.equals(table.timeColumn)) {
      return Optional.of("the time column");
    }
    return table
        .roleOf(column.name)
        .map(role -> "the " + role)
        .or(() -> column.nullable ? Optional.empty() : Optional.of("not nullable"));
  }
}
