package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.segment.local.segment.readers.LazyRow;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.Binder;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.StateChecks;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMerger;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/**
 * The merge plan as a {@code partialUpsertMergerClass}, for Pinot's own manager.
 *
 * <p>That manager shows a merger no schema and calls it only for updates that are in order. So
 * types are taken from the event's values, and settings that need more are refused.
 */
public final class RuleMerger implements PartialUpsertMerger {
  private static final String MANAGER =
      "org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager";

  private final Binder binder;
  private final SchemaGuess schemaGuess;

  /**
   * One instance serves all partitions, and a bound plan only one thread. Each consuming segment
   * has a thread of its own, so the plans go when the segment does.
   */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<Map<Set<String>, RowMerger>> plansByStoredColumns =
      ThreadLocal.withInitial(HashMap::new);

  /**
   * Called by Pinot.
   *
   * @throws InvalidSettingsException with every problem that shows without a schema
   */
  public RuleMerger(
      List<String> primaryKeyColumns, List<String> comparisonColumns, UpsertConfig upsertConfig) {
    Problems problems = new Problems();
    Settings settings = new Settings(upsertConfig.getMetadataManagerConfigs(), problems);
    List<Settings.ForColumn<RuleChoice>> rules = RuleChoice.allOf(settings, problems);
    List<String> unsupported =
        new ArrayList<>(
            settings.keysOf(
                Setting.TRANSFORM,
                Setting.INPUT,
                Setting.RETRACT_IF,
                Setting.STATE_COLUMN,
                Setting.EVENT_ID,
                Setting.SEEN_COLUMN,
                Setting.KEEP,
                Setting.MERGE_IF,
                Setting.UNAVAILABLE_VALUE,
                Setting.CLEAR_LIST,
                Setting.LAYOUT,
                Setting.MAX_MEMORY,
                Setting.SPILL_DIR,
                Setting.FUTURE_LIMIT));
    unsupported.addAll(new NextSettings(upsertConfig.getMetadataManagerConfigs()).keys());
    unsupported.addAll(StateChecks.keysThatNeedIt(settings, rules));
    if (settings.mergesLateEvents) {
      unsupported.add(Setting.LATE_EVENTS.key);
    }
    for (String key : unsupported) {
      problems.add(
          key,
          "it needs the kit's manager, and RuleMerger is running on another",
          "Set metadataManagerClass to " + MANAGER + " or remove the setting");
    }
    Table table = new Table(primaryKeyColumns, comparisonColumns, upsertConfig, null);
    schemaGuess = new SchemaGuess(settings, rules);
    schemaGuess.checkWithoutTypes(table, problems);
    problems.throwIfAny();
    binder = new Binder(table, settings, rules, null);
  }

  @Override
  public void merge(LazyRow previousRow, GenericRow newRow, Map<String, Object> resultHolder) {
    Set<String> storedColumns = previousRow.getColumnNames();
    Map<Set<String>, RowMerger> plans = plansByStoredColumns.get();
    RowMerger plan = plans.get(storedColumns);
    if (plan == null) {
      plan = binder.bind(schemaGuess.from(newRow, storedColumns), Binder.ANY_LENGTH);
      plans.put(Set.copyOf(storedColumns), plan);
    }
    GenericRow merged = new GenericRow();
    merged.init(newRow);
    plan.merge(merged, new Stored(previousRow, storedColumns, plan.columns()), false);
    // Only now, because after a failure Pinot hands the same holder to the next key uncleared.
    for (FieldSpec field : plan.columns()) {
      String name = field.getName();
      if (!merged.isNullValue(name)) {
        resultHolder.put(name, merged.getValue(name));
      } else if (!newRow.isNullValue(name)) {
        // A NULL that stays is left out, or Pinot would give a time column an invalid default.
        resultHolder.put(name, null);
      }
    }
  }

  private static final class Stored implements StoredRow {
    private final LazyRow row;
    private final Set<String> names;
    private final List<FieldSpec> fields;

    Stored(LazyRow row, Set<String> names, List<FieldSpec> fields) {
      this.row = row;
      this.names = names;
      this.fields = fields;
    }

    @Override
    public @Nullable Object value(int column) {
      return has(column) ? row.getValue(fields.get(column).getName()) : null;
    }

    @Override
    public boolean has(int column) {
      return names.contains(fields.get(column).getName());
    }

    @Override
    public boolean isDeleted() {
      return false;
    }
  }
}
