package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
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
import java.util.concurrent.TimeUnit;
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
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.upsert.RefusedEventLog;
import org.apache.pinot.spi.utils.JsonUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefusedEventLogTest {
  private final List<JsonNode> lines = new CopyOnWriteArrayList<>();
  private final Logger logger = (Logger) LogManager.getLogger(RefusedEventLog.LOGGER_NAME);
  private Runnable whileWriting = () -> {};
  private final Appender appender =
      new AbstractAppender("test", null, null, false, Property.EMPTY_ARRAY) {
        @Override
        public void append(LogEvent event) {
          String line = event.getMessage().getFormattedMessage();
          assertThat(line).doesNotContain("\n");
          whileWriting.run();
          lines.add(Failable.get(() -> JsonUtils.stringToJsonNode(line)));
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

      JsonNode line = Iterables.getOnlyElement(lines);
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
    TestTable definition =
        TestTable.totals()
            .column("event STRING")
            .column("state BYTES")
            .indexing("noDictionaryColumns", List.of("state"))
            .setting("stateColumn", "state")
            .setting("eventId.column", "event");
    try (EmbeddedTable table = definition.open(directory)) {
      table.upload(
          table.uploadedName("old"),
          List.of(row("id", "k", "ts", 1, "n", 10)),
          table.creationTimeMs(0) - 1);
      for (int time : new int[] {2, 3, 4, 4, 1}) {
        send(table, "id", "k", "ts", time, "n", 10, "event", "e" + time);
      }

      JsonNode line = Iterables.getOnlyElement(lines);
      assertThat(line.path("cause").asText()).isEqualTo("POSSIBLE_REPEAT");
      assertThat(line.path("event"))
          .hasToString("{\"event\":\"e1\",\"id\":\"k\",\"n\":10,\"ts\":1}");
    }
  }

  @Test
  void nothingIsWrittenUntilTheLoggerIsAtTrace() {
    logger.setLevel(Level.DEBUG);
    try (EmbeddedTable table = notes().open(directory)) {
      assertThat(table.ingest(row("id", "k", "ts", 1, "note", "{")).refused()).isTrue();
      assertThat(lines).isEmpty();
    }
  }

  @Test
  void aSlowLogHoldsUpNoLoadAndABrokenOneChangesNoOutcome() {
    try (EmbeddedTable table = notes().open(directory)) {
      send(table, "id", "k", "ts", 1, "n", 100);
      String segment = table.commit();
      whileWriting =
          () ->
              CompletableFuture.runAsync(() -> table.reload(segment))
                  .orTimeout(1, TimeUnit.MINUTES)
                  .join();
      table.ingest(row("id", "k", "ts", 2, "note", "{"));
      assertThat(lines).hasSize(1);

      whileWriting =
          () -> {
            throw new IllegalStateException("The disk is full");
          };
      assertThat(table.ingest(row("id", "k", "ts", 2, "note", "{")).refusal())
          .isInstanceOf(EventRefusedException.class);
      send(table, "id", "k", "ts", 3, "n", 1);
      assertRows(table, row("id", "k", "ts", 3, "n", 101));
    }
  }

  @Test
  void aReplicaThatWasAheadVoidsTheLinesOfEventsThatItConsumesAgain() throws Exception {
    MemoryStream.starved = "";
    MemoryStream.EVENTS.clear();
    MemoryStream.EVENTS.addAll(
        List.of(row("id", "k", "ts", 1, "n", 100), row("id", "k", "ts", 2, "note", "{")));
    try (StreamingServer server = new StreamingServer(notes().kit(), notes().schema(), directory)) {
      server.consume(0, 0);
      await().atMost(Duration.ofMinutes(1)).until(() -> lines.size() == 1);
      server.committedElsewhere(0, 1, MemoryStream.EVENTS.subList(0, 1));
      server.addOnlineSegment(server.name(0));

      assertThat(lines)
          .extracting(line -> line.path("cause").asText() + " at " + line.path("offset").asText())
          .containsExactly("BAD_JSON at 1", "CONSUMED_AGAIN at 1");
    }
  }
}
