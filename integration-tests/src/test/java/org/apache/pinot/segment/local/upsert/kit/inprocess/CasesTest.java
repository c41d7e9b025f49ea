package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.spi.utils.JsonUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the histories under resources/cases, whose README gives their format. */
class CasesTest {
  private static final TypeReference<Map<String, Object>> OBJECT = new TypeReference<>() {};

  private static final List<String> VIEWS = List.of("NONE", "SYNC", "SNAPSHOT");

  @TempDir Path directory;

  /** Holds segments' locks, as a long reload does. */
  private final ExecutorService otherThread = Executors.newSingleThreadExecutor();

  private Lock held;

  @AfterEach
  void endTheOtherThread() {
    otherThread.shutdown();
  }

  static Stream<Arguments> cases() throws IOException {
    Path folder =
        Path.of(System.getProperty("kit.root"), "integration-tests/src/test/resources/cases");
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".json")).sorted().toList().stream()
          .flatMap(
              file ->
                  VIEWS.stream()
                      .map(
                          view ->
                              Arguments.of(Named.of(file.getFileName().toString(), file), view)));
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesTheExpectedRows(Path file, String consistencyMode) throws IOException {
    JsonNode history = JsonUtils.stringToJsonNode(Files.readString(file));
    TestTable definition = definitionOf(history).upsert("consistencyMode", consistencyMode);
    if (!definition.has("metadataTTL")) {
      definition.layout(
          VIEWS.indexOf(consistencyMode)
              + Math.floorMod(file.getFileName().toString().hashCode(), 3));
    }
    try (EmbeddedTable table = definition.open(directory)) {
      JsonNode lastExpected = null;
      for (JsonNode step : history.get("steps")) {
        if (step.isTextual()) {
          run(step.asText().split(" "), table);
        } else if (step.has("expect")) {
          lastExpected = step.get("expect");
          assertRows(table, lastExpected, history);
        } else if (step.has("upload")) {
          table.upload(
              segmentCalled(step.get("upload").asText(), table),
              JsonUtils.jsonNodeToObject(
                  step.get("rows"), new TypeReference<List<Map<String, Object>>>() {}),
              table.creationTimeMs(step.get("minute").asInt()) + 1);
        } else {
          table.ingest(JsonUtils.jsonNodeToObject(step, OBJECT));
        }
      }
      if (history.at("/upsertConfig/mode").asText().equals("PARTIAL")
          && !file.getParent().endsWith("server")) {
        table.commit();
        table.restart(List.of(), definition.stock());
      }
      assertRows(table, lastExpected, history);
    }
  }

  private static TestTable definitionOf(JsonNode history) {
    TestTable table = new TestTable("FULL");
    history
        .get("columns")
        .properties()
        .forEach(column -> table.column(column.getKey() + " " + column.getValue().asText()));
    table.key(history.get("primaryKey").valueStream().map(JsonNode::asText).toArray(String[]::new));
    history
        .get("upsertConfig")
        .properties()
        .forEach(field -> table.upsert(field.getKey(), field.getValue()));
    history
        .path("tableIndexConfig")
        .properties()
        .forEach(field -> table.indexing(field.getKey(), field.getValue()));
    if (history.has("ingestionConfig")) {
      table.ingestion(history.get("ingestionConfig"));
    }
    return history.path("tableType").asText().equals("OFFLINE") ? table.offline() : table;
  }

  private static String segmentCalled(String word, EmbeddedTable table) {
    if (word.equals(EmbeddedTable.SWEEP)) {
      return word;
    }
    return StringUtils.isNumeric(word)
        ? table.segmentName(Integer.parseInt(word))
        : table.uploadedName(word);
  }

  private void run(String[] command, EmbeddedTable table) {
    Function<String, String> segment = word -> segmentCalled(word, table);
    switch (command[0]) {
      case "commit" -> table.commit();
      case "commitFirst" -> table.commitFirst(Integer.parseInt(command[1]));
      case "lock" -> {
        held =
            table
                .tableManager()
                .getContext()
                .getTableDataManager()
                .getSegmentLock(segment.apply(command[1]));
        CompletableFuture.runAsync(held::lock, otherThread).join();
      }
      case "unlock" -> CompletableFuture.runAsync(held::unlock, otherThread).join();
      case "abort" -> table.abort();
      case "reload" -> table.reload(segment.apply(command[1]));
      case "drop" -> table.drop(segment.apply(command[1]));
      case "restart" ->
          table.restart(
              command.length > 1
                  ? Arrays.stream(command[1].split(",")).map(segment).toList()
                  : Lists.reverse(table.finishedSegments()));
      default -> throw new IllegalArgumentException(command[0]);
    }
  }

  private static void assertRows(EmbeddedTable table, JsonNode expected, JsonNode history)
      throws IOException {
    List<Map<String, Object>> wanted = new ArrayList<>();
    for (JsonNode row : expected) {
      wanted.add(JsonUtils.jsonNodeToObject(row, OBJECT));
    }
    List<Map<String, Object>> actual = table.rows();
    // Pinot strips a decimal's trailing zeros.
    history.get("columns").properties().stream()
        .filter(column -> column.getValue().asText().equals("BIG_DECIMAL"))
        .forEach(
            column ->
                Stream.concat(wanted.stream(), actual.stream())
                    .forEach(
                        row ->
                            row.computeIfPresent(
                                column.getKey(),
                                (name, value) ->
                                    new BigDecimal(value.toString()).stripTrailingZeros())));
    history.path("unchecked").forEach(column -> actual.forEach(row -> row.remove(column.asText())));
    assertThat(TestTable.sorted(actual)).isEqualTo(TestTable.sorted(wanted));
  }
}
