package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Json;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.apache.pinot.segment.local.upsert.kit.unapplied.UnappliedEvents;
import org.junit.jupiter.api.Test;

/** Events that a table does not apply are kept, listed and sent again. */
class UnappliedEventsIT extends ClusterSuite {
  @Test
  void refusedEventsAreCollectedCorrectedAndSentAgainWithExactTotals() {
    Topic topic = topic("refusals");
    Table table =
        topic
            .table("totals", Merging.PARTIAL)
            .column("note", "STRING")
            .setting("merge.note", "json_patch")
            .setting("lateEvents", "merge")
            .commitEvery(70)
            .create();
    Map<String, Long> totals = new HashMap<>();
    List<String> sent = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      // Each faulty event happens twice, exactly alike, and both count.
      int number = i % 20 == 19 ? i - 1 : i;
      totals.merge("k" + number % 7, (long) number, Long::sum);
      sent.add(
          Json.of(
                  Map.of(
                      "id",
                      "k" + number % 7,
                      "ts",
                      Events.START + number,
                      "amount",
                      number,
                      "note",
                      number % 20 == 18 ? "{\"ü\": 1" : "{}"))
              .toString());
    }
    send(topic, sent);
    eventually("the others are in", () -> assertThat(table.storedRows()).isEqualTo(180));
    table.segments().awaitCommitted(2);
    cluster.servers().forEach(Server::kill);
    cluster.startStoppedServers();

    Path ofLogger =
        cluster.servers().stream()
            .filter(server -> server.install() == Server.Install.PLAIN)
            .findFirst()
            .orElseThrow()
            .refusedFile();
    eventually(
        "the logger has some events twice",
        () ->
            assertThat(Files.readAllLines(ofLogger))
                .filteredOn(
                    line -> line.contains(table.name()) && line.contains("\"offset\":\"199\""))
                .hasSize(2));

    assertThat(Command.on(cluster, "refused", table, "--format", "csv").expect(0))
        .contains(table.nameWithType() + ",BAD_JSON,note,20,7,true");
    String again = Command.on(cluster, "refused", table, "--events").expect(0);
    assertThat(Command.run("refused", ofLogger, "--table", table, "--events").expect(0))
        .isEqualTo(again);
    send(topic, again.replace(": 1\"", ": 1}\"").lines().toList());

