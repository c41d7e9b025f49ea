package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InitTest {
  private static final Path ORDERS = Tool.example("orders").resolve("events.jsonl");
  private static final String EVENTS =
      """
      {"id":7,"at":"2026-01-01T10:00:00Z","e":"a","sum":0.1,"tags":["x"],"doc":{"a":1},"note":"%s","none":null}
      {"id":7,"at":"2026-01-01T09:00:00Z","e":"b","sum":0.2,"tags":"y","lines":[{"n":1}],"note":5}
      {"id":7,"at":"2026-01-01T09:00:00Z","e":"b","sum":0.2}
      {"id":8,"at":"2026-01-01T09:00:00Z","e":"c","sum":3,"gone":true}
      """
          .formatted("n".repeat(600));

  @TempDir Path directory;

  private Tool init(Path sample, String options) {
    return Tool.run(
        Stream.concat(Stream.of("init", made(), "--events", sample), Stream.of(options.split(" ")))
            .toArray());
  }

  private Path made() {
    return directory.resolve("made");
  }

  private Path file(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text);
  }

  private static String succeed(Object... arguments) {
    Tool run = Tool.run(arguments);
    assertThat(run.status()).as("%s%s", run.out(), run.err()).isZero();
    return run.out();
  }

  @Test
  void aSampleMayComeFromStandardInput() {
    Tool run = Tool.runWith(EVENTS, "init", made(), "--events", "-", "--key", "id", "--time", "at");

    assertThat(run.status()).as("%s", run).isZero();
    assertThat(made().resolve("schema.json")).content().contains("tags");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.5", "1.6"})
  void aSampleGivesAStrictlyRightTableThatMergesLateAndRepeatedEvents(String release) {
    Tool run =
        init(
            ORDERS,
            "--key ORDER_ID --time updated_at --event-id event_id --totals paid --partitions 4"
                + " --pinot "
                + release);

    assertThat(run.out())
        .as(run.err())
        .contains(
            "State column",
            "Snapshots: ",
            "Commit-time compaction: ",
            "A daily compaction task: ",
            "Partition pruning by order_id: ",
            "Routing by strict")
        .doesNotContain("Left out");
    succeed("check", made(), "--strict", "--pinot", release);
    assertThat(
            succeed(
                "replay",
                made(),
                "--events",
                ORDERS,
                "--format",
                "csv",
                "--query",
                "SELECT order_id, status, paid FROM made ORDER BY 1"))
        .isEqualTo("order_id,status,paid\nA-100,PACKED,60\nA-200,SHIPPED,80\n");
  }

  @Test
  void everyValueOfTheSampleIsKeptWhole() throws IOException {
    Path sample = file("sample.jsonl", EVENTS);

    assertThat(init(sample, "--key id --time at --event-id e --totals sum --deletes gone").status())
        .isZero();

    assertThat(succeed("replay", made(), "--events", sample, "--format", "json"))
        .doesNotContain("\"id\":8")
        .contains("\"sum\":0.3", "[\"x\"]", "n".repeat(600), "{\\\"a\\\":1}", "[{\\\"n\\\":1}]");
  }

  @Test
  void aSpreadsheetsCsvGivesTheTypesOfItsValues() throws IOException {
    Path sample =
        file(
            "sample.csv",
            "Orders of March\n\nID;When;Zip;Price;Paid\n1;31 Jan 2026 10:00;01234;1,5;TRUE\n");

    assertThat(init(sample, "--key id --time when").status()).isZero();

    assertThat(JsonText.readObject(made().resolve("schema.json")).findValuesAsText("dataType"))
        .containsExactly("LONG", "STRING", "DOUBLE", "BOOLEAN", "BYTES", "TIMESTAMP");
    assertThat(succeed("replay", made(), "--events", sample, "--format", "csv"))
        .contains("01234,1.5,true");
  }

  @ParameterizedTest
  @CsvSource({
    "1767261600,SECONDS",
    "1767261600000,MILLISECONDS",
    "1767261600000000,MICROSECONDS",
    "1767261600000000000,NANOSECONDS"
  })
  void theTimesUnitFollowsFromItsSize(long time, String unit) throws IOException {
    assertThat(
            init(file("sample.jsonl", "{\"id\":1,\"at\":" + time + "}"), "--key id --time at")
                .status())
        .isZero();

    assertThat(made().resolve("schema.json")).content().contains("EPOCH|" + unit);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--key id|--key and --time",
        "--key idd --time at|no event has the field 'idd'",
        "--key id --time sum|has values such as",
        "--key id --time id|has values such as",
        "--key gone --time at|3 of the sample's have none",
        "--key id --time at --totals sum|needs --event-id",
        "--key id --time at --totals note --event-id e|is not a number",
        "--key id --time at --from x|either a sample"
      })
  void aMistakeIsNamedAndNothingIsWritten(String options, String message) throws IOException {
    Tool run = init(file("sample.jsonl", EVENTS), options);

    assertThat(run.err()).contains(message);
    assertThat(run.status()).isEqualTo(2);
    assertThat(made()).doesNotExist();
  }

  @Test
  void itOverwritesNothing() throws IOException {
    Files.createDirectory(made());
    Path schema = file("made/schema.json", "mine");

    assertThat(init(ORDERS, "--key order_id --time updated_at").err())
        .contains("overwrites nothing");

    assertThat(schema).hasContent("mine");
    assertThat(made().resolve("table.json")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"orders", "wallet", "cdc", "spending", "clicks", "profiles"})
  void aTableKeepsItsRows(String example) {
    Path old = Tool.example(example);

    succeed("init", made(), "--from", old);

    succeed("check", made(), "--strict");
    assertThat(
            succeed("replay", made(), "--events", old.resolve("events.jsonl"), "--format", "json"))
        .isEqualTo(succeed("replay", old, "--format", "json"));
  }

  @Test
  void aStockTableKeepsItsRowsAndIsToldWhatItsTotalLacks() {
    TestTable stock = new TestTable().partial("merge.status", "ignore");
    stock
        .upsert
        .put("metadataManagerClass", TestTable.STOCK_MANAGER)
        .putObject("partialUpsertStrategies")
        .put("paid", "INCREMENT");
    Path old = stock.save(directory.resolve("old"));

    Tool run = Tool.run("init", made(), "--from", old);

    assertThat(run.out()).contains("The kit's manager", "No state column");
    assertThat(succeed("replay", made(), "--events", ORDERS))
        .isEqualTo(succeed("replay", old, "--events", ORDERS));
    succeed("init", directory.resolve("with_ids"), "--from", old, "--event-id", "event_id");
    assertThat(
            succeed(
                "replay",
                directory.resolve("with_ids"),
                "--events",
                ORDERS,
                "--format",
                "csv",
                "--query",
                "SELECT SUM(paid) FROM orders"))
        .endsWith("\n140\n");
  }
}
