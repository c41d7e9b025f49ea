package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.UploadedRealtimeSegmentName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BackfillTest {
  private static final long START = 1_767_261_600_000L;

  @TempDir Path directory;

  @AfterEach
  void restoreBuffers() {
    System.clearProperty("upsertkit.bufferBytes");
  }

  private Tool backfill(Path table, Object... arguments) {
    return Tool.run(
        ArrayUtils.addAll(
            new Object[] {
              "backfill", table, "--partitions", 3, "--out", directory.resolve("out"), "--events"
            },
            arguments));
  }

  private String rows(Path table, Object... arguments) {
    Tool run = Tool.run(ArrayUtils.insert(0, arguments, "replay", table, "--format", "csv"));
    assertThat(run.status()).as(run.err()).isLessThan(2);
    return run.out();
  }

  private String loadedRows(Path table, Object... arguments) {
    return rows(table, ArrayUtils.insert(0, arguments, "--segments", directory.resolve("out")));
  }

  private Path write(String name, List<String> lines) throws IOException {
    return Files.write(directory.resolve(name), lines);
  }

  @ParameterizedTest
  @MethodSource("org.apache.pinot.segment.local.upsert.kit.cli.ExamplesTest#examples")
  void everyExampleGivesTheRowsOfItsReplay(String example) {
    Path table = Tool.example(example);

    Tool run = backfill(table, table.resolve("events.jsonl"));

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(loadedRows(table)).isEqualTo(rows(table));
  }

  /** Hot keys, ties, late events, repeats and deletes, late ones too. */
  private static List<String> traffic(long seed, int count) {
    Random random = new Random(seed);
    List<String> events = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int key = random.nextInt(3) == 0 ? random.nextInt(2) : random.nextInt(40);
      long time =
          START + 1000L * (i / 2 - (random.nextInt(5) == 0 ? random.nextInt(i + 1) / 2 : 0));
      events.add(
          i > 0 && random.nextInt(10) == 0
              ? events.get(random.nextInt(i))
              : "{'order_id':'k%d','updated_at':%d,'event_id':'e%d','paid':%d,'price':%s,'status':%s,'tags':['t%d'],'gone':%b}"
                  .formatted(
                      key,
                      time,
                      i,
                      random.nextInt(100),
                      random.nextBoolean() ? null : random.nextInt(900),
                      random.nextBoolean() ? null : "'s" + i + "'",
                      i % 7,
                      random.nextInt(120) == 0)
                  .replace('\'', '"'));
    }
    return events;
  }

  private static TestTable tableOf(String kind) {
    TestTable table =
        (kind.equals("ids") || kind.equals("erase") ? TestTable.example("orders") : new TestTable())
            .column("tags", "STRING[]")
            .column("gone", "BOOLEAN")
            .flushEvery(400);
    table.upsert.put("deleteRecordColumn", "gone");
    switch (kind) {
      case "ids" -> table.partial("merge.tags", "latest(limit=3)");
      case "erase" ->
          table.partial("deletes", "erase", "merge.tags", "append(limit=4)", "mergeIf", "paid > 5");
      case "strategies" -> table.partial("merge.paid", "increment", "merge.tags", "union");
      default ->
          table
              .config
              .withObjectProperty("tableIndexConfig")
              .putArray("sortedColumn")
              .add("order_id");
    }
    table
        .config
        .withObjectProperty("tableIndexConfig")
        .putArray("noDictionaryColumns")
        .add("state");
    return table;
  }

  @ParameterizedTest
  @ValueSource(strings = {"ids", "erase", "strategies", "full"})
  void aStreamCanBeCutAnywhereIntoABackfillAndTheRest(String kind) throws IOException {
    System.setProperty("upsertkit.bufferBytes", "30000");
    Path table = tableOf(kind).save(directory);
    List<String> events = traffic(kind.hashCode(), 2500);

    assertThat(backfill(table, write("history.jsonl", events.subList(0, 1700))).status()).isZero();

    assertThat(loadedRows(table, "--events", write("live.jsonl", events.subList(1700, 2500))))
        .contains("k39")
        .isEqualTo(rows(table, "--events", write("all.jsonl", events)));
  }

  @Test
  void filesInAnyOrderThatRepeatEventsCountEachOnceWithoutIds() throws IOException {
    Path table = new TestTable().partial("merge.paid", "increment").save(directory);
    IntFunction<String> event =
        minute -> TestTable.event("k" + minute % 3, minute, "'paid':" + minute).strip();
    Path even =
        write(
            "even.jsonl", IntStream.range(0, 60).filter(i -> i % 2 == 0).mapToObj(event).toList());
    Path odd =
        write("odd.jsonl", IntStream.range(0, 60).filter(i -> i % 2 == 1).mapToObj(event).toList());
    Path end = write("end.jsonl", IntStream.range(50, 70).mapToObj(event).toList());

    assertThat(backfill(table, end, odd, even).out()).contains("80 events: 0 refused, 10 repeated");

    assertThat(loadedRows(table, "--query", "SELECT SUM(paid) FROM orders"))
        .endsWith("\n" + 69 * 70 / 2 + "\n");
    assertThat(backfill(table, even, end, odd).out()).contains("holds these segments already");
    assertThat(backfill(table, even).err()).contains("holds the segments of other events");
  }

  @Test
  void aKeyLargerThanItsMemoryKeepsAllItsIds() throws IOException {
    Path table = TestTable.example("orders").partial("merge.status", "ignore").save(directory);
    List<String> events =
        IntStream.range(0, 60_000)
            .mapToObj(
                i ->
                    TestTable.event("hot", i, "'paid':1,'event_id':'" + "e".repeat(100) + i + "'")
                        .strip())
            .toList();

    assertThat(
            backfill(table, write("a.jsonl", events), write("b.jsonl", events.subList(0, 9000)))
                .out())
        .contains("9,000 repeated");

    assertThat(
            loadedRows(
                table,
                "--events",
                write("again.jsonl", events.subList(0, 500)),
                "--query",
                "SELECT paid FROM orders"))
        .isEqualTo("paid\n60000\n");
  }

  @Test
  void refusedEventsAreKeptAndTheOthersLoaded() throws IOException {
    Path table = TestTable.example("orders").save(directory);
    Path events =
        write(
            "events.jsonl",
            List.of(
                TestTable.event("a", 1, "'paid':" + Long.MAX_VALUE).strip(),
                TestTable.event("a", 2, "'paid':1").strip(),
                "no JSON",
                TestTable.event("b", 3, "'paid':'lots'").strip(),
                TestTable.event("b", 9_000_000, "'paid':1").strip(),
                TestTable.event("b", 4, "'paid':4").strip()));

    Tool run = backfill(table, events);

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).contains("6 events: 4 refused");
    assertThat(Tool.run("refused", directory.resolve("out/refused.jsonl"), "--format", "csv").out())
        .contains("OVERFLOW,paid,1", "DROPPED_BY_PINOT", "BAD_VALUE", "TOO_FAR_AHEAD");
    assertThat(loadedRows(table, "--query", "SELECT paid FROM orders WHERE order_id = 'b'"))
        .isEqualTo("paid\n4\n");
  }

  @Test
  void aRowWithoutATimeSuchAsASpreadsheetsTotalIsRefused() throws IOException {
    Tool run =
        backfill(
            Tool.example("orders"),
            write("paid.csv", List.of("order_id,paid,updated_at", "a,5,2026-01-01", "Total,5,")));

    assertThat(run.out()).contains("2 events: 1 refused", "1 new key");
    assertThat(run.err()).contains("line 3", "the event has no time");
  }

  @Test
  void anInterruptedRunIsNotReadAndIsFinishedByTheNext() throws IOException {
    Path table = Tool.example("orders");
    Files.createDirectories(directory.resolve("out/backfill__orders__0__20260101T0000Z__half"));
    Files.createFile(directory.resolve("out/_UNFINISHED"));
    assertThat(Tool.run("replay", table, "--segments", directory.resolve("out")).err())
        .contains("has not finished");

    assertThat(backfill(table, table.resolve("events.jsonl"), "--dry-run").out())
        .contains("2 new keys", "A-200: ", "nothing was written");
    assertThat(directory.resolve("out/_UNFINISHED")).exists();
    assertThat(backfill(table, table.resolve("events.jsonl")).status()).isZero();

    assertThat(loadedRows(table)).isEqualTo(rows(table));
  }

  @Test
  void aFolderOfSomethingElseIsLeftAlone() throws IOException {
    Files.createDirectories(directory.resolve("out/photos"));

    assertThat(backfill(Tool.example("orders"), Tool.example("orders").resolve("history")).err())
        .contains("is not empty");
  }

  /**
   * The hashes are the published check values of murmur2, CRC-32 and FNV-1a, without their signs.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "kafka|text|21|1173551340",
        "Murmur|text|foobar|1357151166",
        "librdkafka|text|123456789|3421780262",
        "fnv1a|text|a|468965076",
        "Modulo|text|12345|12345",
        "librdkafka|1234{order_id}9|5678|3421780262"
      })
  void aKeyGoesWhereItsProducerWouldSendIt(String partitioner, String form, String key, long hash)
      throws IOException {
    assertThat(
            partitionOf(
                new TestTable(),
                TestTable.event(key, 0, "'paid':1"),
                "--partitioner",
                partitioner,
                "--message-key",
                form))
        .isEqualTo(hash % 997);
  }

  @Test
  void aCompositeKeyNeedsItsFormSuchAsDebeziums() throws IOException {
    TestTable table = new TestTable().key("order_id", "price");
    String event = TestTable.event("é", 0, "'price':7");
    CRC32 expected = new CRC32();
    expected.update("{\"order_id\":\"é\",\"price\":7}".getBytes(StandardCharsets.UTF_8));

    assertThat(backfill(table.save(directory), write("e.jsonl", List.of(event))).err())
        .contains("--message-key json", "'{order_id}:{price}'");
    assertThat(partitionOf(table, event, "--partitioner", "librdkafka", "--message-key", "json"))
        .isEqualTo(expected.getValue() % 997);
  }

  private long partitionOf(TestTable table, String event, Object... options) throws IOException {
    Tool run =
        Tool.run(
            ArrayUtils.insert(
                0,
                options,
                "backfill",
                table.save(directory),
                "--partitions",
                997,
                "--out",
                directory.resolve("out"),
                "--events",
                write("e.jsonl", List.of(event))));
    assertThat(run.status()).as(run.err()).isZero();
    return new UploadedRealtimeSegmentName(
            directory
                .resolve("out")
                .toFile()
                .list((folder, name) -> name.startsWith("backfill"))[0])
        .getPartitionId();
  }
}