    table.awaitRows(
        "id, amount",
        totals.entrySet().stream()
            .map(total -> List.of(total.getKey(), "" + total.getValue()))
            .collect(Collectors.toSet()));
  }

  @Test
  void aTableWithoutARowListsWhatItAndPinotDroppedAndForgetsAnErasedKey() {
    Topic topic = topic("dropped");
    Table table =
        topic
            .table("erasing", Merging.RULES)
            .setting("deletes", "erase")
            .column("note", "STRING")
            .setting("merge.note", "json_patch")
            .create();
    send(
        topic,
        Arrays.asList(
            null,
            event("k", 1, "note", "{secret"),
            "secret, and no JSON",
            event("k", 2, "amount", "secret"),
            event("other", 3, "note", "{"),
            event("k", 4, "note", "{secret")));

    eventually(
        "all are listed",
        () ->
            assertThat(causesOf(table))
                .containsExactly(
                    "BAD_JSON 1",
                    "DROPPED_BY_PINOT 2",
                    "DROPPED_BY_PINOT 3",
                    "BAD_JSON 4",
                    "BAD_JSON 5"));
    assertThat(table.storedRows()).isZero();

    send(topic, List.of(event("k", 9, "deleted", true)));
    for (Server server : cluster.servers()) {
      eventually(
          "the key's values go",
          () -> assertThat(keptBy(server, table)).contains("other").doesNotContain("secret"));
    }
    cluster.dropTables();
    cluster
        .servers()
        .forEach(
            server ->
                eventually("the files go", () -> assertThat(keptBy(server, table)).isEmpty()));
  }

  @Test
  void eventsFollowTheirPartitionToAnotherServerWhereAnErasureReachesThem() {
    Topic topic = topic("followed");
    Server from = cluster.servers().get(0);
    Server to = cluster.servers().get(1);
    Table table;
    tag(to, "spare_REALTIME");
    try {
      table =
          topic
              .table("erasing", Merging.RULES)
              .set("/segmentsConfig", "replication", "1")
              .setting("deletes", "erase")
              .column("note", "STRING")
              .setting("merge.note", "json_patch")
              .create();
      // Enough for several parcels.
      send(
          topic,
          IntStream.range(0, 900)
              .mapToObj(
                  i ->
                      event(
                          "k" + i % 2,
                          i,
                          "note",
                          "{" + (i % 2 == 0 ? "secret" : "public").repeat(60)))
              .toList());
      eventually("all are listed", () -> assertThat(causesOf(table)).hasSize(900));
      send(topic, IntStream.range(0, 310).mapToObj(i -> event("other", i, "amount", 1)).toList());
      table.segments().awaitCommitted(1);
      tag(to, "DefaultTenant_REALTIME");
      tag(from, "spare_REALTIME");
      table.segments().rebalance("&downtime=true");
      eventually("the old server has none", () -> assertThat(keptBy(from, table)).isEmpty());
      // Or Pinot keeps the table's manager there for good.
      from.restart();
    } finally {
      cluster.servers().forEach(server -> tag(server, "DefaultTenant_REALTIME"));
    }
    eventually("all are listed", () -> assertThat(causesOf(table)).hasSize(900));

    send(topic, List.of(event("k0", 2000, "deleted", true)));
    eventually(
        "the key's values go",
        () -> assertThat(keptBy(to, table)).contains("public").doesNotContain("secret"));
  }

  private void tag(Server server, String tag) {
    cluster
        .controller()
        .put(
            "/instances/" + server.instanceId() + "/updateTags?tags=DefaultTenant_OFFLINE," + tag,
            "");
  }

  @Test
  void aPossibleRepeatIsAppliedOnceWhenTheOperatorSaysSo() throws Exception {
    Topic topic = topic("vouched");
    Table table = topic.table("rules", Merging.RULES).create();
    Event stored = new Events(3, 1).update(0, 1).get(0);
    table
        .segments()
        .upload(
            table
                .segments()
                .build("history__" + table + "__0__20200101T0000Z__0", List.of(stored)));
    // A late event can merge onto an uploaded row only in a segment that began after the upload.
    cluster.consumingSegmentMode("PROTECTED");
    table.segments().pause();
    table.segments().resume();
    table.segments().awaitSettled();
    long total = cluster.count("SELECT amount FROM " + table);
    send(topic, List.of(event(Events.key(0), -5, "amount", 7)));
    eventually(
        "it is set aside", () -> assertThat(causesOf(table)).containsExactly("POSSIBLE_REPEAT 0"));

    List<String> marked =
        Command.on(cluster, "refused", table, "--events", "--cause", "POSSIBLE_REPEAT")
            .expect(0)
            .lines()
            .toList();
    send(topic, marked);
    send(topic, marked);
    send(topic, List.of(event(Events.key(0), 1_000_000, "amount", 1000)));
    table.awaitRows("id, amount", Set.of(List.of(Events.key(0), "" + (total + 1007))));
  }

  @Test
  void eventsThatWouldExhaustAServerAreRefusedAndItsPartitionGoesOn() {
    Topic topic = topic("bounded");
    Table table =
        topic
            .table("functions", Merging.RULES)
            .column("sketch", "BYTES")
            .column("document", "STRING")
            .column("found", "STRING")
            .setting("input.name", "getCpcSketchEstimate(sketch)")
            .setting("input.found", "jsonPathString(document, '$..*..*..*..*', '')")
            .create();
    send(
        topic,
        List.of(
            event("k", 1, "sketch", "0401100b000acc93ffffff7fffffff7f"),
            event("k", 2, "document", "[".repeat(250) + "]".repeat(250)),
            event("k", 3, "amount", 5)));

    table.awaitRows("id, amount", Set.of(List.of("k", "5")));
    assertThat(causesOf(table)).hasSize(2);
  }

  private static String event(String key, int time, String column, Object value) {
    return Json.of(
            Map.of("id", key, "ts", Events.START + time, "event_id", "e" + time, column, value))
        .toString();
  }

  private List<String> causesOf(Table table) {
    return Command.on(cluster, "refused", table, "--lines")
        .expect(0)
        .lines()
        .map(Json::parse)
        .map(line -> line.path("cause").asText() + " " + line.path("offset").asText())
        .toList();
  }

  private static String keptBy(Server server, Table table) throws IOException {
    Path kept =
        server
            .dataDirectory()
            .resolve("index")
            .resolve(table.nameWithType())
            .resolve(UnappliedEvents.DIRECTORY);
    StringBuilder text = new StringBuilder();
    for (File file :
        Files.exists(kept) ? FileUtils.listFiles(kept.toFile(), null, true) : List.<File>of()) {
      text.append(Files.readString(file.toPath()));
    }
    return text.toString();
  }

  private void send(Topic topic, List<String> events) {
    cluster.kafka().send(events.stream().map(event -> new ProducerRecord<>(topic.name(), event)));
  }
}
