package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.output.BrokenWriter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a script or a CI job relies on. */
class ScriptingTest {
  @TempDir Path directory;

  private Tool expect(String example, String name, String rows, Object... options)
      throws IOException {
    Path file = Files.writeString(directory.resolve(name), rows);
    return Tool.run(
        Stream.concat(
                Stream.of("replay", Tool.example(example), "--expect", file), Stream.of(options))
            .toArray());
  }

  @ParameterizedTest
  @MethodSource("org.apache.pinot.segment.local.upsert.kit.cli.ExamplesTest#examples")
  void whatReplayPrintsIsWhatItExpects(String example) throws IOException {
    for (String format : List.of("json", "csv")) {
      Tool run =
          expect(
              example,
              "rows." + format,
              Tool.run("replay", Tool.example(example), "--format", format).out());
      assertThat(run.status()).as("%s", run).isZero();
    }
  }

  @Test
  void expectedRowsMayHaveFewerColumnsAndAnyOrderOrSpelling() throws IOException {
    assertThat(
            expect("orders", "rows.csv", "\ufeffOrder_Id; paid\r\nA-200;80,0\r\n;\r\nA-100;60\r\n")
                .status())
        .isZero();
    assertThat(
            expect(
                    "orders",
                    "rows.jsonl",
                    "{\"total\": \"140\"}",
                    "--query",
                    "SELECT SUM(paid) AS total FROM orders")
                .status())
        .isZero();
  }

  @Test
  void rowsThatDifferAreShown() throws IOException {
    Tool run =
        expect(
            "orders",
            "rows.csv",
            "order_id,paid\nA-100,120\nA-200,80\nA-200,80\n",
            "--format",
            "csv");

    assertThat(run.status()).isOne();
    assertThat(run.lines())
        .containsExactly(
            "row,order_id,paid", "actual,A-100,60", "expected,A-100,120", "expected,A-200,80");
    assertThat(expect("orders", "none.json", "[]").status()).isOne();
    assertThat(expect("orders", "rows.csv", "order_id,payd\nA,1").err())
        .contains("'payd', which is not among the columns");
  }

  @Test
  void failOnSkippedFailsForALostEventButNotForARepeat() {
    Path table = new TestTable().partial().save(directory);
    String late = TestTable.event("A", 2, "'paid':1") + TestTable.event("A", 1, "'paid':1");

    assertThat(Tool.runWith(late, "replay", table).status()).isZero();
    assertThat(Tool.runWith(late, "replay", table, "--fail-on", "skipped").status()).isOne();
    assertThat(Tool.run("replay", Tool.example("orders"), "--fail-on", "skipped").status())
        .isZero();
  }

  @Test
  void checkGivesJsonAndStrictFailsOnAWarning() throws IOException {
    Path table = new TestTable().partial("merge.paid", "increment").save(directory);

    Tool run =
        Tool.run(
            "check",
            table,
            "--format",
            "json",
            "--against",
            new TestTable().partial().save(directory.resolve("old")));

    JsonNode report = JsonText.MAPPER.readTree(run.out()).path(0);
    assertThat(
            Stream.of("/warnings", "/findings/0/severity", "/findings/0/setting", "/change/needs")
                .map(place -> report.at(place).asText()))
        .containsExactly("1", "warning", "merge.paid", "apply");
    assertThat(run.status()).isZero();
    assertThat(Tool.run("check", table, "--strict").status()).isOne();
  }

  @Test
  void alikeRefusalsAreSummedUpAndAreNoAgreement() {
    String events =
        IntStream.range(0, 50)
            .mapToObj(i -> TestTable.event("k" + i, 0, "'paid':'x" + (char) ('a' + i % 26) + "'"))
            .collect(Collectors.joining());

    String notes =
        Tool.runWith(events, "replay", new TestTable().save(directory), "--compare").err();

    assertThat(notes)
        .contains("line 3:", "47 more refused like line 1", "nothing to compare")
        .doesNotContain("line 4:", "agree");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json", "table"})
  void aTerminalGetsNoControlCharacter(String format) throws IOException {
    String event = TestTable.event("A", 0, "'status':'\\u001b[2J\\u009b\\u007f\\u202e\\r'");
    Tool run =
        Tool.runIn(
            new ByteArrayInputStream(event.getBytes(StandardCharsets.UTF_8)),
            Terminal.Output.TERMINAL,
            Map.of(),
            "replay",
            new TestTable().save(directory),
            "--format",
            format);

    assertThat(run.out()).contains("[2J").matches("[\\n\\p{Print}]+");
    if (format.equals("json")) {
      assertThat(JsonText.MAPPER.readTree(run.out()).at("/0/status"))
          .isEqualTo(JsonText.MAPPER.readTree(event).get("status"));
    }
  }

  @ParameterizedTest
  @CsvSource({"PIPE, 0", "FILE, 3"})
  void aClosedPipeEndsQuietlyAndAFullDiskDoesNot(Terminal.Output output, int status) {
    StringWriter err = new StringWriter();
    Terminal terminal =
        new Terminal(
            InputStream.nullInputStream(),
            new PrintWriter(BrokenWriter.INSTANCE),
            new PrintWriter(err),
            output,
            false,
            Map.of());

    assertThat(UpsertKit.run(terminal, "check", Tool.example("orders").toString()))
        .isEqualTo(status);
    assertThat(err.toString().contains("error")).isEqualTo(status != 0);
  }
}
