package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;

/** Dedup tables, on a topic that is sent again and again. */
class DedupIT extends ClusterSuite {
  private static final String SETTINGS = "/dedupConfig/metadataManagerConfigs";

  @Test
  void aTopicThatIsResentThroughKillsLeavesEachEventOnceOnBothReplicas() {
    Topic topic = topic("once", 2);
    List<Table> tables =
        List.of(
            topic.table("exact", Merging.FULL).dedup().create(),
            topic
                .table("compact", Merging.FULL)
                .dedup()
                .set(SETTINGS, "index.layout", "compact")
                .set("/dedupConfig", "preload", "ENABLE")
                .create(),
            topic
                .table("ttl", Merging.FULL)
                .dedup()
                .set("/dedupConfig", "metadataTTL", 86_400_000)
                .set("/dedupConfig", "hashFunction", "MURMUR3")
                .set(SETTINGS, "ttl.futureLimit", "2d")
                .create());
    Events events = new Events(21, 500);
    List<Event> once = new ArrayList<>(events.next(600));
    once.add(
        new Event(
            "future", Instant.parse("2070-01-01T00:00:00Z").toEpochMilli(), "x", 1, false, "far"));
    topic.send(once);

    for (int round = 0; round < 3; round++) {
      List<Event> fresh = events.next(500);
      List<Event> mixed = new ArrayList<>(once);
      mixed.addAll(fresh);
      Collections.shuffle(mixed, new Random(round));
      once.addAll(fresh);
      Iterator<List<Event>> batches = Lists.partition(mixed, mixed.size() / 20).iterator();
      for (int batch = 0; batches.hasNext(); batch++) {
        topic.send(batches.next());
        if (batch == 12) {
          (round == 2 ? cluster.servers() : cluster.servers().subList(round, round + 1))
              .forEach(Server::kill);
        }
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(150));
      }
      cluster.startStoppedServers();
      Set<List<String>> rows =
          once.stream()
              .map(event -> List.of(event.eventId(), event.id(), "" + event.amount()))
              .collect(Collectors.toSet());
      tables.forEach(table -> table.awaitRows("event_id, id, amount", rows));
    }

    for (Table table : tables) {
      assertThat(table.segments().committed()).hasSizeGreaterThan(3);
      for (Server server : cluster.servers()) {
        assertThat(server.jmx().gauges("upsertKitKeys." + table.nameWithType()))
            .containsExactly((long) once.size());
        assertThat(server.jmx().gauges("upsertKitDuplicatesIgnored." + table.nameWithType()).get(0))
            .isPositive();
      }
    }
    assertThat(Command.on(cluster, "verify", tables.get(2)).expect(0))
        .contains("0 problems; all keys of 2,101");
  }

  @Test
  void eventsGoOnAfterOldSegmentsHaveMovedToATierOnOtherServers() {
    Server hot = cluster.servers().get(0);
    String retag = "/instances/" + cluster.servers().get(1).instanceId() + "/updateTags?tags=";
    cluster.dropTables();
    cluster.controller().put(retag + "cold_OFFLINE", "");
    try {
      Topic topic = topic("tiered");
      Map<String, String> cold =
          Map.of(
              "name",
              "cold",
              "segmentSelectorType",
              "time",
              "segmentAge",
              "2d",
              "storageType",
              "pinot_server",
              "serverTag",
              "cold_OFFLINE");
      Table table =
          topic
              .table("t", Merging.FULL)
              .dedup()
              .set("/segmentsConfig", "replication", "1")
              .set("/dedupConfig", "metadataTTL", 3_600_000)
              .set("", "tierConfigs", List.of(cold))
              .create();
      Events events = new Events(22, 500);
      topic.send(events.next(700));
      table.segments().awaitCommitted(2);
      rebalance(table);
      assertThat(hot.api().get("/tables/" + table.nameWithType() + "/segments").toString())
          .doesNotContain(table.segments().committed());

      long now = System.currentTimeMillis();
      for (int round = 1; round <= 2; round++) {
        List<Event> recent =
            IntStream.range(0, 200 * round)
                .mapToObj(i -> new Event("k", now + i, "x", 1, false, "recent" + i))
                .toList();
        topic.send(recent);
        topic.send(recent);
        topic.send(List.of(new Event("end", now, "x", 1, false, "end" + round)));
        if (round == 1) {
          // Pinot 1.5 starts the next consumer on the tier's server, where the repeats must wait.
          table.segments().awaitCommitted(3);
          rebalance(table);
        }
        long stored = 700 + 201L * round;
        eventually(
            "each event is there once",
            () ->
                assertThat(
                        cluster.query(
                            "SELECT COUNT(*), COUNT(*) FILTER (WHERE id = 'k') FROM " + table))
                    .containsExactly(List.of("" + stored, "" + recent.size())));
        hot.kill();
        cluster.startStoppedServers();
      }
    } finally {
      cluster.dropTables();
      cluster.controller().put(retag + "DefaultTenant_OFFLINE,DefaultTenant_REALTIME", "");
    }
  }

  private static void rebalance(Table table) {
    table.segments().rebalance("&minAvailableReplicas=0&allowPeerDownloadDataLoss=true");
    table.segments().awaitSettled();
  }
}
