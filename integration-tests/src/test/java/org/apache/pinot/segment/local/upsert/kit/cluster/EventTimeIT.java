package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Json;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The cases about event time, with real commits, and one restart for all of them at the end. */
class EventTimeIT extends ClusterSuite {
  private static final Path CASES =
      Path.of(
          System.getProperty("kit.root"), "integration-tests/src/test/resources/cases/event-time");

  private final List<Runnable> afterRestart = new CopyOnWriteArrayList<>();

  static List<String> cases() {
    return Stream.of(CASES.toFile().list()).sorted().toList();
  }

  @AfterAll
  void everyTableIsTheSameAfterARestart() {
    cluster.restartServersTogether();
    Assertions.assertAll(afterRestart.stream().map(check -> check::run));
  }

  @Execution(CONCURRENT)
  @ParameterizedTest
  @MethodSource("cases")
  void givesItsRowsOnBothReplicas(String file) throws IOException {
    JsonNode history = Json.parse(Files.readString(CASES.resolve(file)));
    Topic topic = topic(file.replace(".json", "").replace('-', '_'));
    Table table = specOf(history, topic).create();
    cluster.consumingSegmentMode("PROTECTED");
    List<String> columns = Lists.newArrayList(history.get("columns").fieldNames());
    history.path("unchecked").forEach(column -> columns.remove(column.asText()));
    Runnable check = null;
    for (JsonNode step : history.get("steps")) {
      if (step.has("expect")) {
        Set<List<String>> rows = rowsOf(step.get("expect"), columns, history.get("columns"));
        check =
            () ->
                table.awaitRows(
                    columns.stream().collect(Collectors.joining("\", \"", "\"", "\"")), rows);
        check.run();
      } else if (step.isObject()) {
        cluster
            .kafka()
            .send(Stream.of(new ProducerRecord<>(topic.name(), inPinotsYears(step).toString())));
      } else if (step.asText().equals("commit")) {
        table.segments().forceCommit();
      }
    }
    afterRestart.add(Objects.requireNonNull(check));
  }

  private static TableSpec specOf(JsonNode history, Topic topic) {
    TableSpec spec = topic.table("t", Merging.FULL);
    spec.schema().remove(List.of("dimensionFieldSpecs", "metricFieldSpecs"));
    history
        .get("columns")
        .propertyStream()
        .filter(column -> !column.getKey().equals("ts"))
        .forEach(column -> spec.column(column.getKey(), column.getValue().asText()));
    spec.config().remove("fieldConfigList");
    spec.config().withObject("/upsertConfig").remove("deleteRecordColumn");
    for (String section : List.of("upsertConfig", "tableIndexConfig", "ingestionConfig")) {
      history.path(section).forEachEntry((name, value) -> spec.set("/" + section, name, value));
    }
    return spec;
  }

  /** Pinot takes no time before 1971. */
  private static JsonNode inPinotsYears(JsonNode row) {
    return row.<ObjectNode>deepCopy().put("ts", Events.START + row.get("ts").asLong());
  }

  private static Set<List<String>> rowsOf(JsonNode expected, List<String> columns, JsonNode types) {
    return Json.elements(expected)
        .map(EventTimeIT::inPinotsYears)
        .map(
            row ->
                columns.stream()
                    .map(name -> shown(row.path(name), types.get(name).asText()))
                    .toList())
        .collect(Collectors.toSet());
  }

  private static String shown(JsonNode value, String type) {
    if (value.isMissingNode()) {
      return "null";
    }
    if (type.equals("BIG_DECIMAL")) {
      return new BigDecimal(value.asText()).stripTrailingZeros().toPlainString();
    }
    return value.isValueNode() ? value.asText() : value.toString();
  }
}
