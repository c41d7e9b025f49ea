package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefusedTest {
  @TempDir Path directory;

  private static String line(String server, String segment, int offset, String cause, int amount) {
    return ("{'table':'t_REALTIME','partition':0,'segment':'%s','server':'%s','offset':'%d','cause':'%s','nth':0,'column':'note','reason':'why','key':{'id':'k'},'event':{'id':'k','n':%d}}\n")
        .formatted(segment, server, offset, cause, amount)
        .replace('\'', '"');
  }

  private static List<String> events(String... lines) {
    return Tool.runWith(String.join("", lines), "refused", "-", "--events").lines().stream()
        .map(event -> event.replaceAll("\\D", ""))
        .toList();
  }

  @Test
  void copiesFromReplicasAndReplaysAreOneEventInTheOrderOfTheStream() {
    assertThat(
            events(
                line("a", "s0", 10, "BAD_JSON", 2),
                line("b", "s0", 9, "BAD_JSON", 1),
                line("a", "s0", 9, "BAD_JSON", 1),
                line("a", "s1", 10, "BAD_JSON", 2)))
        .containsExactly("1", "2");
  }

  @Test
  void equalEventsAtTwoOffsetsAreTwoButAGapInTheStreamMakesNoSecond() {
    assertThat(
            events(
                line("a", "s0", 1, "BAD_JSON", 7),
                line("a", "s0", 2, "BAD_JSON", 7),
                line("b", "s0", 1, "BAD_JSON", 7)))
        .hasSize(2);
    assertThat(events(line("a", "s0", 1, "BAD_JSON", 7), line("b", "s0", 2, "BAD_JSON", 7)))
        .hasSize(1);
  }

  @Test
  void anEventThatTheTableMayHoldIsNotOfferedAgain() {
    assertThat(
            events(
                line("a", "s0", 1, "POSSIBLE_REPEAT", 1),
                line("a", "s0", 2, "LOSES_TIE", 2),
                line("a", "s0", 3, "LOSES_TIE", 3),
                line("a", "s0", 3, "CONSUMED_AGAIN", 0)))
        .containsExactly("2");
  }

  @Test
  void theSummaryCountsByCauseAndNamesLinesThatAreNotOfTheLog() throws IOException {
    Path one =
        Files.writeString(
            directory.resolve("one"),
            line("a", "s0", 1, "BAD_JSON", 1) + line("a", "s0", 2, "OVERFLOW", 2) + "{\"table\":");
    Path other =
        Files.writeString(
            directory.resolve("other"),
            "\ufeff"
                + (line("b", "s0", 1, "BAD_JSON", 1) + "\n" + line("b", "s0", 3, "BAD_JSON", 3))
                    .replace("\n", "\r\n"));

    Tool run = Tool.run("refused", one, other, "--format", "csv");

    assertThat(run.lines())
        .containsExactly(
            "table,cause,column,events,keys,safe_to_resend,example",
            "t_REALTIME,BAD_JSON,note,2,1,true,why",
            "t_REALTIME,OVERFLOW,note,1,1,true,why");
    assertThat(run.err()).contains("one, line 3");
    assertThat(run.status()).isOne();
  }

  @Test
  void eventsOfSeveralTablesAreNotMixed() {
    String log =
        line("a", "s0", 1, "BAD_JSON", 1)
            + line("a", "s0", 1, "BAD_JSON", 2).replace("t_REAL", "u_REAL");

    assertThat(Tool.runWith(log, "refused", "-", "--events").err())
        .contains("choose one with --table");
    assertThat(Tool.runWith(log, "refused", "-", "--events", "--table", "U").lines())
        .containsExactly("{\"id\":\"k\",\"n\":2}");
  }

  @Test
  void aControllerGivesTheEventsOfAllReplicasEachOnce() throws IOException {
    TestTable definition =
        new TestTable().column("note", "STRING").partial("merge.note", "json_patch");
    try (FakeController cluster = new FakeController(definition, directory, 2)) {
      String padding = "x".repeat(400);
      for (int i = 0; i < 3000; i++) {
        Map<String, Object> event =
            Map.of("order_id", "k" + i, "updated_at", 1_767_261_600_000L, "note", "{" + padding);
        cluster.replicas.subList(0, i < 2990 ? 2 : 1).forEach(replica -> replica.ingest(event));
      }
      Tool run = Tool.run("refused", "--controller", cluster.url(), "orders", "--events");

      assertThat(run.lines()).hasSize(3000).doesNotHaveDuplicates();
      assertThat(run.status()).isZero();
      assertThat(
              Tool.run(
                      "refused",
                      "--controller",
                      cluster.url(),
                      "orders",
                      "--lines",
                      "--since",
                      Instant.now().plusSeconds(1))
                  .lines())
          .isEmpty();

      cluster.faultyStates.put(cluster.replicas.get(0).segmentName(0), "ERROR");
      Tool partial = Tool.run("refused", "--controller", cluster.url(), "orders", "--events");
      assertThat(partial.lines()).hasSize(2990);
      assertThat(partial.err()).contains("Events of server0 may be missing");
      assertThat(partial.status()).isOne();
    }
  }

  @Test
  void aPossibleRepeatThatIsAskedForIsMarkedToBeApplied() {
    String log =
        line("a", "s0", 1, "POSSIBLE_REPEAT", 1)
                .replace("\"nth\"", "\"stateColumn\":\"state\",\"nth\"")
            + line("a", "s0", 2, "BAD_JSON", 2);

    assertThat(Tool.runWith(log, "refused", "-", "--events", "--cause", "possible_repeat").lines())
        .containsExactly("{\"id\":\"k\",\"n\":1,\"state\":\"6e6577\"}");
    assertThat(Tool.runWith(log, "refused", "-", "--cause", "repeat").err())
        .contains("--cause takes one of");
  }
}
