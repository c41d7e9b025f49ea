package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Json;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The examples, posted to a real controller with only the address of Kafka changed. */
class ExamplesIT extends ClusterSuite {
  private static final Path EXAMPLES = Path.of(System.getProperty("kit.root"), "examples");

  private static final Map<String, Answer> ANSWERS =
      Map.of(
          "orders",
          new Answer(
              "SELECT order_id, status, paid, due FROM orders ORDER BY order_id",
              "[[A-100, PACKED, 60, 40], [A-200, SHIPPED, 80, 0]]"),
          "cdc",
          new Answer(
              "SELECT id, email, bio FROM customers ORDER BY id",
              "[[1, ada@example.org, Writes compilers.], [2, null, Sails.], [4,"
                  + " dara@example.com, null]]"),
          "profiles",
          new Answer(
              "SELECT user_id, plan, seats, last_page, DISTINCTCOUNTHLL(pages_sketch)"
                  + " FROM profiles GROUP BY 1, 2, 3, 4 ORDER BY 1",
              "[[u1, team, 12, /home, 3], [u2, pro, 1, /home, 1]]"),
          "clicks",
          new Answer(
              "SELECT page, COUNT(*) FROM clicks GROUP BY 1 ORDER BY 1",
              "[[/home, 2], [/prices, 1], [/signup, 1]]"),
          "wallet",
          new Answer("SELECT wallet, balance FROM wallet ORDER BY 1", "[[W-1, 8100], [W-2, 2000]]"),
          "spending",
          new Answer(
              "SELECT customer_id, spent, payments FROM spending ORDER BY 1",
              "[[7, 14.99, 1], [8, 125.5, 2]]"));

  private record Answer(String query, String rows) {}

  static List<String> examples() {
    return Stream.of(EXAMPLES.toFile().listFiles(File::isDirectory))
        .map(File::getName)
        .sorted()
        .toList();
  }

  @Execution(CONCURRENT)
  @ParameterizedTest
  @MethodSource("examples")
  void isAcceptedAndGivesItsRowsBeforeAndAfterACommit(String example) throws IOException {
    Path directory = EXAMPLES.resolve(example);
    String config =
        Files.readString(directory.resolve("table.json"))
            .replace("localhost:9092", cluster.kafka().address());
    String topic = Json.parse(config).findValue("stream.kafka.topic.name").asText();
    String table = "/tables/" + Json.parse(config).path("tableName").asText();
    cluster.kafka().createTopic(topic, 1);
    cluster.consumingSegmentMode("PROTECTED");

    cluster.controller().post("/schemas", Files.readString(directory.resolve("schema.json")));
    assertThat(cluster.controller().post("/tables", config).path("unrecognizedProperties"))
        .isEmpty();
    cluster
        .kafka()
        .send(
            Files.readAllLines(directory.resolve("events.jsonl")).stream()
                .map(line -> new ProducerRecord<>(topic, line)));

    Answer answer = Objects.requireNonNull(ANSWERS.get(example), "Add this example's answer");
    ThrowingRunnable answers =
        () -> assertThat(cluster.query(answer.query())).hasToString(answer.rows());
    eventually(example + " is consumed", answers);
    cluster.controller().post(table + "/forceCommit", "");
    eventually(
        example + " is committed",
        () ->
            assertThat(cluster.controller().get(table + "/externalview").toString())
                .contains("ONLINE"));
    eventually(example + " is read from the committed segment", answers);
  }
}
