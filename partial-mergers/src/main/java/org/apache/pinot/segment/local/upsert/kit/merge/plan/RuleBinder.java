package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ClearList;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ColumnMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Draft;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Merging;
import org.apache.pinot.segment.local.upsert.kit.merge.row.RuleMerging;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.AppendRule;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.Replacement;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleTraits;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.apache.pinot.spi.config.table.UpsertConfig.Strategy;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Binds each merged column to its rule, and each sequence group to its version. */
final class RuleBinder {
  private static final String DEFAULT_STRATEGY = "defaultPartialUpsertStrategy";

  private final Table table;
  private final Settings settings;
  private final RowSettings row;
  private final Claims claims;
  private final Problems problems;
  private final Description description;

  /** For each column in a group, the group's version column. */
  private final Map<Column, Column> versionOf = new HashMap<>();

  private final Set<Column> versions = new LinkedHashSet<>();

  RuleBinder(
      Table table,
      Settings settings,
      RowSettings row,
      Claims claims,
      Problems problems,
      Description description) {
    this.table = table;
    this.settings = settings;
    this.row = row;
    this.claims = claims;
    this.problems = problems;
    this.description = description;
  }

  Merging bind(List<Settings.ForColumn<RuleChoice>> rules) {
    bindGroups();
    Map<Column, ColumnMerger> configured = new HashMap<>();
    for (Settings.ForColumn<RuleChoice> setting : rules) {
      claims
          .claim(setting.key, setting.column)
          .flatMap(column -> setting.value.flatMap(spec -> bindSetting(setting.key, column, spec)))
          .ifPresent(merger -> configured.put(merger.column, merger));
    }
    List<ColumnMerger> ungrouped = new ArrayList<>();
    Map<Column, List<ColumnMerger>> members = new LinkedHashMap<>();
    for (Column column : row.columns.where(row::isMerged)) {
      ColumnMerger merger = configured.get(column);
      if (merger == null) {
        merger = versions.contains(column) ? bindVersion(column) : bindStrategy(column);
      }
      Column version = versions.contains(column) ? column : versionOf.get(column);
      if (version == null) {
        ungrouped.add(merger);
      } else {
        members.computeIfAbsent(version, unused -> new ArrayList<>()).add(merger);
      }
    }
    List<RuleMerging.Group> groups = new ArrayList<>();
    members.forEach((version, mergers) -> groups.add(new RuleMerging.Group(version, mergers)));
    return new RuleMerging(
        ungrouped, groups, bindClearList(), settings.has(Setting.UNAVAILABLE_VALUE));
  }

  private void bindGroups() {
    Map<Settings.ForColumn<List<String>>, Column> found = new LinkedHashMap<>();
    for (Settings.ForColumn<List<String>> group : settings.groups) {
      claims
          .find(group.key, group.column)
          .filter(version -> acceptVersion(group.key, version))
          .ifPresent(version -> found.put(group, version));
    }
    for (Settings.ForColumn<List<String>> group : settings.groups) {
      Column version = found.get(group);
      Set<Column> members = new HashSet<>();
      for (String name : group.value.orElse(List.of())) {
        claims
            .find(group.key, name)
            .filter(member -> version != null && acceptMember(group.key, version, member))
            .ifPresent(members::add);
      }
      if (version != null) {
        description.setting(Setting.SEQUENCE.key + version.name, Columns.names(members));
      }
    }
  }

  private boolean acceptVersion(String key, Column version) {
    // A comparison column can serve too: it is read here, and carried as ever.
    if (!table.comparisonColumns.contains(version.name)) {
      if (!claims.claim(key, version)) {
        return false;
      }
      claims.requireNullable(key, version);
    }
    if (version.array
        || List.of(DataType.JSON, DataType.MAP, DataType.BOOLEAN).contains(version.type)) {
      problems.add(
          key,
          "'" + version.name + "' is " + Column.typeOf(version.field) + " and cannot be a version",
          "Use a single-value column of numbers, timestamps, text or bytes");
    }
    versions.add(version);
    return true;
  }

  private boolean acceptMember(String key, Column version, Column member) {
    if (member.equals(version) || !claims.isOrdinary(key, member)) {
      return false;
    }
    // Rules have claimed nothing yet, so any owner is one that rules a group out.
    Optional<String> owner = claims.ownerOf(member);
    Column other = versionOf.getOrDefault(member, version);
    if (owner.isPresent() || !other.equals(version)) {
      claims.reportConflict(key, member, owner.orElse(Setting.SEQUENCE.key + other.name));
      return false;
    }
    versionOf.put(member, version);
    return true;
  }

