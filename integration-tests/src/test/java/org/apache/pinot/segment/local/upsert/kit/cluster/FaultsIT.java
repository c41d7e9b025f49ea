package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Unchecked.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** After each fault, both replicas hold the model's rows. */
class FaultsIT extends ClusterSuite {
  private static final int KILLS = Integer.getInteger("cluster.kills", 3);
  private static final long SEED = Long.getLong("cluster.seed", 1);

  private static final int DRIFTING_KEYS = 200;

  private enum Moment {
    CONSUMPTION,
    COMMIT,
    START_UP
  }

  private int kills;

  @AfterEach
  void dropTables() {
    cluster.startStoppedServers();
    cluster.dropTables();
  }

  private Topic topicWithEveryKindOfTable(String name, int rowsPerSegment) {
    Topic topic = topic(name);
    Consumer<TableSpec> preload =
        spec -> spec.upsert("snapshot", "ENABLE").upsert("preload", "ENABLE");
    Stream.of(
            topic
                .table("full", Merging.FULL)
                .with(preload)
                .upsert("enableCommitTimeCompaction", true),
            topic.table("partial", Merging.PARTIAL),
            topic
                .table("compact_full", Merging.FULL)
                .with(preload)
                .setting("index.layout", "compact"),
            topic
                .table("compact_rules", Merging.BY_TIME)
                .setting("index.layout", "compact")
                .upsert("enableCommitTimeCompaction", true),
            topic.table("rules", Merging.RULES).upsert("enableCommitTimeCompaction", true),
            topic
                .table("preloaded_rules", Merging.BY_TIME)
                .with(preload)
                .upsert("consistencyMode", "SYNC"))
        .forEach(spec -> spec.commitEvery(rowsPerSegment).create());
    return topic;
  }

  /** No event comes for a key that has outlived the TTL, so the model need not know of it. */
  private Topic topicWithTtlTables(String name) {
    Topic topic = topic(name);
    long ttl = 5 * DRIFTING_KEYS * Events.TICK;
    Stream.of(
            topic
                .table("full", Merging.FULL)
                .upsert("metadataTTL", ttl)
                .upsert("deletedKeysTTL", ttl)
                .upsert("preload", "ENABLE"),
            topic
                .table("partial", Merging.PARTIAL)
                .upsert("metadataTTL", ttl)
                .upsert("consistencyMode", "SNAPSHOT"),
            topic
                .table("rules", Merging.RULES)
                .upsert("deletedKeysTTL", ttl)
                .setting("index.layout", "compact")
                .upsert("enableCommitTimeCompaction", true))
        .forEach(spec -> spec.upsert("snapshot", "ENABLE").commitEvery(700).create());
    return topic;
  }

  @Test
  void serversAreKilledDuringConsumptionCommitAndStartUp() {
    Topic topic = topicWithEveryKindOfTable("killed", 1000);
    Random random = new Random(SEED);
    Events events = new Events(SEED, 2000).withHotKeys();
    Topic expiring = topicWithTtlTables("fading");
    Events drifting = new Events(SEED, DRIFTING_KEYS).drifting();
    topic.send(events.next(1500));
    expiring.send(drifting.next(2500));
    topic.awaitModels();
    expiring.awaitModels();

    while (kills < KILLS) {
      // The first round has a kill of each kind.
      boolean first = kills == 0;
      List<Server> victims = new ArrayList<>(cluster.servers());
      Collections.shuffle(victims, random);
      if (!first && random.nextBoolean()) {
        victims.remove(1);
      }
      List<Event> earlier = topic.history();
      int resent = random.nextInt(Integer.MAX_VALUE) % (earlier.size() - 20);
      topic.send(earlier.subList(resent, resent + 20));
      try (Repeating stream =
          new Repeating(
              Duration.ofMillis(50),
              () -> {
                topic.send(events.next(10));
                expiring.send(drifting.next(10));
              })) {
        for (Server victim : victims) {
          boolean inCommit = first ? kills == 0 : random.nextBoolean();
          kill(victim, inCommit ? Moment.COMMIT : Moment.CONSUMPTION, random);
        }
      }
      topic.send(events.next(200));
      victims.forEach(Server::start);
      if (first || random.nextBoolean()) {
        kill(victims.get(0), Moment.START_UP, random);
      }
      cluster.startStoppedServers();
      topic.send(events.update(0, 10));
      expiring.send(drifting.next(10));
      topic.awaitModels();
      expiring.awaitModels();
    }
    Table full = expiring.tables().get(0);
    for (Server server : cluster.servers()) {
      assertThat(server.jmx().gauges("upsertKitKeys." + full.nameWithType()))
          .as("keys have expired")
          .singleElement()
          .matches(keys -> keys < full.model().rows().size());
    }
    System.out.printf(
        "Seed %d: %d kills, %d events, and both replicas of %d tables match the model%n",
        SEED,
        kills,
        topic.history().size() + expiring.history().size(),
        topic.tables().size() + expiring.tables().size());
  }

  private void kill(Server victim, Moment moment, Random random) {
    int delay = random.nextInt(moment == Moment.COMMIT ? 300 : 1500);
    if (moment == Moment.COMMIT) {
      victim.log().awaitText(victim.log().size(), "Trying to build segment");
    } else if (moment == Moment.START_UP) {
      victim.log().awaitText(0, " runs table ");
    }
    unchecked(() -> Thread.sleep(delay));
    victim.kill();
    System.out.printf("Kill %d: %s, %d ms into %s%n", ++kills, victim.name(), delay, moment);
  }

