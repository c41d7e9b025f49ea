package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.apache.pinot.common.utils.TarCompressionUtils;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Interceptor;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Json;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Statements and purges on running tables. */
class RepairIT extends ClusterSuite {
  private static final long IN_2060 = 2_840_000_000_000L;

  @TempDir Path folder;

  private Command sql(String statement, Object... arguments) {
    return Command.on(cluster, "sql", ArrayUtils.insert(0, arguments, statement, "--yes"));
  }

  @Test
  void anUpdateAndADeleteLoseNoEventThroughAKillAtEachStep() throws IOException {
    Topic topic = topic("repaired", 2);
    Table table =
        topic.table("rules", Merging.BY_TIME).upsert("enableCommitTimeCompaction", true).create();
    Events events = new Events(100, 100).withHotKeys().withoutDeletes();
    topic.send(events.next(1500));
    topic.send(events.update(0, 140));
    table.awaitModel();
    List<String> corrected = IntStream.range(0, 50).mapToObj(Events::key).toList();
    List<String> deleted = IntStream.range(100, 140).mapToObj(Events::key).toList();
    Path keys = Files.write(folder.resolve("keys.txt"), corrected);
    Object[] update = {
      "UPDATE " + table + " SET Amount = amount + 1000000", "--keys", keys, "--yes"
    };
    String delete =
        "DELETE FROM "
            + table
            + " WHERE id IN ('it''s no key', '"
            + String.join("', '", deleted)
            + "')";

    assertThat(Command.on(cluster, "sql", delete, "--dry-run").expect(0))
        .contains("40 rows match", "dry run");
    try (Repeating stream = streaming(events, topic)) {
      for (String step :
          List.of("pauseConsumption", "POST /v2/segments", "PUT /zk/put.*\"finished")) {
        Interceptor.killAfter(step, cluster, "sql", update);
        assertThat(table.rows()).extracting(row -> row.get(0)).doesNotHaveDuplicates().hasSize(140);
      }
      assertThat(Command.on(cluster, "sql", update).expect(0)).contains("nothing is changed");
      Interceptor.killAfter("POST /v2/segments", cluster, "sql", delete, "--yes");
      sql(delete).expect(0);
    }
    corrected.forEach(key -> table.model().addTo(key, 1_000_000));
    deleted.forEach(table.model()::delete);
    table.awaitModel();

    topic.send(topic.history().subList(0, 1640));
    topic.send(new Events(101, 140).withHotKeys().withoutDeletes().fromElsewhere(400, "late"));
    topic.send(events.update(130, 140));
    table.awaitModel();
    cluster.restartServersTogether();
    table.awaitModel();
  }

  @Test
  void aFrozenKeyGetsItsTimeBackAndIsNeverMissingMeanwhile() {
    Topic topic = topic("frozen");
    Table rules =
        topic
            .table("rules", Merging.RULES)
            .setting("maxTimeAhead", "none")
            .commitEvery(100)
            .create();
    Table full =
        topic
            .table("full", Merging.FULL)
            .upsert("deletedKeysTTL", 1e13)
            .upsert("snapshot", "ENABLE")
            .commitEvery(100)
            .create();
    Events events = new Events(102, 2).inOrder().withoutDeletes();
    topic.send(events.next(100));
    List<Event> meanwhile = events.next(150);
    long present = events.next(1).get(0).ts();
    cluster
        .kafka()
        .send(
            Stream.concat(
                    Stream.of(new Event(Events.key(0), IN_2060, "far", 7, false, "far")),
                    meanwhile.stream())
                .map(event -> event.toRecord(topic.name())));
    topic.sent(meanwhile);
    topic.sent(List.of(new Event(Events.key(0), present, "far", 7, false, "far")));

    for (Table table : topic.tables()) {
      eventually("they are in", () -> assertThat(table.storedRows()).isEqualTo(251));
      String mend = "UPDATE " + table + " SET ts = " + present + " WHERE ts > now()";
      try (Repeating reader =
          new Repeating(Duration.ofMillis(50), () -> assertThat(table.rows()).hasSize(2))) {
        Interceptor.killAfter("POST /v2/segments", cluster, "sql", mend, "--yes");
        sql(mend).expect(0);
      }
      table.awaitModel();
    }
    topic.send(events.next(50));
    topic.send(meanwhile);
    cluster.restartServersTogether();
    topic.awaitModels();
    assertThat(
            cluster.count(
                    "SET skipUpsert=true; SELECT COUNT(*) FROM " + rules + " WHERE ts > now()")
                + cluster.count(
                    "SET skipUpsert=true; SELECT COUNT(*) FROM " + full + " WHERE ts > now()"))
        .isZero();
  }

