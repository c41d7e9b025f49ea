package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.pinot.segment.local.recordtransformer.RecordTransformerUtils;
import org.apache.pinot.segment.local.segment.readers.LazyRow;
import org.apache.pinot.segment.local.upsert.PartialUpsertHandler;
import org.apache.pinot.segment.local.upsert.kit.merge.state.PagedIds;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Pages;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateHead;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.config.table.FieldConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.ComplexFieldSpec;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.recordtransformer.RecordTransformer;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.apache.pinot.spi.utils.BytesUtils;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/**
 * One key of a PARTIAL table with key "id" and comparison column "ts". Events pass through Pinot's
 * own ingestion, and every merge is checked for what must hold whatever the settings.
 */
final class TestTable {
  private static final Set<MergeOutcome> CHANGE_THE_ROW =
      Set.of(
          MergeOutcome.APPLIED,
          MergeOutcome.LATE_MERGED,
          MergeOutcome.LATE_DELETE_ERASED,
          MergeOutcome.LATE_DELETE_FENCED);

  final Schema schema = new Schema();
  final UpsertConfig upsert = new UpsertConfig(UpsertConfig.Mode.PARTIAL);
  final TableConfig config =
      new TableConfigBuilder(TableType.REALTIME)
          .setTableName("t")
          .setNullHandlingEnabled(true)
          .setUpsertConfig(upsert)
          .build();

  GenericRow row;
  final List<String> reads = new ArrayList<>();
  Map<Long, GenericRow> pages = new HashMap<>();
  int pagesRead;

  private final PagedIds pagedIds = new PagedIds(new HeapWords());
  private Set<String> rowColumns;
  private boolean hasOtherTablesRow;
  private MergePlan plan;
  private RowMerger merger;
  private List<RecordTransformer> ingestion;

