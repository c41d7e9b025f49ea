package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ColumnMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Merging;
import org.apache.pinot.segment.local.upsert.kit.merge.row.OwnMerging;
import org.apache.pinot.segment.local.upsert.kit.merge.row.TimedMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Deletes;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMerger;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** Ties a table's settings to a schema. It is immutable, and gives a fresh merger each time. */
public final class Binder {
  /** For a segment of which the room for arrays is not known. */
  public static final ToIntFunction<String> ANY_LENGTH = column -> Integer.MAX_VALUE;

  private final Table table;
  private final Settings settings;
  private final List<Settings.ForColumn<RuleChoice>> rules;
  private final @Nullable PartialUpsertMerger ownMerger;

  public Binder(
      Table table,
      Settings settings,
      List<Settings.ForColumn<RuleChoice>> rules,
      @Nullable PartialUpsertMerger ownMerger) {
    this.rules = rules;
    this.table = table;
    this.settings = settings;
    this.ownMerger = ownMerger;
  }

  public RowMerger bind(Schema schema, ToIntFunction<String> arrayCapacity) {
    Problems problems = new Problems();
    RowMerger merger = new Parts(schema, problems, new Description()).merger(arrayCapacity);
    problems.throwIfAny();
    return merger;
  }

  Correction correction(
      Schema schema, Map<String, Expression> assignments, ToIntFunction<String> arrayCapacity) {
    Parts parts = new Parts(schema, new Problems(), new Description());
    return new Correction(parts.binding, parts.row, parts.history, assignments, arrayCapacity);
  }

  /** Finds the plan's mistakes and words. */
  void check(Schema schema, Problems problems, Description description) {
    new Parts(schema, problems, description).merger(ANY_LENGTH);
  }

  boolean countsRepeats(Schema schema) {
    Defaults defaults = new Parts(schema, new Problems(), new Description()).binding.defaults;
    return !settings.has(Setting.EVENT_ID) && (ownMerger != null || defaults.repeatsDoHarm());
  }

  private final class Parts {
    final Binding binding;
    final RowSettings row;
    final Merging merging;
    final @Nullable History history;

    Parts(Schema schema, Problems problems, Description description) {
      List<FieldSpec> unmergeable =
          schema.getAllFieldSpecs().stream()
              .filter(field -> NewerTypes.isOpenStruct(field.getDataType()))
              .collect(Collectors.toList());
      if (!unmergeable.isEmpty()) {
        unmergeable.forEach(field -> refuseOpenStruct(field.getName(), problems));
        problems.throwIfAny();
      }
      binding = new Binding(table, settings, schema, problems, description);
      row = new RowSettings(binding);
      List<ColumnMerger> mergers = List.of();
      List<TimedMerger> timed = List.of();
      if (ownMerger == null) {
        RuleBinder ruleBinder = new RuleBinder(binding, row);
        merging = ruleBinder.bind(rules);
        mergers = ruleBinder.bound;
        timed = ruleBinder.timeRules.bound;
      } else {
        merging = new OwnMerging(ownMerger, binding.columns, binding.columns.where(row::isMerged));
      }
      history =
          row.ids.stateColumn == null
              ? null
              : new History(binding, row, row.ids.stateColumn, merging, mergers, timed);
    }

    RowMerger merger(ToIntFunction<String> arrayCapacity) {
      boolean mergesLateEvents = binding.defaults.mergesLateEvents(ownMerger == null);
      describe(binding.description, mergesLateEvents, binding.defaults.deletes());
      RowMerger plan =
          new BoundPlan(binding, row, merging, history, mergesLateEvents, arrayCapacity);
      try {
        return PostMergeTransforms.after(plan, table, binding.schema, arrayCapacity);
      } catch (RuntimeException e) {
        binding.problems.add(
            PostMergeTransforms.FIELD,
            "Pinot cannot run them (" + Throwables.getRootCause(e) + ")",
            "Correct or remove them");
        return plan;
      }
    }
  }

  public static void refuseOpenStruct(String column, Problems problems) {
    problems.add(
        column,
        "a PARTIAL table cannot merge an OPEN_STRUCT column, because Pinot cannot read its value"
            + " back",
        "Make it a JSON or MAP column, or use mode FULL");
  }

  /** The rule of a column that no setting names. */
  public String fallbackRuleOf(String column) {
    if (table.identifiesOrOrders(column)) {
      return table.roleOf(column).orElseThrow();
    }
    return ownMerger != null ? ownMerger.getClass().getName() : table.strategyOf(column);
  }

  private void describe(Description description, boolean mergesLateEvents, Deletes deletes) {
    if (ownMerger != null) {
      description.setting("partialUpsertMergerClass", ownMerger.getClass().getName());
    }
    description.setting(
        "defaultPartialUpsertStrategy", table.defaultStrategy.name().toLowerCase(Locale.ROOT));
    for (String column : table.strategies.keySet()) {
      description.setting("partialUpsertStrategies." + column, table.strategyOf(column));
    }
    description.setting(Setting.LATE_EVENTS.key, mergesLateEvents ? "merge" : "skip");
    if (deletes != Deletes.PLAIN) {
      description.setting(Setting.DELETES.key, deletes.name().toLowerCase(Locale.ROOT));
    }
    if (settings.has(Setting.MAX_TIME_AHEAD)) {
      description.setting(
          Setting.MAX_TIME_AHEAD.key, settings.maxTimeAhead.map(Duration::toString).orElse("none"));
    }
    description.setting(Setting.MAX_ARRAY_LENGTH.key, settings.maxArrayLength);
    settings
        .text(Setting.UNAVAILABLE_VALUE)
        .ifPresent(text -> description.setting(Setting.UNAVAILABLE_VALUE.key, text));
  }
}
