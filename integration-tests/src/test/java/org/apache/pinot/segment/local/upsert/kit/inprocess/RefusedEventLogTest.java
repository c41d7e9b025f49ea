package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.EventPreview;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.unapplied.LoggerFeed;
import org.apache.pinot.spi.utils.JsonUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusedEventLogTest {
  private final List<JsonNode> lines = new CopyOnWriteArrayList<>();
  private final Logger logger = (Logger) LogManager.getLogger(LoggerFeed.LOGGER_NAME);
  private volatile Runnable whileWriting = () -> {};
  private final Appender appender =
      new AbstractAppender("test", null, null, false, Property.EMPTY_ARRAY) {
        @Override
        public void append(LogEvent event) {
          String line = event.getMessage().getFormattedMessage();
          if (line.contains("for the logger")) {
            whileWriting.run();
            lines.add(Failable.get(() -> JsonUtils.stringToJsonNode(line)));
          }
        }
      };

  @TempDir Path directory;

  @BeforeEach
  void listen() {
    appender.start();
    logger.addAppender(appender);
    logger.setAdditive(false);
    logger.setLevel(Level.TRACE);
  }

  @AfterEach
  void stopListening() {
    logger.removeAppender(appender);
    logger.setLevel(Level.OFF);
  }

  private static TestTable notes() {
    return TestTable.totals().column("note STRING").setting("merge.note", "json_patch");
  }

  @Test
  void aRefusedEventIsOneLineFromWhichItCanBeSentAgain() throws IOException {
    TestTable definition =
        notes()
            .column("price BIG_DECIMAL")
            .column("raw BYTES")
            .column("on BOOLEAN")
            .column("at TIMESTAMP")
            .column("tags STRING[]")
            .column("unset INT");
    Map<String, Object> event =
        row(
            "id",
            "k",
            "ts",
            2,
            "n",
            1,
            "note",
            "{\n{}",
            "price",
            "0.12345678901234567890",
            "raw",
            "00ff",
            "on",
            true,
            "at",
            5000L,
            "tags",
            List.of("a"));
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "k", "ts", 1, "n", 100);
      assertThat(table.ingest(event).refused()).isTrue();

      JsonNode line = Iterables.getOnlyElement(KeptLines.of(table));
      assertThat(
              Stream.of("table", "partition", "segment", "cause", "column")
                  .map(name -> line.path(name).asText()))
          .containsExactly("t_REALTIME", "0", table.segmentName(0), "BAD_JSON", "note");
      assertThat(line.path("key")).hasToString("{\"id\":\"k\"}");
      EventPreview preview = new EventPreview(definition.kit(), definition.schema());
      assertThat(preview.rowsOf(JsonUtils.jsonNodeToMap(line.path("event"))))
          .isEqualTo(preview.rowsOf(event));
    }
  }

  @Test
  void aPossibleRepeatIsWrittenAsItCameAndAKnownOneIsNot() {
    TestTable definition = withIds(TestTable.totals());
    try (EmbeddedTable table = definition.open(directory)) {
      table.upload(
          table.uploadedName("old"),
          List.of(row("id", "k", "ts", 1, "n", 10)),
          table.creationTimeMs(0) - 1);
      for (int time : new int[] {2, 3, 4, 4, 1}) {
        send(table, "id", "k", "ts", time, "n", 10, "event", "e" + time);
      }

      JsonNode line = Iterables.getOnlyElement(KeptLines.of(table));
      assertThat(line.path("cause").asText()).isEqualTo("POSSIBLE_REPEAT");
      assertThat(line.path("event"))
          .hasToString("{\"event\":\"e1\",\"id\":\"k\",\"n\":10,\"ts\":1}");
    }
  }

  @Test
  void aStuckAppenderHoldsUpNeitherTheConsumerNorTheKeptLines() {
    CompletableFuture<Void> broker = new CompletableFuture<>();
    whileWriting = broker::join;
    try (EmbeddedTable table = notes().open(directory)) {
      for (int time = 1; time <= 3; time++) {
        assertThat(table.ingest(row("id", "k", "ts", time, "note", "{for the logger")).refused())
            .isTrue();
      }
      assertThat(KeptLines.of(table)).hasSize(3);
      assertThat(lines).isEmpty();
    } finally {
      broker.complete(null);
    }
    await().until(() -> lines.size() == 3);
  }

  @Test
  void linesAreKeptWithNothingTurnedOnAndSurviveARestart() throws IOException {
    logger.setLevel(Level.DEBUG);
    try (EmbeddedTable table = notes().open(directory)) {
      send(table, "id", "k", "ts", 5, "n", 1);
      table.ingest(row("id", "k", "ts", 6, "note", "{for the logger"));
      send(table, "id", "k", "ts", 4, "n", 7);
      table.commit();
      table.restart();

      assertThat(KeptLines.of(table))
          .extracting(line -> line.path("cause").asText() + " " + line.path("event").path("ts"))
          .containsExactly("LATE 4", "BAD_JSON 6");
      assertThat(KeptLines.of(table.tableManager(), Map.of("rlsFilters-t", "id = 'x'"))).isEmpty();
      assertThat(lines).isEmpty();
    }
  }

  @Test
  void aMarkedPossibleRepeatIsAppliedOnceHoweverOftenItIsSent() {
    try (EmbeddedTable table = withIds(TestTable.totals()).open(directory)) {
      table.upload(
          table.uploadedName("old"),
          List.of(row("id", "k", "ts", 9, "n", 10)),
          table.creationTimeMs(0) - 1);
      send(table, "id", "k", "ts", 1, "n", 5, "event", "late");
      assertThat(table.rows().get(0)).containsEntry("n", 10L);

      for (int i = 0; i < 300; i++) {
        send(table, "id", "k", "ts", 10 + i, "n", 0, "event", "e" + i);
        if (i % 140 == 0) {
          send(
              table,
              "id",
              "k",
              "ts",
              1,
              "n",
              5,
              "event",
              "late",
              "state",
              StateLayout.KNOWN_TO_BE_NEW);
        }
      }
      assertThat(table.rows().get(0)).containsEntry("n", 15L);
    }
  }

  private static TestTable withIds(TestTable table) {
    return table
        .column("event STRING")
        .column("state BYTES")
        .indexing("noDictionaryColumns", List.of("state"))
        .setting("stateColumn", "state")
        .setting("eventId.column", "event");
  }

  @ParameterizedTest
  @CsvSource({
    "STRING, a, b",
    "BYTES, 0a, 0b",
    "TIMESTAMP, 1700000000000, 1700000000001",
    "BIG_DECIMAL, 1.50, 2",
    "BOOLEAN, true, false"
  })
  void anErasureTakesItsKeysOlderLinesAlsoWhenItComesInASegment(
      String type, String erased, String other) throws IOException {
    TestTable definition =
        withIds(new TestTable("PARTIAL", "id " + type, "ts LONG", "note STRING", "gone BOOLEAN"))
            .upsert("deleteRecordColumn", "gone")
            .setting("deletes", "erase")
            .setting("merge.note", "json_patch");
    try (EmbeddedTable table = definition.open(directory)) {
      table.ingest(row("id", erased, "ts", 1, "note", "{secret"));
      table.ingest(row("id", erased, "ts", Long.MAX_VALUE, "note", "{secret"));
      table.ingest(row("id", erased, "ts", 9, "note", "{newer"));
      table.ingest(row("id", other, "ts", 1, "note", "{other"));
      assertThat(KeptLines.of(table)).hasSize(4);

      send(table, "id", erased, "ts", 5, "gone", true);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> !KeptLines.textIn(directory).contains("secret"));
      assertThat(KeptLines.textIn(directory)).contains("newer", "other");

      table.commit();
      table.upload(
          table.uploadedName("more"),
          List.of(row("id", other, "ts", 5, "gone", true)),
          table.creationTimeMs(1) - 1);
      assertThat(KeptLines.of(table))
          .extracting(line -> line.at("/event/note").asText())
          .containsExactly("{newer");
    }
  }

  @Test
  void pinotsOwnConsumerGivesTrueOffsetsAndTheMessagesThatItDrops() throws Exception {
    MemoryStream.starved = "";
    MemoryStream.EVENTS.clear();
    MemoryStream.EVENTS.addAll(
        List.of(
            row("id", "k", "ts", 1, "n", 100),
            MemoryStream.TOMBSTONE,
            row("id", "k", "ts", 2, "note", "{"),
            row("id", "k", "ts", 3, "n", "many"),
            row(MemoryStream.GARBAGE, 1),
            row("id", "k", "ts", 4, "n", 1),
            row("id", "k", "ts", 5, "n", "few")));
    try (StreamingServer server = new StreamingServer(notes().kit(), notes().schema(), directory)) {
      server.consume(0, 0);
      Supplier<List<JsonNode>> kept =
          () -> KeptLines.of(server.getTableUpsertMetadataManager(), Map.of());
      await().atMost(Duration.ofMinutes(1)).until(() -> kept.get().size() >= 4);

      assertThat(kept.get())
          .extracting(line -> line.path("cause").asText() + " at " + line.path("offset").asText())
          .containsExactly(
              "BAD_JSON at 2",
              "DROPPED_BY_PINOT at 3",
              "DROPPED_BY_PINOT at 4",
              "DROPPED_BY_PINOT at 6");
      JsonNode mistyped = kept.get().get(1);
      assertThat(mistyped.path("reason").asText()).contains("many");
      assertThat(
              JsonUtils.bytesToJsonNode(mistyped.path("message").binaryValue()).path("n").asText())
          .isEqualTo("many");
      assertThat(server.stats().droppedByPinot()).isEqualTo(3);
      server.setDeleted(true);
    }
    assertThat(KeptLines.textIn(directory)).isEmpty();
  }

  @Test
  void aReplicaThatWasAheadVoidsTheLinesOfEventsThatItConsumesAgain() throws Exception {
    MemoryStream.starved = "";
    MemoryStream.EVENTS.clear();
    MemoryStream.EVENTS.addAll(
        List.of(row("id", "k", "ts", 1, "n", 100), row("id", "k", "ts", 2, "note", "{")));
    try (StreamingServer server = new StreamingServer(notes().kit(), notes().schema(), directory)) {
      server.consume(0, 0);
      Supplier<List<JsonNode>> kept =
          () -> KeptLines.of(server.getTableUpsertMetadataManager(), Map.of());
      await().atMost(Duration.ofMinutes(1)).until(() -> kept.get().size() == 1);
      server.committedElsewhere(0, 1, MemoryStream.EVENTS.subList(0, 1));
      server.addOnlineSegment(server.name(0));

      assertThat(kept.get())
          .extracting(line -> line.path("cause").asText() + " at " + line.path("offset").asText())
          .containsExactly("BAD_JSON at 1", "CONSUMED_AGAIN at 1");
    }
  }
}