  private ColumnMerger bindVersion(Column column) {
    description.rule(column, "version of a sequence group");
    return ColumnMerger.replacing(column, Replacement.OVERWRITE, true);
  }

  private Optional<ColumnMerger> bindSetting(String key, Column column, RuleChoice spec) {
    if (spec.expression != null) {
      return row.formula(key, spec.expression)
          .flatMap(formula -> problems.attempt(key, () -> bindExpression(key, column, formula)));
    }
    return problems.attempt(key, () -> bindRule(key, column, column.field, spec, true));
  }

  private ColumnMerger bindExpression(String key, Column column, Formula formula) {
    Term<Draft> term = formula.requireFits(formula.overEvent(), column);
    describe(column, "expr: " + formula.describe(), true);
    if (settings.mergesLateEvents && formula.readsPrevious()) {
      problems.warn(
          key,
          "a late event changes an expr column only while it is NULL",
          "Use an aggregating rule if late events must count");
    }
    return ColumnMerger.computing(
        column, term, formula.readsPrevious(), versionOf.containsKey(column));
  }

  /** Pinot judges a strategy by the stored type, and starts a table even when it does not fit. */
  private ColumnMerger bindStrategy(Column column) {
    boolean named = table.strategies.containsKey(column.name);
    String key = named ? "partialUpsertStrategies." + column.name : DEFAULT_STRATEGY;
    if (!named && versionOf.containsKey(column) && table.defaultStrategy == Strategy.IGNORE) {
      // A default that keeps first values would leave the group's version nothing to decide.
      return bindRule(key, column, column.field, RuleChoice.parse(key, "overwrite"), false);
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
      return ColumnMerger.combining(
          column,
          (previous, incoming) -> {
            throw column.refusal(RefusalCause.RULE_FAILED, cause);
          },
          true);
    }
  }

  private ColumnMerger bindRule(
      String key, Column column, FieldSpec field, RuleChoice spec, boolean isSetting) {
    if (spec.replacement != null) {
      if (isSetting && spec.replacement == Replacement.IGNORE) {
        claims.requireNullable(key, column);
      }
      describe(column, spec.replacement.ruleName(), isSetting);
      return ColumnMerger.replacing(column, spec.replacement, versionOf.containsKey(column));
    }
    MergeRule rule = Objects.requireNonNull(spec.rule);
    RuleOptions options = new RuleOptions(key, rule.name(), field, spec.options);
    Combiner combiner;
    try {
      combiner = Objects.requireNonNull(rule.bind(field, options), "bind returned null");
    } catch (InvalidSettingsException e) {
      throw e;
    } catch (RuntimeException e) {
      throw options.problem(
          "rule " + rule.name() + " failed to start (" + e + ")", "Check its column and options");
    }
    RuleTraits traits = spec.traits();
    if (isSetting && !traits.isNeutral(column.standIn)) {
      claims.requireNullable(key, column);
    }
    checkGrowthAndRepeats(key, column, rule, traits, options);
    describe(column, options.describe(), isSetting);
    return ColumnMerger.combining(column, combiner, traits.givesStoredForm());
  }

  private void checkGrowthAndRepeats(
      String key, Column column, MergeRule rule, RuleTraits traits, RuleOptions options) {
    String use = rule.name() + " on '" + column.name + "'";
    if (traits.growsArray()
        && options.wholeNumber(AppendRule.LIMIT, 1, settings.maxArrayLength).isEmpty()) {
      problems.warn(
          key,
          use + " has no limit, so past " + settings.maxArrayLength + " values events are refused",
          "Use " + rule.name() + "(limit=N) to keep the newest N");
    }
    if (traits.countsRepeats(options) && !settings.has(Setting.EVENT_ID)) {
      problems.warn(
          key,
          use + " counts an event again when it is delivered again",
          "Set " + Setting.EVENT_ID.key + " and " + Setting.SEEN_COLUMN.key);
    }
  }

  private void describe(Column column, String rule, boolean isSetting) {
    Column version = versionOf.get(column);
    description.rule(column, version == null ? rule : rule + ", following " + version.name);
    if (isSetting) {
      description.setting(Setting.MERGE.key + column.name, rule);
    }
  }

  private @Nullable ClearList bindClearList() {
    if (row.clearListColumn == null) {
      return null;
    }
    Map<Column, String> guarded = new HashMap<>();
    for (Column column : row.columns.all) {
      reasonToGuard(column).ifPresent(reason -> guarded.put(column, reason));
    }
    return new ClearList(row.clearListColumn, row.columns, guarded);
  }

  private Optional<String> reasonToGuard(Column column) {
    if (versions.contains(column)) {
      return Optional.of("a version column");
    }
    if (column.equals(row.seenColumn)) {
      return Optional.of("the list of seen event ids");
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
