package org.apache.pinot.segment.local.upsert.kit.merge.schema;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;
import org.apache.pinot.segment.local.upsert.kit.release.PinotCalls;
import org.apache.pinot.segment.local.utils.NullValueTransformerUtils;
import org.apache.pinot.spi.config.table.SegmentPartitionConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.config.table.UpsertConfig.Strategy;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.recordtransformer.RecordTransformer;
import org.jspecify.annotations.Nullable;

/** What merging needs of a table's configuration, copied because Pinot's classes are mutable. */
public final class Table {
  public final List<String> keyColumns;
  public final List<String> comparisonColumns;
  public final @Nullable String deleteColumn;
  public final @Nullable String outOfOrderColumn;
  public final @Nullable String timeColumn;
  public final Set<String> partitionColumns;
  public final Map<String, Strategy> strategies;
  public final Strategy defaultStrategy;
  public final boolean forgetsRows;

  /** Whether Pinot is to drop or mark late events. */
  public final boolean singlesOutLateEvents;

  /** What else this table needs before it can have event ids, to end a remedy with. */
  public final String stepsForEventIds;

  private final boolean nullHandling;

  /** Absent on Pinot's own manager, which shows a merger only the upsert section. */
  private final @Nullable TableConfig config;

  public Table(
      List<String> keyColumns,
      List<String> comparisonColumns,
      UpsertConfig upsert,
      @Nullable TableConfig config) {
    this.keyColumns = List.copyOf(keyColumns);
    this.comparisonColumns = List.copyOf(comparisonColumns);
    this.config = config;
    deleteColumn = upsert.getDeleteRecordColumn();
    outOfOrderColumn = upsert.getOutOfOrderRecordColumn();
    timeColumn = config == null ? null : config.getValidationConfig().getTimeColumnName();
    nullHandling = config == null || config.getIndexingConfig().isNullHandlingEnabled();
    SegmentPartitionConfig partitions =
        config == null ? null : config.getIndexingConfig().getSegmentPartitionConfig();
    partitionColumns =
        partitions == null ? Set.of() : Set.copyOf(partitions.getColumnPartitionMap().keySet());
    Map<String, Strategy> named = new TreeMap<>();
    if (upsert.getPartialUpsertStrategies() != null) {
      named.putAll(upsert.getPartialUpsertStrategies());
    }
    named.values().removeIf(Objects::isNull);
    strategies = Collections.unmodifiableMap(named);
    defaultStrategy =
        Objects.requireNonNullElse(upsert.getDefaultPartialUpsertStrategy(), Strategy.OVERWRITE);
    forgetsRows = upsert.getMetadataTTL() > 0;
    singlesOutLateEvents = upsert.isDropOutOfOrderRecord() || outOfOrderColumn != null;

    stepsForEventIds = stepsForEventIds(upsert);
  }

  private String stepsForEventIds(UpsertConfig upsert) {
    boolean isOnStock =
        upsert.getMetadataManagerClass() == null
            ? StringUtils.endsWith(upsert.getPartialUpsertMergerClass(), ".RuleMerger")
            : !upsert.getMetadataManagerClass().endsWith(".OffHeapTableUpsertMetadataManager");
    return (forgetsRows ? "; remove metadataTTL" : "")
        + (isOnStock ? "; name the kit's manager" : "");
  }

  public static Table of(TableConfig config, UpsertConfig upsert, Schema schema) {
    List<String> keys = Objects.requireNonNullElse(schema.getPrimaryKeyColumns(), List.of());
    return new Table(keys, comparisonColumnsOf(config), upsert, config);
  }

  /** Those that are named, or else the time column, or else none. */
  public static List<String> comparisonColumnsOf(TableConfig config) {
    List<String> named = Objects.requireNonNull(config.getUpsertConfig()).getComparisonColumns();
    String time = config.getValidationConfig().getTimeColumnName();
    return named != null ? named : time == null ? List.of() : List.of(time);
  }

  /** The part that a column plays in Pinot's own upsert logic, if any. */
  public Optional<String> roleOf(String column) {
    if (keyColumns.contains(column)) {
      return Optional.of("primary key column");
    }
    if (comparisonColumns.contains(column)) {
      return Optional.of("comparison column");
    }
    if (column.equals(deleteColumn)) {
      return Optional.of("delete column");
    }
    return column.equals(outOfOrderColumn) ? Optional.of("out-of-order column") : Optional.empty();
  }

  /** Pinot merges the other columns, the delete and out-of-order ones included. */
  public boolean identifiesOrOrders(String column) {
    return keyColumns.contains(column) || comparisonColumns.contains(column);
  }

  /** Whether Pinot finds, orders, routes or expires rows by the column. */
  public boolean isNeededByPinot(String column) {
    return roleOf(column).isPresent()
        || column.equals(timeColumn)
        || partitionColumns.contains(column);
  }

  /** The most bytes that a commit can write as one value of a raw column. */
  public int longestValue(Schema schema, String column) {
    return config == null ? Integer.MAX_VALUE : ColumnStorage.longestValue(config, schema, column);
  }

  public String strategyOf(String column) {
    return strategies.getOrDefault(column, defaultStrategy).name().toLowerCase(Locale.ROOT);
  }

  /** Empty on Pinot's own manager, which runs them itself. */
  public List<RecordTransformer> postMergeTransformers(Schema schema) {
    return config == null ? List.of() : PinotCalls.postMergeTransformers(config, schema);
  }

  Column column(int position, FieldSpec field, Schema schema) {
    boolean nullable = schema.isEnableColumnBasedNullHandling() ? field.isNullable() : nullHandling;
    Object standIn = field.getDefaultNullValue();
    DateTimeFieldSpec time =
        field.getName().equals(timeColumn) ? schema.getSpecForTimeColumn(field.getName()) : null;
    if (time != null && config != null) {
      standIn = NullValueTransformerUtils.getDefaultNullValue(field, config, schema);
    } else if (FieldTypes.isArray(field)) {
      standIn = new Object[] {standIn};
    }
    return new Column(
        position,
        field,
        nullable,
        Objects.requireNonNull(standIn),
        time == null ? null : time.getFormatSpec());
  }
}
