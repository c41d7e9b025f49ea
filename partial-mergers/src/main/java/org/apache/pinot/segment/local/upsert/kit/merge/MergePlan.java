package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.merger.columnar.PartialUpsertColumnMergerFactory;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.config.table.UpsertConfig.Strategy;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** How one table merges. So far it runs Pinot's own strategies and reads no settings. */
public final class MergePlan {
  private final UpsertConfig config;
  private final List<String> comparisonColumns;

  private MergePlan(TableConfig table) {
    config = java.util.Objects.requireNonNull(table.getUpsertConfig());
    comparisonColumns =
        config.getComparisonColumns() != null
            ? config.getComparisonColumns()
            : List.of(table.getValidationConfig().getTimeColumnName());
  }

  public static MergePlan of(
      TableConfig table, Schema schema, boolean serverAllowsConsumptionDuringCommit) {
    return new MergePlan(table);
  }

  public RowMerger bind(Schema schema) {
    List<FieldSpec> columns =
        schema.getAllFieldSpecs().stream()
            .filter(field -> !field.isVirtualColumn())
            .collect(Collectors.toList());
    return new RowMerger() {
      @Override
      public List<FieldSpec> columns() {
        return columns;
      }

      @Override
      public MergeOutcome merge(GenericRow event, @Nullable StoredRow stored, boolean late) {
        if (late) {
          return MergeOutcome.LATE_SKIPPED;
        }
        String flag = config.getDeleteRecordColumn();
        boolean delete = flag != null && Integer.valueOf(1).equals(event.getValue(flag));
        for (int i = 0; stored != null && i < columns.size(); i++) {
          String name = columns.get(i).getName();
          boolean comparison = comparisonColumns.contains(name);
          Strategy strategy = comparison ? Strategy.OVERWRITE : strategyOf(name);
          if (schema.getPrimaryKeyColumns().contains(name)
              || strategy == Strategy.FORCE_OVERWRITE
              || (!comparison && (delete || stored.isDeleted()))) {
            continue;
          }
          Object old = stored.value(i);
          if (old != null) {
            event.putValue(
                name,
                event.removeNullValueField(name)
                    ? old
                    : PartialUpsertColumnMergerFactory.getMerger(strategy)
                        .merge(old, event.getValue(name)));
          }
        }
        return MergeOutcome.APPLIED;
      }
    };
  }

  private Strategy strategyOf(String column) {
    Map<String, Strategy> strategies = config.getPartialUpsertStrategies();
    Strategy fallback = config.getDefaultPartialUpsertStrategy();
    return strategies == null ? fallback : strategies.getOrDefault(column, fallback);
  }

  public boolean usesKitSettings() {
    return false;
  }

  public String describe() {
    return "Pinot's strategies";
  }

  public long fingerprint() {
    return 0;
  }

  public String ruleOf(String column) {
    return strategyOf(column).name();
  }

  public List<SettingProblem> warnings() {
    return List.of();
  }
}
