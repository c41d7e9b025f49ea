package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.segment.local.segment.readers.LazyRow;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Need;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMerger;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Runs the rules under Pinot's own manager, with types taken from the events' values. */
final class StockMerger implements PartialUpsertMerger {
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

  StockMerger(
      List<String> primaryKeyColumns, List<String> comparisonColumns, UpsertConfig upsertConfig) {
    Problems problems = new Problems();
    Settings settings = new Settings(upsertConfig.getMetadataManagerConfigs(), problems);
    List<Settings.ForColumn<RuleChoice>> rules = RuleChoice.allOf(settings, problems);
    String cause = "it needs the kit's manager, and RuleMerger is running on another";
    String remedy = "Set metadataManagerClass to " + MANAGER + " or remove the setting";
    new Conflicts(settings, rules, problems).lacks(Need.KIT_MANAGER, cause, remedy);
    new NextSettings(upsertConfig.getMetadataManagerConfigs())
        .keys()
        .forEach(key -> problems.add(key, cause, remedy));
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
