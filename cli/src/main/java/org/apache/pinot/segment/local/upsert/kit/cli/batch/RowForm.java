package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateHead;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StoredValues;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.upsert.EventValues;
import org.apache.pinot.segment.local.utils.HashUtils;
import org.apache.pinot.segment.local.utils.NullValueTransformerUtils;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows as arrays of values in Pinot's stored form, with null for NULL. Pinot orders and
 * expires a row by what stands in for a NULL time, so two more places keep that.
 */
public final class RowForm {
  public static final int NONE = -1;

  public final TableDefinition table;

  /** In the order of a merger's columns. */
  public final List<FieldSpec> fields;

  public final int stateColumn;
  public final int deleteColumn;
  final int outOfOrderColumn;
  public final List<Integer> comparisonColumns;
  public final List<Integer> keyColumns;
  final IndexedColumns indexed;

  private final String[] names;
  private final Object[] standIns;
  private final boolean[] nullable;
  private final boolean[] isNeeded;
  private final int[] standInPlaces;
  private final boolean joinsUuids;

  public RowForm(TableDefinition table) {
    this.table = table;
    TableConfig config = table.config();
    Schema schema = table.schema();
    fields = schema.getAllFieldSpecs().stream().filter(field -> !field.isVirtualColumn()).toList();
    names = fields.stream().map(FieldSpec::getName).toArray(String[]::new);
    indexed = table.keySettings().columns;
    stateColumn = columnNamed(table.state().map(StateLayout::column).orElse(null));
    deleteColumn = columnNamed(indexed.delete());
    outOfOrderColumn =
        table.isDedup() ? NONE : columnNamed(table.upsert().getOutOfOrderRecordColumn());
    comparisonColumns = indexed.comparison().stream().map(this::columnNamed).toList();
    keyColumns = indexed.key().stream().map(this::columnNamed).toList();
    joinsUuids = table.hashFunction() == HashFunction.UUID;
    standIns =
        fields.stream()
            .map(field -> NullValueTransformerUtils.getDefaultNullValue(field, config, schema))
            .toArray();
    nullable = new boolean[names.length];
    isNeeded = new boolean[names.length];
    Predicate<String> isNeededByPinot =
        table.isDedup() ? any -> true : Table.of(config, table.upsert(), schema)::isNeededByPinot;
    standInPlaces = new int[names.length];
    for (int i = 0; i < names.length; i++) {
      nullable[i] =
          schema.isEnableColumnBasedNullHandling()
              ? fields.get(i).isNullable()
              : config.getIndexingConfig().isNullHandlingEnabled();
      isNeeded[i] = i == stateColumn || isNeededByPinot.test(names[i]);
      boolean isTime = names[i].equals(config.getValidationConfig().getTimeColumnName());
      standInPlaces[i] =
          isTime ? names.length : comparisonColumns.equals(List.of(i)) ? names.length + 1 : NONE;
    }
  }

  public boolean isNullable(int column) {
    return nullable[column];
  }

  public boolean isNeeded(int column) {
    return isNeeded[column];
  }

  public int columnNamed(@Nullable String name) {
    return ArrayUtils.indexOf(names, name);
  }

  public @Nullable Object[] newRow() {
    return new Object[names.length + 2];
  }

  /** Notes that a column is NULL, and what the row holds in its place. */
  void putNull(@Nullable Object[] row, int column, @Nullable Object standIn) {
    if (standInPlaces[column] != NONE) {
      row[standInPlaces[column]] = standIn;
    }
  }

  public @Nullable Object[] ofEvent(GenericRow event) {
    return capture(event, false);
  }

  /** As a segment would give the row back: a column that keeps no NULLs has its default. */
  public @Nullable Object[] asStored(GenericRow row) {
    return capture(row, true);
  }

  private @Nullable Object[] capture(GenericRow row, boolean isStored) {
    @Nullable Object[] values = newRow();
    Set<String> nulls = row.getNullValueFields();
    for (int i = 0; i < names.length; i++) {
      if (!nulls.contains(names[i]) || (isStored && !nullable[i])) {
        values[i] = row.getValue(names[i]);
      } else if (standInPlaces[i] != NONE) {
        putNull(values, i, row.getValue(names[i]));
      }
    }
    return values;
  }

