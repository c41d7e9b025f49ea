package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.dedup.OffHeapTableDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.TableOptions;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.apache.pinot.segment.local.upsert.kit.partition.Partition;
import org.apache.pinot.segment.local.upsert.kit.pinot.OffHeapPartitionDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.pinot.OffHeapPartitionUpsertMetadataManager;
import org.apache.pinot.spi.config.table.DedupConfig;
import org.apache.pinot.spi.config.table.IndexingConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.config.table.ingestion.IngestionConfig;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/** A table's schema and config, written briefly, for the kit's manager or for stock's. */
final class TestTable {
  private final Schema schema = new Schema();
  private final Map<String, Object> upsert = new HashMap<>();
  private final Map<String, Object> indexing = new HashMap<>(Map.of("nullHandlingEnabled", true));
  private final Map<String, String> settings = new HashMap<>();
  private final Map<String, Object> server = new HashMap<>();
  private IngestionConfig ingestion;
  private TableType type = TableType.REALTIME;

  /** Takes columns as "name TYPE" or "name TYPE[]". The key is id, and the time column is ts. */
  TestTable(String mode, String... columns) {
    schema.setSchemaName("t");
    schema.setPrimaryKeyColumns(List.of("id"));
    Arrays.stream(columns).forEach(this::column);
    upsert.put("mode", mode);
  }

  /** A dedup table, whose dedupConfig takes what {@link #upsert} is given. */
  static TestTable dedup(String... columns) {
    TestTable table = new TestTable("NONE", columns);
    table.upsert.clear();
    return table.upsert("dedupEnabled", true);
  }

  /** A PARTIAL table whose column n is a running total. */
  static TestTable totals() {
    return new TestTable("PARTIAL", "id STRING", "ts LONG", "n LONG")
        .upsert("partialUpsertStrategies", Map.of("n", "INCREMENT"));
  }

  /** An event or row, from names and values in turn. Null values are left out. */
  static Map<String, Object> row(Object... namesAndValues) {
    Map<String, Object> row = new TreeMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      if (namesAndValues[i + 1] != null) {
        row.put((String) namesAndValues[i], namesAndValues[i + 1]);
      }
    }
    return row;
  }

  /** Rows in a form that depends neither on their order nor on the width of their numbers. */
  static List<String> sorted(Collection<? extends Map<String, ?>> rows) {
    return rows.stream().map(row -> new TreeMap<>(row).toString()).sorted().toList();
  }

  @SafeVarargs
  static void assertRows(EmbeddedTable table, Map<String, Object>... expected) {
    assertThat(sorted(table.rows())).isEqualTo(sorted(Arrays.asList(expected)));
  }

  static TableStats statsOf(EmbeddedTable table) {
    return table.dedupManager().orElse(null) instanceof OffHeapTableDedupMetadataManager dedup
        ? dedup.stats()
        : ((OffHeapTableUpsertMetadataManager) table.tableManager()).stats();
  }

  static Partition lifecycleOf(EmbeddedTable table) {
    return table.dedupManager().isPresent()
        ? ((OffHeapPartitionDedupMetadataManager)
                table.dedupManager().get().getOrCreatePartitionManager(0))
            .partition()
            .lifecycle
        : ((OffHeapPartitionUpsertMetadataManager) table.partitionManager()).partition().lifecycle;
  }

  /** Ingests an event that must not be refused. */
  static void send(EmbeddedTable table, Object... namesAndValues) {
    assertThat(table.ingest(row(namesAndValues)).reason()).isEmpty();
  }

  TestTable column(String column) {
    String name = column.split(" ")[0];
    DataType dataType = DataType.valueOf(column.split(" ")[1].replace("[]", ""));
    schema.addField(
        name.equals("ts")
            ? new DateTimeFieldSpec(name, dataType, "1:MILLISECONDS:EPOCH", "1:MILLISECONDS")
            : new DimensionFieldSpec(name, dataType, !column.endsWith("[]")));
    return this;
  }

  TestTable key(String... columns) {
    schema.setPrimaryKeyColumns(List.of(columns));
    return this;
  }

  TestTable upsert(String field, Object value) {
    upsert.put(field, value);
    return this;
  }

  TestTable indexing(String field, Object value) {
    indexing.put(field, value);
    return this;
  }

  TestTable setting(String name, String value) {
    if (upsert.get("metadataManagerConfigs") instanceof JsonNode given) {
      given.forEachEntry((key, text) -> settings.put(key, text.asText()));
    }
    settings.put(name, value);
    return upsert("metadataManagerConfigs", settings);
  }

  TestTable ingestion(Object config) {
    ingestion = convert(config, IngestionConfig.class);
    return this;
  }

  /** A server's setting, without its prefix. */
  TestTable server(String name, Object value) {
    server.put(name, value);
    return this;
  }

  /** By turns exact, compact, and compact with fingerprints so short that most keys collide. */
  TestTable layout(int turn) {
    if (turn % 3 == 2) {
      server("kit.index.fingerprintBits", 3);
    }
    return turn % 3 == 0 ? this : setting("index.layout", "compact");
  }

  TestTable offline() {
    type = TableType.OFFLINE;
    return this;
  }

  boolean has(String upsertField) {
    return upsert.containsKey(upsertField);
  }

  Schema schema() {
    return schema;
  }

  TableConfig kit() {
    TableConfig config = stock();
    if (config.isDedupEnabled()) {
      config.getDedupConfig().setMetadataManagerClass(ManagerNames.DEDUP);
    } else {
      config.getUpsertConfig().setMetadataManagerClass(ManagerNames.UPSERT);
    }
    return config;
  }

  TableConfig stock() {
    TableConfig config =
        new TableConfigBuilder(type)
            .setTableName("t")
            .setTimeColumnName(schema.hasColumn("ts") ? "ts" : null)
            .setUpsertConfig(has("mode") ? convert(upsert, UpsertConfig.class) : null)
            .setDedupConfig(has("mode") ? null : convert(upsert, DedupConfig.class))
            .setIngestionConfig(ingestion)
            .build();
    config.setIndexingConfig(convert(indexing, IndexingConfig.class));
    if (type == TableType.REALTIME) {
      config.getIndexingConfig().setStreamConfigs(Map.of("streamType", "kafka"));
    }
    return config;
  }

  EmbeddedTable open(Path directory) {
    return EmbeddedTable.open(
        kit(),
        schema,
        directory,
        TableOptions.defaults().withInstanceUpsertConfig(new PinotConfiguration(server)));
  }

  @Override
  public String toString() {
    return type
        + " "
        + schema.getAllFieldSpecs().stream()
            .map(field -> field.getName() + ":" + field.getDataType())
            .toList()
        + " key "
        + schema.getPrimaryKeyColumns()
        + " "
        + upsert
        + " "
        + indexing
        + " "
        + server;
  }

  private static <T> T convert(Object fields, Class<T> target) {
    try {
      return JsonUtils.jsonNodeToObject(JsonUtils.objectToJsonNode(fields), target);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
