package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Json;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Model;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator does to a running table, with the tool's commands. */
class OperationsIT extends ClusterSuite {
  private static final Pattern FROM = Pattern.compile("from (\\S+Z)");
  private static final Duration BETWEEN_BATCHES = Duration.ofMillis(250);

  @AfterEach
  void dropTheTables() {
    leaveTheClusterAsItWas();
  }

  @Test
  void applyChangesARuleUnderStreamingEventsAndAKilledServer(@TempDir Path folder)
      throws IOException {
    cluster.consumingSegmentMode("PROTECTED");
    Topic topic = topic("applied");
    TableSpec spec =
        topic
            .table("rules", Merging.RULES)
            .commitEvery(100_000)
            .set("/metadata/customConfigs", "owner", "payments");
    Table table = spec.create();
    Events events = new Events(13, 400);
    topic.send(events.next(500));
    table.awaitModel();
    ObjectNode wanted = spec.config().deepCopy();

    wanted.putObject("metadata");
    wanted
        .withObject("/upsertConfig")
        .set("metadataManagerConfigs", Json.of(Merging.OTHER_RULES.settings()));
    Files.writeString(folder.resolve("table.json"), wanted.toString());
    Files.writeString(folder.resolve("schema.json"), spec.schema().toString());
    assertThat(Command.on(cluster, "apply", folder, "--dry-run").expect(0))
        .contains("merge.amount");
    assertThat(settingsOf(table)).isEqualTo(Json.of(Merging.RULES.settings()));

    Matcher from;
    try (Repeating stream = new Repeating(BETWEEN_BATCHES, () -> topic.send(events.next(8)))) {
      from =
          FROM.matcher(
              Command.on(cluster, "apply", folder, "--lead", "3s", "--wait", "8s").expect(1));
      assertThat(from.find()).isTrue();
      // It consumes the open segment again, after next.from, and must keep to the old rules there.
      cluster.servers().get(0).kill();
      cluster.startStoppedServers();
      cluster.servers().get(1).kill();
      assertThat(Command.on(cluster, "apply", folder, "--commit", "--wait", "3m").expect(0))
          .contains("now the plain ones");
      cluster.startStoppedServers();
    }

    Model model = new Model(Merging.RULES);
    List<Event> history = topic.history();
    int firstByNewRules = firstOffsetSince(table, Instant.parse(from.group(1)));
    assertThat(firstByNewRules).isBetween(501, history.size() - 1);
    history.subList(0, firstByNewRules).forEach(model::apply);
    model.continueWith(Merging.OTHER_RULES);
    history.subList(firstByNewRules, history.size()).forEach(model::apply);
    table.awaitRows(Table.COLUMNS, model.rows());
    assertThat(settingsOf(table)).isEqualTo(Json.of(Merging.OTHER_RULES.settings()));
    assertThat(
            cluster
                .controller()
                .get("/tables/" + table)
                .at("/REALTIME/metadata/customConfigs/owner")
                .asText())
        .isEqualTo("payments");
    Command.on(cluster, "verify", table).expect(0);
    Command.on(cluster, "check", table).expect(0);
    assertThat(Command.on(cluster, "plan", table, "--keys", "1B").expect(0))
        .contains("kit, compact");
  }

  private JsonNode settingsOf(Table table) {
    return cluster
        .controller()
        .get("/tables/" + table)
        .at("/REALTIME/upsertConfig/metadataManagerConfigs");
  }

  private int firstOffsetSince(Table table, Instant from) {
    return Json.elements(cluster.controller().get("/segments/" + table + "/zkmetadata"))
        .filter(segment -> segment.path("segment.creation.time").asLong() >= from.toEpochMilli())
        .mapToInt(segment -> segment.path("segment.realtime.startOffset").asInt())
        .min()
        .orElseThrow();
  }

  @Test
  void verifyPassesATableThatConsumesAndCatchesAWronglyKeyedTopic() {
    Topic topic = topic("verified", 2);
    Table table =
        topic.table("rules", Merging.RULES).upsert("enableCommitTimeCompaction", true).create();
    Table full = topic.table("full", Merging.FULL).commitEvery(10_000).create();
    Events events = new Events(15, 300);
    topic.send(new Events(16, 5000).update(1000, 13_000));
    topic.awaitModels();
    try (Repeating stream = new Repeating(BETWEEN_BATCHES, () -> topic.send(events.next(10)))) {
      assertThat(Command.on(cluster, "verify", table).expect(0)).contains("0 problems; all keys");
      assertThat(Command.on(cluster, "verify", full).expect(0)).contains("0 problems; all keys");
    }

    String stray = Json.of(events.update(7, 8).get(0).columns()).toString();
    cluster
        .kafka()
        .send(
            Stream.of(0, 1)
                .map(partition -> new ProducerRecord<>(topic.name(), partition, null, stray)));
    eventually(
        "both partitions have it",
        () ->
            assertThat(
                    cluster.count(
                        "SELECT COUNT(*) FROM " + full + " WHERE id = '" + Events.key(7) + "'"))
                .isEqualTo(2));

    assertThat(Command.on(cluster, "verify", full).expect(1))
        .contains("keys in more than one partition: 1", Events.key(7), "partitions 0, 1");

    cluster
        .kafka()
        .send(
            Stream.of(
                new ProducerRecord<>(
                    topic.name(),
                    1,
                    null,
                    Json.of(
                            Map.of(
                                "id",
                                Events.key(7),
                                "ts",
                                System.currentTimeMillis(),
                                "deleted",
                                true))
                        .toString())));
    eventually(
        "it is deleted from one",
        () ->
            assertThat(Command.on(cluster, "verify", full).expect(0))
                .contains("deleted in another: 1"));

    full.segments().pause();
    assertThat(Command.on(cluster, "verify", full).expect(1))
        .contains("partitions that nothing consumes: 2");
  }

  @Test
  void verifyCatchesADivergedReplicaAndAStoppedConsumer() {
    Topic topic = topic("diverged");
    Table table = topic.table("rules", Merging.RULES).commitEvery(100_000).create();
    Table stopped =
        topic
            .table("stopped", Merging.FULL)
            .setting("index.maxMemory", "0")
            .setting("index.spillDir", "/dev/null/spill")
            .create();
    Events events = new Events(17, 20).withoutDeletes();
    topic.send(events.next(200));
    table.awaitModel();

    // Without the record of its rules, the replica that restarts merges the open segment anew.
    table.changeMerging(Merging.OTHER_RULES);
    cluster
        .controller()
        .delete(
            "/zk/delete?path=/"
                + cluster.controller().get("/cluster/info").path("clusterName").asText()
                + "/PROPERTYSTORE"
                + TableRecords.ROOT
                + table.nameWithType()
                + "/0");
    cluster.servers().get(1).restart();

    try (Repeating stream =
        new Repeating(BETWEEN_BATCHES, () -> topic.send(events.update(0, 10)))) {
      assertThat(Command.on(cluster, "verify", table).expect(1))
          .contains(
              "replicas whose plans differ: 1",
              "keys whose rows differ between replicas: 20",
              "amount, derived");
    }
    assertThat(Command.on(cluster, "verify", stopped).expect(1)).contains("stopped consumers");
  }
}
