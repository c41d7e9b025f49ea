package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.utils.JsonUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckTest {
  @TempDir Path directory;

  private Tool check(TestTable table) {
    return Tool.run("check", table.save(directory));
  }

  private Tool change(TestTable old, TestTable next) {
    return Tool.run(
        "check",
        next.save(directory.resolve("new")),
        "--against",
        old.save(directory.resolve("old")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s",
        "\ufeff%s\r\n",
        "{\"REALTIME\": %s}",
        "{\"tableName\": \"orders\", \"realtime\": %s, \"schema\": %s}"
      })
  void takesAConfigInEveryShape(String shape) throws IOException {
    TestTable table = new TestTable();
    Path file = table.save(directory).resolve("other.json");
    Files.writeString(file, shape.formatted(table.config, table.schema));
    if (shape.contains("schema")) {
      Files.delete(directory.resolve("schema.json"));
    }
    assertThat(Tool.run("check", "--table", file))
        .isEqualTo(new Tool(0, "orders_REALTIME: 0 errors, 0 warnings\n", ""));
  }

  @Test
  void takesAConfigAsPinotWritesItBack() throws IOException {
    TestTable table = new TestTable().partial();
    Files.writeString(
        table.save(directory).resolve("table.json"),
        "{\"REALTIME\": "
            + JsonUtils.jsonNodeToObject(table.config, TableConfig.class).toJsonString()
            + "}");
    assertThat(Tool.run("check", directory, "--pinot", PinotRelease.running()).out())
        .contains("0 errors, 0 warnings");
  }

  @Test
  void listsEveryProblemWithItsRemedy() {
    TestTable table = new TestTable().partial("index.maxMemry", "1GB").column("blob", "BYTES");
    table.config.remove("routing");
    table.config.putObject("tableIndexConfig");
    table.schema.put("schemaName", "order");
    table.upsert.put("deleteRecordColum", "gone");
    table
        .upsert
        .putArray("postPartialUpsertTransformConfigs")
        .addObject()
        .put("columnName", "due")
        .put("transformFunction", "sub(price, paid)");
    Tool run = check(table);
    assertThat(run.out())
        .contains(
            "\"instanceSelectorType\": \"strictReplicaGroup\"",
            "nullHandlingEnabled",
            "Name it orders",
            "Did you mean deleteRecordColumn?",
            "\"transform.due\": \"sub(price, paid)\"",
            "index.maxMemory",
            "noDictionaryColumns");
    assertThat(run.status()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "metadataManagerClass, org.example.Manager, neither the kit's manager nor Pinot's",
    "partialUpsertMergerClass, org.example.Merger, UPSERT_KIT_CLASSPATH",
    "mode, NONE, not an upsert table"
  })
  void refusesWhatNoServerCouldRun(String field, String value, String message) {
    TestTable table = new TestTable().partial();
    table.upsert.put(field, value);
    Tool run = check(table);
    assertThat(run.out()).contains(message);
    assertThat(run.status()).isEqualTo(1);
  }

  @Test
  void warnsOfConsumptionOutOfOrderOnlyOnPinotsOwnManager() {
    TestTable table = new TestTable().partial();
    table.config.withObject("/ingestionConfig/streamIngestionConfig").retain("streamConfigMaps");
    assertThat(check(table).out()).contains("0 errors, 0 warnings");
    table.upsert.put("metadataManagerClass", TestTable.STOCK_MANAGER);
    assertThat(check(table).out()).contains("enforceConsumptionInOrder");
  }

  @Test
  void warnsOfASortedColumnThatReordersTies() {
    TestTable table = new TestTable();
    table.upsert.remove("enableCommitTimeCompaction");
    table.config.withObject("/tableIndexConfig").putArray("sortedColumn").add("order_id");
    assertThat(check(table).out()).contains("0 errors, 0 warnings");
    table.config.withObject("/tableIndexConfig").putArray("sortedColumn").add("status");
    assertThat(check(table).out()).contains("stays unsorted", "0 errors, 1 warning");
  }

  @Test
  void warnsThatAnOfflineTableExpiresNoKey() {
    TestTable table = new TestTable();
    table.config.put("tableType", "OFFLINE").remove("ingestionConfig");
    table.upsert.put("metadataTTL", 100).put("snapshot", "ENABLE");
    assertThat(check(table).out())
        .contains("warning: upsertConfig.metadataTTL", "no key can safely expire");
  }

  @Test
  void aWarningAloneDoesNotFail() {
    TestTable table = new TestTable();
    table.upsert.remove("metadataManagerClass");
    Tool run = check(table);
    assertThat(run.out()).contains("warning: upsertConfig.metadataManagerClass");
    assertThat(run.status()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"tableName\": \"a\",}|line 1",
        "{\"tableName\": \"a\", \"tableName\": \"b\"}|Duplicate field 'tableName'",
        "{\"schemaName\": \"a\"}|looks like a schema",
        "{\"tableName\": \"a\", \"upsertConfig\": {\"mode\": \"HALF\"}}|upsertConfig.mode",
        "[]|exactly one JSON object"
      })
  void anUnreadableConfigNamesTheCause(String text, String message) throws IOException {
    Files.writeString(new TestTable().save(directory).resolve("table.json"), text);
    Tool run = Tool.run("check", directory);
    assertThat(run.err()).contains("table.json", message).hasLineCount(1);
    assertThat(run.status()).isEqualTo(2);
  }

  @Test
  void aNewColumnOrThresholdIsSafe() {
    assertThat(
            change(
                    new TestTable().partial(),
                    new TestTable().partial().flushEvery(9).column("note", "STRING"))
                .out())
        .contains("is safe");
  }

  @Test
  void aNewManagerNeedsARestart() {
    TestTable stock = new TestTable().partial();
    stock.upsert.remove("metadataManagerClass");
    Tool run = change(stock, new TestTable().partial());
    assertThat(run.out()).contains("metadataManagerClass: unset", "restart the servers one by one");
    assertThat(run.status()).isZero();
  }

  @Test
  void aNewHashFunctionOrKeyNeedsANewTable() {
    TestTable hashed = new TestTable();
    hashed.upsert.put("hashFunction", "MURMUR3");
    for (TestTable next : List.of(hashed, new TestTable().key("order_id", "status"))) {
      Tool run = change(new TestTable(), next);
      assertThat(run.out()).contains("needs a new table");
      assertThat(run.status()).isEqualTo(1);
    }
  }

  @Test
  void aSettingInTheWrongPlaceIsAnError() {
    TestTable table = new TestTable().partial();
    table.upsert.put("lateEvents", "merge");
    table.config.put("deleteRecordColumn", "gone");
    assertThat(check(table).out())
        .contains("Move it to upsertConfig.metadataManagerConfigs", "Move it into upsertConfig")
        .contains("2 errors");
  }

  @Test
  void anOfflineTableNeedsNoTimeColumnAndTakesNoMergeSettings() {
    TestTable table = new TestTable().partial("merge.paid", "max");
    table.config.put("tableType", "OFFLINE").remove("ingestionConfig");
    table.config.withObjectProperty("segmentsConfig").remove("timeColumnName");
    assertThat(check(table).out()).contains("error: merge.paid: an OFFLINE table");
  }

  @Test
  void aWrongValueIsNamedByItsPlaceInPlainWords() {
    TestTable table = new TestTable();
    table.upsert.put("mode", "partial");
    assertThat(check(table).err())
        .contains("table.json: upsertConfig.mode: cannot take String \"partial\"", "PARTIAL");
  }

  @ParameterizedTest
  @CsvSource({
    "Merge.PAID, MAX, is safe",
    "merge.paid, min, neither a pause nor a restart",
    "index.maxMemory, 1GB, with consumption paused"
  })
  void aSettingIsJudgedByWhatItDoes(String setting, String value, String verdict) {
    TestTable old = new TestTable().partial("merge.paid", "max");
    assertThat(change(old, new TestTable().partial(setting, value)).out()).contains(verdict);
  }

  @Test
  void anIndexSettingNeedsOnlyARestart() {
    assertThat(
            change(new TestTable().partial(), new TestTable().partial("index.maxMemory", "1GB"))
                .out())
        .contains("restart the servers one by one");
  }

  @Test
  void aColumnThatPinotCannotConsumeIsAnError() {
    assertThat(check(new TestTable().column("blobs", "BYTES[]")).out())
        .contains("error: blobs: Pinot 1.5 cannot consume a multi-value BYTES column");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.5", "1.6"})
  void anotherPartitionCountOrDeleteColumnNeedsANewTable(String release) {
    Function<Integer, TestTable> partitioned =
        count -> {
          TestTable table = new TestTable().column("gone", "BOOLEAN").column("left", "BOOLEAN");
          table
              .config
              .withObject("/tableIndexConfig/segmentPartitionConfig/columnPartitionMap/order_id")
              .put("functionName", "Murmur")
              .put("numPartitions", count);
          table.upsert.put("deleteRecordColumn", "gone");
          return table;
        };
    Path old = partitioned.apply(4).save(directory.resolve("old"));
    TestTable otherDeletes = partitioned.apply(4);
    otherDeletes.upsert.put("deleteRecordColumn", "left");

    for (TestTable changed : List.of(partitioned.apply(8), otherDeletes)) {
      assertThat(
              Tool.run("check", changed.save(directory), "--against", old, "--pinot", release)
                  .out())
          .contains("needs a new table");
    }
  }
}
