package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.statsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.TableOptions;
import org.apache.pinot.segment.local.upsert.kit.inprocess.function.TestFunctions;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.apache.pinot.segment.local.upsert.kit.partition.ConsumptionStoppedError;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.spi.config.table.FieldConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.ComplexFieldSpec;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A merge reads back what was stored, and stores only what Pinot can write. */
class StoredValuesTest {
  @TempDir Path directory;

  private static EmbeddedTable openRaw(
      TestTable definition,
      List<String> columns,
      String codec,
      int version,
      Path at,
      TableOptions options) {
    TableConfig config = definition.kit();
    config.setFieldConfigList(
        columns.stream()
            .map(
                column ->
                    new FieldConfig.Builder(column)
                        .withEncodingType(FieldConfig.EncodingType.RAW)
                        .withCompressionCodec(FieldConfig.CompressionCodec.valueOf(codec))
                        .withProperties(Map.of(FieldConfig.RAW_INDEX_WRITER_VERSION, "" + version))
                        .build())
            .toList());
    columns.forEach(column -> definition.schema().getFieldSpecFor(column).setMaxLength(5_000_000));
    return EmbeddedTable.open(config, definition.schema(), at, options);
  }

  static Stream<Arguments> codecs() {
    return Stream.of("PASS_THROUGH", "LZ4", "SNAPPY", "ZSTANDARD", "GZIP")
        .flatMap(codec -> Stream.of(2, 4, 5).map(version -> Arguments.of(codec, version)));
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void aValueOfAnySizeIsReadRightAnyNumberOfTimes(String codec, int version) {
    // The old writer sizes every chunk for a thousand of the longest value.
    List<Integer> sizes =
        List.of(5, 0, version == 2 ? 9000 : 1_200_000, 9, 4096, version == 2 ? 8000 : 1_100_000, 1);
    Function<Integer, String> text =
        key -> String.valueOf((char) ('a' + key)).repeat(sizes.get(key));
    try (EmbeddedTable table =
        openRaw(
            TestTable.totals().column("doc STRING"),
            List.of("doc"),
            codec,
            version,
            directory,
            TableOptions.defaults())) {
      for (int key = 0; key < sizes.size(); key++) {
        send(table, "id", "k" + key, "ts", 1, "n", 1, "doc", text.apply(key));
      }
      table.commit();
      for (int key : List.of(0, 2, 5, 3, 1, 6, 4)) {
        for (int refusals = 0; refusals < 2; refusals++) {
          assertThat(table.ingest(row("id", "k" + key, "ts", 2, "n", Long.MAX_VALUE)).refused())
              .isTrue();
        }
        send(table, "id", "k" + key, "ts", 2, "n", 1);
        assertThat(table.validRowsWith(Map.of("id", "k" + key)))
            .singleElement()
            .matches(
                row -> row.get("doc").equals(text.apply(key)), "key " + key + " has its own text");
      }
    }
  }

  @Test
  void theReadersOfAllTablesStayWithinOneLimit() {
    long limit = 4 << 20;
    TableOptions server =
        TableOptions.defaults()
            .withInstanceUpsertConfig(
                new PinotConfiguration(Map.of("kit.readers.maxMemory", limit)));
    TestTable definition = TestTable.totals().column("a STRING").column("b STRING");
    String text = "x".repeat(1100);
    TableStats stats;
    try (EmbeddedTable first =
            openRaw(definition, List.of("a", "b"), "LZ4", 4, directory.resolve("1"), server);
        EmbeddedTable second =
            openRaw(definition, List.of("a", "b"), "LZ4", 4, directory.resolve("2"), server)) {
      stats = statsOf(first);
      for (EmbeddedTable table : List.of(first, second)) {
        for (int key = 0; key < 6; key++) {
          send(table, "id", "k" + key, "ts", 1, "a", text, "b", text + key);
          table.commit();
        }
      }
      long before = directMemory();
      for (int key = 0; key < 6; key++) {
        for (EmbeddedTable table : List.of(first, second)) {
          send(table, "id", "k" + key, "ts", 2);
          assertThat(stats.serverReaderBytes()).isBetween(1L, limit);
          assertThat(table.consuming().getSegment().getValue(key, "b")).isEqualTo(text + key);
        }
      }
      // Unbounded, these readers would hold 24 MiB. The consuming segments have grown too.
      assertThat(directMemory() - before).isLessThan(2 * limit);
    }
    assertThat(stats.serverReaderBytes()).isZero();
  }

  private static long directMemory() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }

  @ParameterizedTest
  @CsvSource({
    "INT,LONG",
    "LONG,INT",
    "INT,DOUBLE",
    "FLOAT,DOUBLE",
    "INT,STRING",
    "STRING,LONG",
    "LONG,BIG_DECIMAL"
  })
  void aValueOfAColumnsEarlierTypeIsConverted(String before, String after) {
    try (EmbeddedTable table = TestTable.totals().column("v " + before).open(directory)) {
      send(table, "id", "a", "ts", 1, "v", 7);
      table.updateSchema(TestTable.totals().column("v " + after).schema());
      table.commit();
      send(table, "id", "a", "ts", 2);
      send(table, "id", "b", "ts", 2, "v", 8);
      send(table, "id", "a", "ts", 3);
      assertThat(table.rows())
          .extracting(row -> row.get("id") + "=" + Double.parseDouble(row.get("v").toString()))
          .containsExactly("b=8.0", "a=7.0");
    }
  }

