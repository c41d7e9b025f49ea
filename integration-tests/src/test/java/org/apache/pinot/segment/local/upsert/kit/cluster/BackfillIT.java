package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Interceptor;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Json;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Model;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files of events go into running tables, on a cluster with Pinot's default settings. */
class BackfillIT extends ClusterSuite {
  @TempDir Path folder;

  private Command backfill(Table table, Object... arguments) {
    return Command.on(cluster, "backfill", ArrayUtils.insert(0, arguments, table, "--events"));
  }

  @Test
  void historyThenLiveWithAnOverlapALateEventAndARepeat() throws IOException {
    Topic topic = topic("first", 2);
    Table rules =
        topic
            .table("rules", Merging.BY_TIME)
            .upsert("enableCommitTimeCompaction", true)
            .set("/tableIndexConfig", "sortedColumn", List.of("id"))
            .create();
    Table full = topic.table("full", Merging.FULL).create();
    Events events = new Events(80, 150).withHotKeys();
    List<Event> history = events.next(3000);
    Path file = Events.save(history, folder.resolve("history.jsonl"));
    for (Table table : topic.tables()) {
      assertThat(backfill(table, file, "--dry-run").expect(0)).contains("150 new keys", "dry run");
      assertThat(table.storedRows()).isZero();
      assertThat(backfill(table, file).err()).contains("Consumption was paused for");
      history.forEach(table.model()::apply);
      table.awaitModel();
    }

    topic.send(history.subList(2500, 3000));
    topic.send(events.next(700));
    // Only the table with ids can have these again.
    topic.send(new Events(81, 150).withHotKeys().withoutDeletes().fromElsewhere(300, "late"));
    topic.send(history.subList(0, 300).stream().filter(event -> !event.deleted()).toList());
    topic.send(events.update(0, 150));
    topic.awaitModels();

    long stored = rules.storedRows();
    assertThat(backfill(rules, file).expect(0)).contains("nothing is changed");
    assertThat(backfill(rules, file, "--again").expect(0)).contains("0 new keys, 0 changed keys");
    assertThat(rules.storedRows()).isLessThanOrEqualTo(stored);
    cluster.restartServersTogether();
    topic.awaitModels();
    Command.on(cluster, "verify", full).expect(0);
    assertThat(cluster.controller().get("/cluster/configs").toString()).doesNotContain("PROTECTED");
  }

  @Test
  void liveThenHistoryWhileEventsStreamAndWithAKillAtEachStep() throws IOException {
    Topic topic = topic("second", 2);
    Table table = topic.table("rules", Merging.BY_TIME).create();
    Events live = new Events(82, 150).withHotKeys();
    topic.send(live.next(1000));
    table.awaitModel();
    List<Event> history =
        new ArrayList<>(new Events(83, 300).withHotKeys().fromElsewhere(3000, "h"));
    history.addAll(topic.history().subList(0, 500));
    Path file = Events.save(history, folder.resolve("history.jsonl"));
    Model alone = new Model(Merging.BY_TIME);
    history.forEach(alone::apply);
    Set<String> onlyInHistory =
        IntStream.range(150, 300).mapToObj(Events::key).collect(Collectors.toSet());

    assertThat(backfill(table, file, "--partitioner", "librdkafka").err())
        .contains("does not fit", "They fit --partitioner kafka");
    try (Repeating stream = streaming(live, topic);
        Repeating reader =
            new Repeating(
                Duration.ofMillis(300),
                () -> {
                  List<List<String>> rows = table.rows();
                  assertThat(rows).extracting(row -> row.get(0)).doesNotHaveDuplicates();
                  assertThat(rows)
                      .filteredOn(row -> onlyInHistory.contains(row.get(0)))
                      .isSubsetOf(alone.rows());
                })) {
      for (String step :
          List.of(
              "GET /segments/[^/]+/second",
              "POST /cluster/configs",
              "pauseConsumption",
              "POST /v2/segments",
              "PUT /zk/put.*\"finished")) {
        Interceptor.killAfter(step, cluster, "backfill", table, "--events", file);
      }
      assertThat(table.isPaused()).isTrue();
      assertThat(backfill(table, file).err()).contains("An earlier run had left");
      assertThat(table.isPaused()).isFalse();
    }
    history.forEach(table.model()::apply);
    table.awaitModel();
    assertThat(cluster.controller().get("/cluster/configs").toString()).doesNotContain("PROTECTED");
  }

  @Test
  void withoutIdsNothingCountsTwiceThroughAKillAnInterruptAndARival() throws IOException {
    Topic topic = topic("third", 4);
    Table table = topic.table("totals", Merging.PARTIAL).create();
    Events events = new Events(84, 100).inOrder();
    topic.send(events.next(400));
    table.awaitModel();
    List<Event> newer = events.next(500);
    Path file = Events.save(newer, folder.resolve("newer.jsonl"));

    Command interrupted =
        Interceptor.after(
            "pauseConsumption",
            tool -> {
              assertThat(backfill(table, file).err())
                  .contains("another command is changing this table");
              tool.toHandle().destroy();
            },
            cluster,
            "backfill",
            table,
            "--events",
            file);
    assertThat(interrupted.err()).contains("Consumption was paused for");
    assertThat(table.isPaused()).isFalse();

    Interceptor.killAfter(
        "POST /v2/segments", cluster, "backfill", table, "--events", file, "--no-overlap");
    backfill(table, file, "--no-overlap").expect(0);
    backfill(table, file, "--no-overlap").expect(0);
    newer.forEach(table.model()::apply);
    table.awaitModel();

    Path refused = folder.resolve("refused.jsonl");
    assertThat(
            backfill(
                    table,
                    Events.save(topic.history(), folder.resolve("old.jsonl")),
                    "--refused",
                    refused)
                .expect(1))
        .contains("400 set aside");
    assertThat(Command.run("refused", refused, "--events", "--cause", "POSSIBLE_REPEAT").expect(0))
        .hasLineCount(400);
    topic.send(events.next(100));
    table.awaitModel();
  }

  @Test
  void aDedupTableGetsEachEventOnce() throws IOException {
    Topic topic = topic("fourth", 2);
    Table table = topic.table("once", Merging.FULL).dedup().create();
    List<Event> all = new Events(85, 100).next(1500);
    Consumer<List<Event>> send =
        events ->
            cluster
                .kafka()
                .send(
                    events.stream()
                        .map(
                            event ->
                                new ProducerRecord<>(
                                    topic.name(),
                                    event.eventId(),
                                    Json.of(event.columns()).toString())));
    send.accept(all.subList(600, 1100));
    eventually("they are in", () -> assertThat(table.storedRows()).isEqualTo(500));

    backfill(table, Events.save(all.subList(0, 1000), folder.resolve("history.jsonl"))).expect(0);
    send.accept(all);

    table.awaitRows(
        "event_id",
        all.stream().map(event -> List.of(event.eventId())).collect(Collectors.toSet()));
  }
}