  @Test
  void aKeyInTwoPartitionsIsMended() {
    Topic topic = topic("astray", 2);
    Table table = topic.table("rules", Merging.RULES).create();
    Events events = new Events(103, 1).inOrder().withoutDeletes();
    topic.send(events.next(5));
    Event stray = events.next(1).get(0);
    int wrong =
        1 - Utils.toPositive(Utils.murmur2(stray.id().getBytes(StandardCharsets.UTF_8))) % 2;
    cluster
        .kafka()
        .send(
            Stream.of(
                new ProducerRecord<>(
                    topic.name(), wrong, stray.id(), Json.of(stray.columns()).toString())));
    eventually("it has two rows", () -> assertThat(table.rows()).hasSize(2));

    assertThat(
            sql("DELETE FROM " + table + " WHERE id = '" + stray.id() + "'", "--partition", wrong)
                .expect(0))
        .contains("Deleted 1 row");
    sql("UPDATE "
            + table
            + " SET amount = amount + "
            + stray.amount()
            + " WHERE id = '"
            + stray.id()
            + "'")
        .expect(0);

    table.model().addTo(stray.id(), stray.amount());
    table.awaitModel();
    Command.on(cluster, "verify", table).expect(0);
  }

  @Test
  void aPurgeLeavesNoValueOfADeletedKeyAndKeepsItsFence() throws IOException {
    Topic topic = topic("purged", 2);
    Table rules = topic.table("rules", Merging.BY_TIME).create();
    topic.table("full", Merging.FULL).create();
    Events events = new Events(104, 60).withHotKeys().withoutDeletes();
    List<Event> before = events.next(1200).stream().map(RepairIT::secretIfDoomed).toList();
    topic.send(before);
    topic.send(events.delete(0, 20).stream().map(RepairIT::secretIfDoomed).toList());
    topic.send(events.update(0, 2));
    topic.awaitModels();

    try (Repeating stream =
        new Repeating(Duration.ofMillis(200), () -> topic.send(events.update(55, 60)))) {
      for (Table table : topic.tables()) {
        assertThat(secretsIn(table)).isGreaterThan(300);
        Interceptor.killAfter("POST /v2/segments", cluster, "purge", table, "--yes");
        assertThat(Command.on(cluster, "purge", table, "--yes").expect(0))
            .contains("hold none", "Every replica", "the topic");
        assertThat(List.of(secretsIn(table), secretsIn(table))).containsOnly(0L);
      }
    }
    for (File archive :
        cluster
            .path("controller")
            .resolve("deep-store")
            .resolve(rules.name())
            .toFile()
            .listFiles(File::isFile)) {
      for (File file :
          TarCompressionUtils.untar(
              archive, Files.createTempDirectory(folder, "segment").toFile())) {
        assertThat(
                file.isFile() ? Files.readString(file.toPath(), StandardCharsets.ISO_8859_1) : "")
            .as("%s", file)
            .doesNotContain("secret");
      }
    }
    topic.awaitModels();
    cluster.restartServersTogether();
    topic.send(before.subList(0, 600));
    topic.send(events.update(40, 60));
    topic.awaitModels();
  }

  private static Event secretIfDoomed(Event event) {
    boolean isDoomed = IntStream.range(0, 20).mapToObj(Events::key).anyMatch(event.id()::equals);
    return isDoomed
        ? new Event(
            event.id(), event.ts(), "secret", event.amount(), event.deleted(), event.eventId())
        : event;
  }

  private long secretsIn(Table table) {
    return cluster.count(
        "SET skipUpsert=true; SELECT COUNT(*) FROM " + table + " WHERE name = 'secret'");
  }
}