  /** Columns as "n LONG, tags STRING[]", settings as "key=value". */
  TestTable(String columns, String... settings) {
    addColumns("id STRING, ts LONG, gone BOOLEAN," + columns);
    schema.setPrimaryKeyColumns(List.of("id"));
    upsert.setComparisonColumn("ts");
    upsert.setDeleteRecordColumn("gone");
    Map<String, String> configs = new LinkedHashMap<>();
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      configs.put(parts[0], parts[1]);
    }
    upsert.setMetadataManagerConfigs(configs);
  }

  /** Changes the schema, as between two consuming segments. */
  void addColumns(String columns) {
    for (String column : Splitter.on(',').trimResults().omitEmptyStrings().split(columns)) {
      String[] parts = column.split(" ");
      DataType type = DataType.valueOf(parts[1].replace("[]", ""));
      schema.addField(
          type == DataType.MAP
              ? new ComplexFieldSpec(parts[0], type, true, Map.of())
              : new DimensionFieldSpec(parts[0], type, !parts[1].endsWith("[]")));
    }
    merger = null;
    ingestion = null;
  }

  /** As the constructor, with a state column and late events merged. */
  static TestTable withState(String columns, String... settings) {
    return new TestTable(
            "state BYTES," + columns,
            ArrayUtils.addAll(settings, "stateColumn=state", "lateEvents=merge"))
        .withRawState();
  }

  TestTable withRawState() {
    config.setFieldConfigList(
        List.of(
            new FieldConfig.Builder("state")
                .withEncodingType(FieldConfig.EncodingType.RAW)
                .withCompressionCodec(FieldConfig.CompressionCodec.PASS_THROUGH)
                .build()));
    return this;
  }

  /** Takes over another table's row, as after a change of settings. */
  TestTable after(TestTable earlier) {
    row = earlier.row;
    pages = earlier.pages;
    hasOtherTablesRow = true;
    rowColumns = earlier.rowColumns;
    return this;
  }

  String state() {
    return plan().state().orElseThrow().describe((byte[]) row.getValue("state"));
  }

  boolean dependedOnOrder() {
    return merger.dependedOnOrder();
  }

  MergePlan plan() {
    if (plan == null) {
      plan = MergePlan.of(config, schema, false);
    }
    return plan;
  }

  List<String> problems() {
    InvalidSettingsException e = catchThrowableOfType(InvalidSettingsException.class, this::plan);
    return e == null
        ? List.of()
        : e.problems().stream().map(Object::toString).collect(Collectors.toList());
  }

  static Map<String, Object> fields(Object... namesAndValues) {
    Map<String, Object> fields = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      fields.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return fields;
  }

  GenericRow event(Map<String, Object> fields) {
    if (ingestion == null) {
      ingestion = RecordTransformerUtils.getDefaultTransformers(config, schema);
    }
    GenericRow event = new GenericRow();
    event.putValue("id", "key");
    event.putValues(fields);
    ingestion.forEach(step -> step.transform(event));
    return event;
  }

  MergeOutcome send(Object... namesAndValues) {
    return merge(event(fields(namesAndValues)));
  }

  EventRefusedException refused(Object... namesAndValues) {
    GenericRow event = event(fields(namesAndValues));
    GenericRow before = event.copy();
    EventRefusedException e = catchThrowableOfType(EventRefusedException.class, () -> merge(event));
    assertThat(e).as("refusal").isNotNull();
    assertThat(plain(event)).isEqualTo(plain(before));
    return e;
  }

  MergeOutcome merge(GenericRow event) {
    if (merger == null) {
      merger = plan().bind(schema);
    }
    boolean late = isLate(event);
    Map<String, Object> before = plain(event);
    reads.clear();
    MergeOutcome outcome = merger.merge(event, row == null ? null : new Stored(row), late);
    if (isLate(event)) {
      assertThat(CHANGE_THE_ROW).doesNotContain(outcome);
      if (plan().state().isEmpty()) {
        assertThat(plain(event)).isEqualTo(before);
      }
      return outcome;
    }
    if (!CHANGE_THE_ROW.contains(outcome) && !hasOtherTablesRow) {
      assertThat(withoutState(event)).isEqualTo(withoutState(row));
    }
    merger.columns().forEach(field -> checkStoredForm(field, event));
    store(event);
    return outcome;
  }

  void store(GenericRow written) {
    long page = StateHead.of(written.getValue("state")).pageName;
    if (page != 0) {
      pages.put(page, written);
    }
    row = written;
    hasOtherTablesRow = false;
    rowColumns = Set.copyOf(schema.getColumnNames());
  }

  /** The row as a query sees it: arrays as lists, bytes as hex, NULL as null. */
  Object get(String column) {
    return plain(row).get(column);
  }

  Map<String, Object> plain(GenericRow source) {
    Map<String, Object> values = new TreeMap<>();
    source
        .getFieldToValueMap()
        .forEach(
            (name, value) -> {
              if (!source.isNullValue(name)) {
                values.put(name, plainValue(value));
              }
            });
    return values;
  }

  /** The stored row as Pinot's own manager shows it to a merger. */
  LazyRow lazyRow() {
    return new LazyRow() {
      @Override
      public Object getValue(String name) {
        assertThat(rowColumns).contains(name);
        return row.isNullValue(name) ? null : row.getValue(name);
      }

      @Override
      public Set<String> getColumnNames() {
        return rowColumns;
      }
    };
  }

  Map<String, Object> withoutState(GenericRow source) {
    Map<String, Object> values = plain(source);
    plan().state().ifPresent(state -> values.remove(state.column()));
    return values;
  }

  private static Object plainValue(Object value) {
    if (value instanceof Object[]) {
      return Stream.of((Object[]) value).map(TestTable::plainValue).collect(Collectors.toList());
    }
    return value instanceof byte[] ? BytesUtils.toHexString((byte[]) value) : value;
  }

  private boolean isLate(GenericRow event) {
    List<String> columns = upsert.getComparisonColumns();
    return row != null
        && columns.stream()
            .filter(name -> columns.size() == 1 || !event.isNullValue(name))
            .anyMatch(name -> Values.compare(event.getValue(name), row.getValue(name)) < 0);
  }

  private static void checkStoredForm(FieldSpec field, GenericRow written) {
    Object value = written.getValue(field.getName());
    Object[] elements = field.isSingleValueField() ? new Object[] {value} : (Object[]) value;
    Class<?> storedClass =
        field.getDataType() == DataType.MAP ? Map.class : field.getDefaultNullValue().getClass();
    assertThat(elements).as(field.getName()).isNotEmpty().doesNotContainNull();
    assertThat(elements).as(field.getName()).hasOnlyElementsOfType(storedClass);
    if (written.isNullValue(field.getName()) && !(field instanceof DateTimeFieldSpec)) {
      assertThat(elements).containsExactly(field.getDefaultNullValue());
    }
  }

  private final class Stored implements StoredRow, Pages.Source, Pages {
    private final GenericRow row;

    Stored(GenericRow row) {
      this.row = row;
    }

    @Override
    public Pages pages() {
      return this;
    }

    @Override
    public StoredRow find(long name) {
      pagesRead++;
      return pages.containsKey(name) ? new Stored(pages.get(name)) : null;
    }

    @Override
    public void release(long name) {
      pages.remove(name);
    }

    @Override
    public PagedIds ids() {
      return pagedIds;
    }

    @Override
    public Object value(int column) {
      String name = merger.columns().get(column).getName();
      reads.add(name);
      return row.isNullValue(name) ? null : valueOrDefault(column);
    }

    @Override
    public Object valueOrDefault(int column) {
      Object value = row.getValue(merger.columns().get(column).getName());
      return value instanceof Object[] ? ((Object[]) value).clone() : value;
    }

    @Override
    public boolean has(int column) {
      return rowColumns.contains(merger.columns().get(column).getName());
    }

    @Override
    public boolean isDeleted() {
      return BooleanUtils.toBoolean(row.getValue("gone"));
    }
  }

  /** Its constructor takes the table's config from Pinot 1.6 on. */
  PartialUpsertHandler pinotsHandler() {
    Object[] arguments = {schema, List.of("ts"), upsert};
    Object[] all =
        Feature.POST_MERGE_TRANSFORMS.isPresent()
            ? ArrayUtils.insert(0, arguments, config)
            : arguments;
    try {
      return ConstructorUtils.invokeConstructor(PartialUpsertHandler.class, all);
    } catch (ReflectiveOperationException e) {
      throw ExceptionUtils.asRuntimeException(e.getCause() == null ? e : e.getCause());
    }
  }
}