  /** Fills a row that is new, or that holds only this table's columns. */
  public GenericRow fill(@Nullable Object[] values, GenericRow row) {
    for (int i = 0; i < names.length; i++) {
      if (values[i] == null) {
        row.putDefaultNullValue(names[i], valueOrDefault(values, i));
      } else {
        row.putValue(names[i], values[i]);
        row.removeNullValueField(names[i]);
      }
    }
    return row;
  }

  public Object valueOrDefault(@Nullable Object[] row, int column) {
    Object value =
        row[column] != null || standInPlaces[column] == NONE
            ? row[column]
            : row[standInPlaces[column]];
    return value != null ? value : standIns[column];
  }

  public byte[] encode(@Nullable Object[] row) {
    return StoredValues.encode(row);
  }

  public @Nullable Object[] decode(Entry entry) {
    return StoredValues.decode(entry.values(), names.length + 2);
  }

  /** Equal for the rows that the table takes for one key. */
  public byte[] keyOf(@Nullable Object[] row) {
    Object[] values = new Object[keyColumns.size()];
    for (int i = 0; i < values.length; i++) {
      Object value = valueOrDefault(row, keyColumns.get(i));
      values[i] = value instanceof byte[] bytes ? new ByteArray(bytes) : value;
    }
    return joinsUuids
        ? HashUtils.hashUUID(new PrimaryKey(values))
        : new PrimaryKey(values).asBytes();
  }

  public boolean isDeleted(@Nullable Object[] row) {
    return deleteColumn != NONE && BooleanUtils.toBoolean(valueOrDefault(row, deleteColumn));
  }

  public byte @Nullable [] stateOf(@Nullable Object[] row) {
    return stateColumn != NONE && row[stateColumn] instanceof byte[] bytes && bytes.length > 0
        ? bytes
        : null;
  }

  /** Its state, if it has one. */
  public Optional<RowState> readState(@Nullable Object[] row) {
    return Optional.ofNullable(stateOf(row))
        .map(bytes -> StateFormat.read(bytes, names[stateColumn]));
  }

  /**
   * A row with only the columns by which Pinot finds, orders, routes and expires it, and its state.
   */
  public @Nullable Object[] bare(@Nullable Object[] row) {
    @Nullable Object[] bare = row.clone();
    for (int i = 0; i < names.length; i++) {
      bare[i] = isNeeded[i] ? row[i] : null;
    }
    return bare;
  }

  /** 0 unless the row is a page. */
  public long pageNameOf(@Nullable Object[] row) {
    return StateHead.of(stateOf(row)).pageName;
  }

  /** Which of the comparison columns an event sets, or {@link #NONE} if it sets several or none. */
  int clockOf(@Nullable Object[] event) {
    if (comparisonColumns.size() <= 1) {
      return 0;
    }
    int[] set =
        IntStream.range(0, comparisonColumns.size())
            .filter(i -> event[comparisonColumns.get(i)] != null)
            .toArray();
    return set.length == 1 ? set[0] : NONE;
  }

  ComparisonValue comparisonOf(@Nullable Object[] row) {
    @Nullable Object[] values = new Object[Math.max(1, comparisonColumns.size())];
    values[0] = 0L;
    for (int i = 0; i < comparisonColumns.size(); i++) {
      values[i] =
          IndexedColumns.ordersByNull(values.length)
              ? row[comparisonColumns.get(i)]
              : valueOrDefault(row, comparisonColumns.get(i));
    }
    ComparisonValue value = new ComparisonValue();
    indexed.comparisons().encode(values, value);
    return value;
  }

  /** Apart from what the kit and Pinot keep in a row. */
  public boolean haveSameValues(@Nullable Object[] row, @Nullable Object[] other) {
    return IntStream.range(0, names.length)
        .allMatch(
            i -> i == stateColumn || i == outOfOrderColumn || Objects.deepEquals(row[i], other[i]));
  }

  /** By their comparison values alone. */
  public int compare(@Nullable Object[] row, @Nullable Object[] other) {
    return indexed.comparisons().compareRows(comparisonOf(row), comparisonOf(other));
  }

  /** Its columns as the tool prints them, without NULLs. */
  public Map<String, Object> describe(@Nullable Object[] row) {
    return EventValues.of(fill(row, new GenericRow()), table.schema());
  }

  public String describeKey(@Nullable Object[] row) {
    Map<String, Object> values = describe(row);
    return keyColumns.stream()
        .map(column -> Text.of(values.getOrDefault(names[column], "null")))
        .collect(Collectors.joining(","));
  }
}
