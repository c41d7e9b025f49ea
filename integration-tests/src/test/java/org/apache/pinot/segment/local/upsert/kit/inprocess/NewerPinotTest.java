package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.statsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.inprocess.function.TestFunctions;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.spi.config.table.FieldConfig;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.ComplexFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.JsonUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Pinot 1.6 adds. */
@EnabledIf("runsOnIt")
class NewerPinotTest {
  private static final String LOW = "00000000-0000-0000-8000-00000000000a";
  private static final String MIDDLE = "7fffffff-0000-0000-0000-00000000000b";
  private static final String HIGH = "f0000000-0000-0000-0000-00000000000c";

  @TempDir Path directory;

  static boolean runsOnIt() {
    return Feature.NEWER_TYPES.isPresent();
  }

  private static TestTable transforming(String function) {
    return TestTable.totals()
        .column("d LONG")
        .column("gone BOOLEAN")
        .upsert("deleteRecordColumn", "gone")
        .upsert(
            "postPartialUpsertTransformConfigs",
            List.of(Map.of("columnName", "d", "transformFunction", function)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void pinotsTransformsRunOnMergedRowsOnly(boolean onKit) {
    TestTable definition = transforming("times(n, 2)");
    try (EmbeddedTable table =
        EmbeddedTable.open(
            onKit ? definition.kit() : definition.stock(), definition.schema(), directory)) {
      send(table, "id", "a", "ts", 1, "n", 1);
      assertRows(table, row("id", "a", "ts", 1, "n", 1));
      table.commit();
      send(table, "id", "a", "ts", 2, "n", 2);
      send(table, "id", "a", "ts", 1, "n", 50);
      assertRows(table, row("id", "a", "ts", 2, "n", 3, "d", 6));
      send(table, "id", "a", "ts", 3, "gone", true);
      send(table, "id", "a", "ts", 4, "n", 7);
      assertRows(table, row("id", "a", "ts", 4, "n", 7));
    }
  }

  @Test
  void theyRunAfterTheKitsOwnAndOnLateMerges() {
    try (EmbeddedTable table =
        transforming("times(e, 2)")
            .column("e LONG")
            .setting("transform.e", "n + 100")
            .setting("lateEvents", "merge")
            .open(directory)) {
      send(table, "id", "a", "ts", 5, "n", 1);
      send(table, "id", "a", "ts", 1, "n", 2);
      assertRows(table, row("id", "a", "ts", 5, "n", 3, "e", 103, "d", 206));
    }
  }

  @Test
  void oneThatFailsRefusesTheEventAndAMissingClassDoesNot() {
    try (EmbeddedTable table =
        transforming("needsALibrary(text)").column("text STRING").open(directory)) {
      send(table, "id", "a", "ts", 1, "n", 1);
      assertThat(table.ingest(row("id", "a", "ts", 2, "n", 1, "text", "x")).reason())
          .contains("postPartialUpsertTransformConfigs");
      assertThat(statsOf(table).refused(RefusalCause.EXPRESSION_FAILED)).isOne();
      TestFunctions.failOnce();
      assertThatThrownBy(() -> table.ingest(row("id", "a", "ts", 3, "n", 1, "text", "5")))
          .isInstanceOf(NoClassDefFoundError.class);
      table.abort();
      assertRows(table, row("id", "a", "ts", 3, "n", 2, "text", "5", "d", 5));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"NONE", "SYNC", "SNAPSHOT"})
  void skipUpsertDeleteShowsTombstonesAndNoOlderRow(String view) {
    TestTable definition =
        new TestTable("FULL", "id STRING", "ts LONG", "gone BOOLEAN")
            .upsert("deleteRecordColumn", "gone")
            .upsert("consistencyMode", view);
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 1);
      send(table, "id", "a", "ts", 2, "gone", true);
      table.commit();
      send(table, "id", "b", "ts", 3);
      assertThat(table.query("SET skipUpsertDelete=true; SELECT ts FROM t ORDER BY ts").getRows())
          .extracting(row -> row[0])
          .containsExactly(2L, 3L);
      assertRows(table, row("id", "b", "ts", 3));
    }
  }

  @ParameterizedTest
  @EnumSource(HashFunction.class)
  void aUuidIsAKey(HashFunction function) {
    try (EmbeddedTable table =
        new TestTable("FULL", "id UUID", "ts LONG")
            .upsert("hashFunction", function)
            .open(directory)) {
      send(table, "id", LOW, "ts", 1);
      send(table, "id", HIGH, "ts", 1);
      table.commit();
      send(table, "id", HIGH, "ts", 2);
      table.restart();
      assertRows(table, row("id", LOW, "ts", 1), row("id", HIGH, "ts", 2));
    }
  }

  static Stream<Arguments> rules() {
    return Stream.of(
            List.of("UUID", HIGH, LOW, MIDDLE),
            List.of("BYTES", "f0", "00", "7fff"),
            List.of("BIG_DECIMAL", "10.5", "-1", "2.25"))
        .flatMap(
            each -> {
              String type = each.get(0);
              List<String> sent = each.subList(1, 4);
              return Stream.of(
                  Arguments.of(type, "overwrite", sent, sent.get(2)),
                  Arguments.of(type, "force_overwrite", sent, sent.get(2)),
                  Arguments.of(type, "ignore", sent, sent.get(0)),
                  Arguments.of(type, "max", sent, sent.get(0)),
                  Arguments.of(type, "min", sent, sent.get(1)),
                  Arguments.of(
                      type,
                      "expr: CASE WHEN x < prev.x OR prev.x IS NULL THEN x ELSE prev.x END",
                      sent,
                      sent.get(1)),
                  Arguments.of(type + "[]", "ignore", sent, sent.subList(0, 1)),
                  Arguments.of(type + "[]", "append", sent, sent),
                  Arguments.of(type + "[]", "union(limit=2)", sent, sent.subList(1, 3)),
                  Arguments.of(
                      type + "[]", "union", sent, List.of(sent.get(1), sent.get(2), sent.get(0))));
            });
  }

  @ParameterizedTest
  @MethodSource("rules")
  void everyRuleThatFitsMergesTheNewTypes(
      String type, String rule, List<String> sent, Object expected) {
    for (boolean raw : List.of(false, true)) {
      TestTable definition =
          new TestTable("PARTIAL", "id UUID", "ts LONG", "x " + type)
              .setting("merge.x", rule)
              .upsert("enableCommitTimeCompaction", true)
              .indexing("noDictionaryColumns", raw ? List.of("id", "x") : List.of());
      try (EmbeddedTable table = definition.open(directory.resolve("raw " + raw))) {
        for (int i = 0; i < sent.size(); i++) {
          send(
              table,
              "id",
              LOW,
              "ts",
              i,
              "x",
              type.endsWith("[]") ? List.of(sent.get(i)) : sent.get(i));
          if (i > 0) {
            table.commit();
          }
        }
        assertRows(table, row("id", LOW, "ts", 2, "x", expected));
      }
    }
  }

  @Test
  void aUuidIdentifiesEventsAndReadsAsTextInExpressions() {
    TestTable definition =
        TestTable.totals()
            .column("event UUID")
            .column("state BYTES")
            .indexing("noDictionaryColumns", List.of("state"))
            .column("text STRING")
            .column("copy UUID")
            .setting("eventId.column", "event")
            .setting("stateColumn", "state")
            .setting("mergeIf", "event != '" + MIDDLE + "'")
            .setting("transform.text", "event")
            .setting("transform.copy", "text");
    try (EmbeddedTable table = definition.open(directory)) {
      for (String event : List.of(LOW, HIGH, LOW, MIDDLE)) {
        send(table, "id", "a", "ts", 1, "n", 1, "event", event);
        table.commit();
      }
      assertThat(table.rows())
          .singleElement()
          .satisfies(
              row ->
                  assertThat(row)
                      .containsEntry("n", 2L)
                      .containsEntry("text", HIGH)
                      .containsEntry("copy", HIGH));
    }
  }

  @Test
  void anOpenStructIsRefusedAtTheStartOfAPartialTable() {
    TestTable definition = TestTable.totals();
    definition
        .schema()
        .addField(new ComplexFieldSpec("extra", DataType.valueOf("OPEN_STRUCT"), true, Map.of()));
    assertThatThrownBy(() -> definition.open(directory))
        .hasMessageContaining("extra: a PARTIAL table cannot merge an OPEN_STRUCT");
  }

  @Test
  void aRawColumnMayHaveADictionaryForItsOtherIndexes() {
    TestTable definition = TestTable.totals();
    TableConfig config = definition.kit();
    ObjectNode indexes = JsonUtils.newObjectNode();
    indexes.putObject("dictionary");
    indexes.putObject("inverted");
    config.setFieldConfigList(
        Stream.of("id", "ts", "n")
            .map(
                column ->
                    new FieldConfig.Builder(column)
                        .withEncodingType(FieldConfig.EncodingType.RAW)
                        .withIndexes(indexes)
                        .build())
            .toList());
    try (EmbeddedTable table = EmbeddedTable.open(config, definition.schema(), directory)) {
      table.upload(
          table.uploadedName("x"),
          List.of(row("id", "b", "ts", 2, "n", 20), row("id", "a", "ts", 1, "n", 10)),
          1);
      DataSource key = table.segments().get(0).getDataSource("id");
      assertThat(key.getDictionary()).isNotNull();
      assertThat(key.getForwardIndex().isDictionaryEncoded()).isFalse();
      send(table, "id", "a", "ts", 3, "n", 1);
      assertRows(table, row("id", "a", "ts", 3, "n", 11), row("id", "b", "ts", 2, "n", 20));
    }
  }
}