  @Test
  void oneThatDoesNotFitTheNewTypeRefusesTheEventThatWouldCarryIt() {
    try (EmbeddedTable table = TestTable.totals().column("v LONG").open(directory)) {
      send(table, "id", "a", "ts", 1, "v", 1L << 40);
      table.updateSchema(TestTable.totals().column("v INT").schema());
      table.commit();
      assertThat(table.ingest(row("id", "a", "ts", 2)).reason()).contains("'v'");
      send(table, "id", "b", "ts", 2, "v", 8);
      assertRows(table, row("id", "a", "ts", 1, "v", 1L << 40), row("id", "b", "ts", 2, "v", 8));
    }
  }

  @ParameterizedTest
  @CsvSource({"FULL,NONE", "FULL,SYNC", "PARTIAL,NONE", "PARTIAL,SNAPSHOT"})
  void aMapIsConvertedOrRefusedBeforeItsKeyMoves(String mode, String view) {
    TestTable definition =
        new TestTable(mode, "id STRING", "ts LONG")
            .upsert("consistencyMode", view)
            .indexing("noDictionaryColumns", List.of("m"));
    definition
        .schema()
        .addField(
            new ComplexFieldSpec(
                "m",
                DataType.MAP,
                true,
                Map.of(
                    "key",
                    new DimensionFieldSpec("key", DataType.STRING, true),
                    "value",
                    new DimensionFieldSpec("value", DataType.STRING, true))));
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 1, "m", Map.of(1, "x"));
      for (Object bad : List.of(Map.of(1, "x", "1", "y"), "[1]", 5)) {
        assertThat(table.ingest(row("id", "a", "ts", 2, "m", bad)).refused())
            .as("%s", bad)
            .isTrue();
      }
      send(table, "id", "b", "ts", 2, "m", Map.of("k", "b"));
      table.commit();
      assertRows(
          table,
          row("id", "a", "ts", 1, "m", Map.of("1", "x")),
          row("id", "b", "ts", 2, "m", Map.of("k", "b")));
    }
  }

  @Test
  void aRowThatPinotFailsToWriteAllTheSameStopsTheConsumer() {
    try (EmbeddedTable table =
        new TestTable("FULL", "id STRING", "ts LONG", "v LONG").open(directory)) {
      send(table, "id", "a", "ts", 1, "v", 1);
      GenericRow unwritable = table.consuming().transform(row("id", "a", "ts", 2)).get(0);
      unwritable.putValue("v", "no number");
      assertThatThrownBy(() -> table.consuming().getSegment().index(unwritable, null))
          .isInstanceOf(ClassCastException.class);
      assertThatThrownBy(() -> table.ingest(row("id", "b", "ts", 2, "v", 2)))
          .isInstanceOf(ConsumptionStoppedError.class);
      table.abort();
      assertRows(table, row("id", "a", "ts", 1, "v", 1), row("id", "b", "ts", 2, "v", 2));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEmbeddingIsStoredAndCarriedAsOnStock(boolean raw) {
    List<Float> embedding = IntStream.range(0, 1536).mapToObj(i -> i / 4f).toList();
    TestTable definition =
        TestTable.totals()
            .column("v FLOAT[]")
            .indexing("noDictionaryColumns", raw ? List.of("v") : List.of());
    Map<String, Object> event = row("id", "a", "ts", 1, "n", 1, "v", embedding);
    try (EmbeddedTable stock =
            EmbeddedTable.open(
                definition.stock(), definition.schema(), directory.resolve("stock"));
        EmbeddedTable table = definition.open(directory.resolve("kit"))) {
      // The released 1.6.0 refuses it before any manager sees it.
      boolean refused = stock.ingest(event).refused();
      if (PinotRelease.running() == PinotRelease.V1_5) {
        assertThat(refused).isFalse();
      }
      assertThat(table.ingest(event).refused()).isEqualTo(refused);
      send(table, "id", "a", "ts", 2, "n", 1);
      table.commit();
      send(table, "id", "a", "ts", 3, "n", 1);
      assertRows(
          table,
          refused
              ? row("id", "a", "ts", 3, "n", 2, "v", null)
              : row("id", "a", "ts", 3, "n", 3, "v", embedding));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "transform.d | needsALibrary(n)",
        "mergeIf | needsALibrary(n) > 0",
        "merge.n | expr: needsALibrary(n)"
      })
  void aMissingClassStopsTheConsumerAndRefusesNothing(String setting, String expression) {
    try (EmbeddedTable table =
        TestTable.totals().column("d LONG").setting(setting, expression).open(directory)) {
      send(table, "id", "a", "ts", 1, "n", 1);
      TestFunctions.failOnce();
      assertThatThrownBy(() -> table.ingest(row("id", "a", "ts", 2, "n", 1)))
          .isInstanceOf(NoClassDefFoundError.class);
      assertThat(Arrays.stream(RefusalCause.values()).mapToLong(statsOf(table)::refused))
          .containsOnly(0L);
      table.abort();
      assertThat(table.rows()).extracting(row -> row.get("ts")).containsExactly(2L);
    }
  }
}
