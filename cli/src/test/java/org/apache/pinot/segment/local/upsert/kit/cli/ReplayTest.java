package org.apache.pinot.segment.local.upsert.kit.cli;

import static java.util.stream.Collectors.joining;
import static org.apache.pinot.segment.local.upsert.kit.cli.TestTable.event;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {
  @TempDir Path directory;

  private Tool replay(TestTable table, String events, Object... options) {
    return Tool.runWith(
        events,
        Stream.concat(
                Stream.of("replay", table.save(directory), "--events", "-"), Stream.of(options))
            .toArray());
  }

  private static String updates(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> event("k" + i % 2, i, "'paid':1"))
        .collect(joining());
  }

  @Test
  void commitsAtTheThresholdAndSummarizesOnStandardError() {
    Tool run =
        replay(
            new TestTable().flushEvery(5),
            updates(11),
            "--query",
            "SELECT COUNT(*), SUM(paid) FROM orders",
            "--format",
            "CSV");
    assertThat(run.lines()).containsExactly("count(*),sum(paid)", "2,2");
    assertThat(run.err())
        .contains("11 events: 0 refused", "2 keys, 2 committed segments, 6 rows removed")
        .containsPattern("off-heap index: [1-9]");
    assertThat(run.status()).isZero();
  }

  @Test
  void aBadLineIsNamedAndCostsOnlyItself() {
    Tool run =
        replay(
            new TestTable(),
            event("a", 1, "'paid':1")
                + "\n{\"order_id\":\n"
                + event("b", 1, "'paid':'much'")
                + "[1]\n"
                + event("c", 1, "'paid':3"),
            "--format",
            "csv");
    assertThat(run.lines()).hasSize(3);
    assertThat(run.err())
        .contains(
            "line 3: bad JSON", "line 5: an event must be a JSON object", "5 events: 3 refused")
        .containsPattern("line 4: .*paid.*much");
    assertThat(run.status()).isEqualTo(1);
  }

  @Test
  void textStaysTextInEveryFormat() throws IOException {
    String events =
        event("a", 1, "'status':'=1+1','event_id':'x,\\'y\\'\\u001b[2J\\n'")
            + event("b", 1, "'status':'+47 555','event_id':''");
    assertThat(replay(new TestTable(), events, "--format", "csv").out())
        .contains("a,'=1+1,\"x,\"\"y\"\"\u001b[2J\n\",,", "b,+47 555,\"\",,");
    assertThat(replay(new TestTable(), events).out()).contains("x,\"y\"\\u001B[2J\\n");
    JsonNode first =
        JsonText.MAPPER.readTree(replay(new TestTable(), events, "--format", "json").out()).get(0);
    assertThat(first.get("status").asText()).isEqualTo("=1+1");
    assertThat(first.get("paid").isNull()).isTrue();
  }

  @Test
  void restartsKeepTheAnswerAndCountNoEventTwice() {
    TestTable table = new TestTable().partial().flushEvery(4);
    table.upsert.putObject("partialUpsertStrategies").put("paid", "INCREMENT");
    String events = updates(8) + event("k0", 0, "'paid':1") + event("k0", 9, "'paid':1");
    Tool run =
        replay(
            table,
            events,
            "--restart-every",
            3,
            "--query",
            "SELECT SUM(paid) FROM orders",
            "--format",
            "csv");
    assertThat(run.lines()).containsExactly("sum(paid)", "9");
    assertThat(run.err()).contains("3 restarts, none of which", "0 refused, 1 late and skipped");
  }

  @Test
  void aRestartThatChangesRowsIsReported() {
    // Once a delete is forgotten, an older event revives the key, until a load sees both rows.
    TestTable table = new TestTable().column("gone", "BOOLEAN").flushEvery(2);
    table.upsert.put("deleteRecordColumn", "gone").put("deletedKeysTTL", 60_000);
    String events =
        event("a", 1, "'gone':true")
            + event("b", 9, "'paid':1")
            + event("a", 0, "'paid':2")
            + event("c", 1, "'paid':1");
    Tool run = replay(table, events, "--restart-every", 4);
    assertThat(run.err()).contains("line 4: the restart after this event changed the rows");
    assertThat(run.status()).isEqualTo(1);
  }

  @Test
  void explainFollowsOneCompositeKey() {
    String events =
        event("a", 5, "'shop':7,'paid':1")
            + event("a", 6, "'shop':8,'paid':2")
            + event("a", 4, "'shop':7,'paid':3")
            + event("a", 7, "'shop':7,'paid':'x'");
    Tool run =
        replay(
            new TestTable().column("shop", "INT").key("order_id", "shop"),
            events,
            "--explain",
            "a,7");
    assertThat(run.lines())
        .filteredOn(line -> line.startsWith("line"))
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("line 1: applied: the key's first row"),
            line -> assertThat(line).startsWith("line 3: skipped: it is older"),
            line -> assertThat(line).startsWith("line 4: refused:"));
  }

  @Test
  void compareFindsNothingWhereStockIsRight() {
    Tool run = replay(new TestTable().flushEvery(3), updates(7), "--compare", "--format", "csv");
    assertThat(run.lines()).hasSize(1);
    assertThat(run.err()).contains("Stock and the kit agree", "of heap", "off the heap", " ms");
  }

  @Test
  void anOfflineTableTakesItsEventsAsUploads() {
    TestTable table = new TestTable();
    table.config.put("tableType", "OFFLINE").remove("ingestionConfig");
    Tool run = replay(table, updates(5) + event("z", 1, "'paid':'x'"), "--format", "csv");
    assertThat(run.lines()).hasSize(3);
    assertThat(run.err()).contains("line 6: ", "2 keys, 1 committed segment");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--query|SELECT nope FROM orders|Unknown column 'nope'",
        "--query|SELEC 1|the query failed",
        "--query|DELETE FROM orders|must be one SELECT",
        "--format|xml|--format",
        "--restart-every|0|not a whole number",
        "--schema|missing.json|there is no such file"
      })
  void aMistakeGetsAMessageAndNoStackTrace(String option, String value, String message) {
    Tool run = replay(new TestTable(), "", option, value);
    assertThat(run.err()).contains(message).doesNotContain("\tat ");
    assertThat(run.out()).isEmpty();
    assertThat(run.status()).isEqualTo(2);
  }

  @Test
  void fieldsThatTheTableDoesNotReadAreNamed() {
    assertThat(replay(new TestTable(), event("a", 1, "'Paid':1,'remark':'x'")).err())
        .contains("does not read: Paid (it reads paid), remark");
  }

  @Test
  void inputInAnotherFormatStopsEarly() {
    Tool run = replay(new TestTable(), "a,1\n".repeat(1000));
    assertThat(run.err()).contains("give JSON objects").hasLineCount(4);
    assertThat(run.status()).isEqualTo(2);
  }

  @Test
  void explainNamesNoRuleThatPinotsManagerIgnores() {
    TestTable table = new TestTable().partial("merge.paid", "increment");
    table.upsert.put("metadataManagerClass", TestTable.STOCK_MANAGER);
    assertThat(replay(table, updates(3), "--explain", "k0").out())
        .contains("overwrite")
        .doesNotContain("increment");
  }

  @Test
  void explainSaysWhyTheKitSkippedAnEvent() {
    TestTable table = TestTable.example("orders").partial("mergeIf", "paid < 5");
    String events = event("a", 1, "'event_id':'x','paid':1").repeat(2) + event("a", 2, "'paid':9");
    assertThat(replay(table, events, "--explain", "a").out())
        .contains("line 2: skipped: its event id was seen", "line 3: skipped: mergeIf");
  }

  @Test
  void compareGivesStockTheStrategyOfAColumnInAGroup() {
    TestTable table =
        new TestTable().partial("sequence.updated_at", "paid", "merge.paid", "increment");
    assertThat(replay(table, updates(6), "--compare").err()).contains("Stock and the kit agree");
  }

  @Test
  void theStateIsHiddenFromRowsSpelledOutForAKeyAndCountedInAPlan() {
    Path wallet = Tool.example("wallet");

    assertThat(Tool.run("replay", wallet).out()).contains("balance").doesNotContain("state");
    assertThat(Tool.run("replay", wallet, "--explain", "W-1").out())
        .contains("event ids 1, 3, 5 to 6");
    assertThat(Tool.run("plan", Tool.example("orders"), "--keys", "1M").err())
        .contains("335 B in a busy key's");
  }

  @Test
  void aDecimalOfAnyScaleThatPinotStoresIsPrinted() throws IOException {
    Path table = new TestTable().column("x", "BIG_DECIMAL").save(directory);
    Files.writeString(
        table.resolve("events.jsonl"),
        "{\"order_id\":\"a\",\"updated_at\":1767261600000,\"x\":\"1e-10800\"}");

    assertThat(Tool.run("replay", table, "--format", "json").out())
        .contains("0." + "0".repeat(10_799) + "1");
  }
}