  @Test
  void aServerLosesItsDataDirectory() throws IOException {
    Topic topic = topicWithEveryKindOfTable("wiped", 300);
    Events events = new Events(50, 300);
    topic.send(events.next(700));
    topic.awaitModels();
    Server victim = cluster.servers().get(0);

    victim.kill();
    FileUtils.forceDelete(victim.dataDirectory().toFile());
    topic.send(events.next(300));
    cluster.startStoppedServers();

    topic.send(events.next(100));
    topic.awaitModels();
  }

  @Test
  void aRebalanceAddsAReplicaWhileEventsStream() {
    Topic topic = topic("rebalanced", 2);
    for (Merging merging : List.of(Merging.FULL, Merging.RULES)) {
      topic
          .table("m" + merging.ordinal(), merging)
          .set("/segmentsConfig", "replication", "1")
          .create();
    }
    Events events = new Events(51, 300);
    topic.send(events.next(1400));
    topic.tables().forEach(table -> table.segments().awaitCommitted(4));

    try (Repeating stream =
        new Repeating(Duration.ofMillis(100), () -> topic.send(events.next(10)))) {
      for (Table table : topic.tables()) {
        table.reconfigure(spec -> spec.set("/segmentsConfig", "replication", "2"));
        table.segments().rebalance("");
      }
    }

    topic.awaitModels();
  }

  @Test
  void consumptionStopsWithoutMemoryAndPinotResumesItWithNothingLost() throws IOException {
    Path blockedSpill = Files.createFile(cluster.path("spill"));
    Topic topic = topic("starved");
    for (Merging merging : List.of(Merging.FULL, Merging.PARTIAL, Merging.RULES)) {
      topic
          .table("m" + merging.ordinal(), merging)
          .commitEvery(20_000)
          .setting("index.maxMemory", "768KB")
          .setting("index.spillDir", blockedSpill.toString())
          .create();
    }
    Events events = new Events(52, 500);
    topic.send(events.next(20_000));
    topic.tables().forEach(table -> table.segments().awaitCommitted(1));
    // These merge onto committed rows, and are taken back when the consumer stops.
    topic.send(events.next(300));
    topic.awaitModels();

    topic.send(events.update(500, 19_000));
    for (Table table : topic.tables()) {
      cluster
          .servers()
          .forEach(
              server -> awaitStoppedConsumer(server, table, "cannot get memory for the key index"));
      eventually(
          table + " has stopped",
          () -> assertThat(table.segments().inState("CONSUMING")).isEmpty());
      table.segments().awaitSettled();
    }
    Files.delete(blockedSpill);
    // Pinot runs this task by itself, by default every hour.
    cluster.controller().get("/periodictask/run?taskname=RealtimeSegmentValidationManager");

    topic.awaitModels();
    for (Server server : cluster.servers()) {
      assertThat(server.jmx().gauges("upsertKitSpilledBytes.starved"))
          .hasSize(3)
          .allMatch(bytes -> bytes > 0);
    }
  }

  @Test
  void oneReplicasConsumerStopsAndTheRemedyOfVerifyStartsIt() throws Exception {
    Server starved = cluster.servers().get(0);
    Path blockedSpill =
        starved.dataDirectory().resolve("index/alone_rules_REALTIME/upsert-kit-spill");
    Topic topic = topic("alone");
    Table table =
        topic
            .table("rules", Merging.RULES)
            .commitEvery(50_000)
            .setting("index.maxMemory", "768KB")
            .create();
    Events events = new Events(54, 500);
    topic.send(events.next(500));
    table.awaitModel();
    // Five seconds after a table's start, the kit gives its stopped consumers one more try.
    Thread.sleep(7000);
    Files.createFile(blockedSpill);
    topic.send(events.update(500, 30_000));
    awaitStoppedConsumer(starved, table, "cannot get memory for the key index");
    eventually(
        "one replica has stopped",
        () -> assertThat(table.segments().replicasIn("OFFLINE")).isOne());
    Files.delete(blockedSpill);

    cluster.controller().get("/periodictask/run?taskname=RealtimeSegmentValidationManager");
    assertThat(Command.on(cluster, "verify", table).expect(1))
        .contains(
            "stopped consumers: 1", "pause the table's consumption and resume it", "PROTECTED");
    cluster.consumingSegmentMode("PROTECTED");

    table.segments().pause();
    table.segments().resume();
    topic.send(events.next(500));
    table.awaitModel();
    assertThat(table.segments().replicasIn("CONSUMING")).isEqualTo(2);
  }

  @Test
  void aSwapThatFailsWithoutMemoryIsMendedByAReset() throws IOException {
    Path spill = cluster.path("lost-spill");
    Topic topic = topic("unswapped");
    Table table =
        topic
            .table("rules", Merging.RULES)
            .setting("index.maxMemory", "0")
            .setting("index.spillDir", spill.toString())
            // Without a dictionary of its keys, the swap needs a second index.
            .set("/tableIndexConfig", "noDictionaryColumns", List.of("id"))
            .create();
    Events events = new Events(53, 100);
    topic.send(events.next(550));
    table.awaitModel();
    table.segments().awaitCommitted(1);

    FileUtils.forceDelete(spill.toFile());
    Files.createFile(spill);
    topic.send(events.next(100));
    eventually(
        "both replicas have failed to swap the second segment in",
        () -> assertThat(table.segments().replicasIn("ERROR")).isEqualTo(2));
    assertThat(cluster.servers())
        .allSatisfy(
            server ->
                assertThat(
                        server.log().linesWith(table + "__", "cannot get memory for the key index"))
                    .isNotEmpty());
    Files.delete(spill);
    table.segments().resetThoseInError();

    table.awaitModel();
  }
}
