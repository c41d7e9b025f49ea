package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Segments fail to load, are reset and are moved. Then every replica holds the model's rows. */
class SegmentsAwayIT extends ClusterSuite {
  @AfterEach
  void dropTables() {
    cluster.startStoppedServers();
    cluster.dropTables();
  }

  private static void createTables(Topic topic, Consumer<TableSpec> options) {
    Stream.of(
            topic
                .table("full", Merging.FULL)
                .upsert("deletedKeysTTL", 100_000_000)
                .upsert("snapshot", "ENABLE")
                .upsert("preload", "ENABLE"),
            topic.table("partial", Merging.PARTIAL),
            topic.table("rules", Merging.RULES).upsert("consistencyMode", "SYNC"))
        .forEach(spec -> spec.with(options).create());
  }

  @Test
  void aFirstLoadWithoutMemoryIsMendedByAReset() throws IOException {
    Path spill = cluster.path("first-spill");
    Topic topic = topic("unloaded");
    createTables(
        topic,
        spec ->
            spec.commitEvery(10_000)
                .setting("index.maxMemory", "128KB")
                .setting("index.spillDir", spill.toString()));
    Events events = new Events(60, 10_000);
    topic.send(events.update(0, 10_000));
    topic.send(events.next(500));
    topic.awaitModels();
    topic.tables().forEach(table -> table.segments().awaitCommitted(1));

    cluster.servers().forEach(Server::kill);
    FileUtils.forceDelete(spill.toFile());
    Files.createFile(spill);
    cluster.servers().forEach(Server::start);
    topic.send(events.next(500));
    for (Table table : topic.tables()) {
      eventually(
          table + " has failed to load",
          () -> assertThat(table.segments().replicasIn("ERROR")).isEqualTo(2));
    }

    Files.delete(spill);
    topic.tables().forEach(table -> table.segments().resetThoseInError());
    // A FULL table's consumer goes on meanwhile, and may have run out of memory itself.
    cluster.controller().get("/periodictask/run?taskname=RealtimeSegmentValidationManager");
    // Helix can miss the end of a reset on a server that has just joined, until something changes.
    try (Repeating waking =
        new Repeating(Duration.ofSeconds(2), () -> cluster.consumingSegmentMode("RESTRICTED"))) {
      cluster.startStoppedServers();
    }
    topic.send(events.next(500));
    topic.awaitModels();
  }

  @Test
  void onlineSegmentsAreResetWhileEventsStream() {
    Topic topic = topic("reset");
    createTables(topic, spec -> spec.commitEvery(2000));
    Events events = new Events(61, 4000);
    topic.send(events.update(0, 4000));
    topic.tables().forEach(table -> table.segments().awaitCommitted(2));
    try (Repeating stream =
        new Repeating(Duration.ofMillis(10), () -> topic.send(events.next(1)))) {
      for (Table table : topic.tables()) {
        table.segments().committed().stream().limit(2).forEach(table.segments()::reset);
      }
      Table partial = topic.tables().get(1);
      eventually(
          "an event has met a segment that was away",
          () -> {
            partial.segments().reset(partial.segments().committed().iterator().next());
            assertThat(cluster.servers())
                .anyMatch(
                    server ->
                        !server
                            .log()
                            .linesWith("Events for segment " + partial + "__", "wait for")
                            .isEmpty());
          });
    }
    topic.awaitModels();
  }

  @Test
  void aRebalanceMovesTheOnlyReplicaWhileEventsStream() {
    for (Server server : cluster.servers()) {
      tag(server, "," + tenantOf(server) + "_REALTIME");
    }
    try {
      Topic topic = topic("moved", 2);
      createTables(
          topic,
          spec ->
              spec.set("/segmentsConfig", "replication", "1")
                  .set("/tenants", "server", tenantOf(cluster.servers().get(0))));
      Events events = new Events(62, 1000);
      topic.send(events.next(2500));
      topic.tables().forEach(table -> table.segments().awaitCommitted(6));
      // There and back, so that the first server gets segments that it has had before.
      for (Server target : Lists.reverse(cluster.servers())) {
        try (Repeating stream =
            new Repeating(Duration.ofMillis(50), () -> topic.send(events.next(5)))) {
          for (Table table : topic.tables()) {
            table.reconfigure(spec -> spec.set("/tenants", "server", tenantOf(target)));
            table.segments().rebalance("&minAvailableReplicas=0&allowPeerDownloadDataLoss=true");
            assertThat(table.replicas()).containsExactly(target);
          }
        }
        topic.awaitModels();
      }
    } finally {
      // Pinot tells only the servers that have a table's segments of its deletion.
      cluster.servers().get(1).restart();
      cluster.dropTables();
      cluster.servers().forEach(server -> tag(server, ""));
    }
  }

  private static String tenantOf(Server server) {
    return server.name().replace("-", "");
  }

  private void tag(Server server, String moreTags) {
    cluster
        .controller()
        .put(
            "/instances/"
                + server.instanceId()
                + "/updateTags?tags=DefaultTenant_OFFLINE,DefaultTenant_REALTIME"
                + moreTags,
            "");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void verifyNamesAServerWhoseEventsWaitForASegmentOnAnother(boolean isDedup) {
    Topic topic = topic("waiting" + isDedup);
    TableSpec spec =
        topic
            .table("t", isDedup ? Merging.FULL : Merging.RULES)
            .set("/segmentsConfig", "replication", "1");
    Table table = (isDedup ? spec.dedup() : spec).create();
    Events events = new Events(63, 1000);
    topic.send(events.update(0, 700));
    table.segments().awaitCommitted(2);
    Server home = table.replicas().get(0);
    Server other = cluster.servers().get(1 - cluster.servers().indexOf(home));

    String node =
        "?path=/"
            + cluster.controller().get("/cluster/info").path("clusterName").asText()
            + "/IDEALSTATES/"
            + table.nameWithType();
    ObjectNode state = (ObjectNode) cluster.controller().get("/zk/get" + node);
    String moved = table.segments().committed().iterator().next();
    state.withObject("/mapFields").putObject(moved).put(other.instanceId(), "ONLINE");
    cluster.controller().put("/zk/put" + node, state);
    eventually(
        "it has moved",
        () ->
            assertThat(home.api().get("/tables/" + table.nameWithType() + "/segments").toString())
                .doesNotContain(moved));
    topic.send(events.update(700, 710));

    eventually(
        "verify says so",
        () ->
            assertThat(Command.on(cluster, "verify", table).expect(1))
                .contains("servers whose events wait: 1"));
  }
}
