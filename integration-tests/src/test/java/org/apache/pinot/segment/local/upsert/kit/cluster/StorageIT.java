package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Features that remove rows or keys. One restart at the end checks the tables of all of them. */
class StorageIT extends ClusterSuite {
  private static final String COMPACTION = "UpsertCompactionTask";

  private final List<Runnable> afterRestart = new CopyOnWriteArrayList<>();

  @AfterAll
  void everyTableIsTheSameAfterARestart() {
    cluster.restartServersTogether();
    Assertions.assertAll(afterRestart.stream().map(check -> check::run));
  }

  private void checkAgainAfterRestart(Topic topic, Events events) {
    afterRestart.add(
        () -> {
          topic.awaitModels();
          topic.send(events.next(40));
          topic.awaitModels();
        });
  }

  @Execution(CONCURRENT)
  @ParameterizedTest
  @CsvSource({"FULL, DEFAULT", "FULL, DOWNLOAD", "RULES, DEFAULT", "RULES, DOWNLOAD"})
  void commitTimeCompactionKeepsOneRowInTen(Merging merging, String completion) {
    Topic topic = topic("tenfold_" + completion.toLowerCase(Locale.ROOT) + merging.ordinal());
    Table table =
        topic
            .table("t", merging)
            .commitEvery(500)
            .upsert("enableCommitTimeCompaction", true)
            .set("/segmentsConfig/completionConfig", "completionMode", completion)
            .create();
    Events events = new Events(40, 100);
    // Each segment gets ten events for each of 50 keys, of which the segment before had half.
    for (int from = 0; from <= 50; from += 25) {
      for (int update = 0; update < 9; update++) {
        topic.send(events.update(from, from + 50));
      }
      topic.send(events.delete(from, from + 5));
      topic.send(events.update(from + 5, from + 50));
    }

    table.segments().awaitCommitted(3);

    table.awaitModel();
    // With event ids, each of the 40 keys that have had 20 events also keeps a page.
    assertThat(List.of(table.storedRows(), table.storedRows()))
        .containsOnly(merging == Merging.RULES ? 190L : 150L);
    long builds =
        cluster.servers().stream()
            .mapToLong(
                server -> server.log().linesWith(table + "__", "Trying to build segment").size())
            .sum();
    // By default the second replica builds its own copy, unless it is too far behind.
    assertThat(builds).isBetween(3L, completion.equals("DEFAULT") ? 6L : 3L);
    topic.send(events.next(100));
    table.awaitModel();
    checkAgainAfterRestart(topic, events);
  }

  @Execution(CONCURRENT)
  @Test
  void snapshotsArePreloaded() {
    Topic topic = topic("preloaded");
    Consumer<TableSpec> preload =
        spec -> spec.upsert("snapshot", "ENABLE").upsert("preload", "ENABLE");
    List<Table> tables =
        List.of(
            besideStock(topic, Merging.FULL, preload),
            topic.table("rules", Merging.RULES).with(preload).create());
    Events events = new Events(41, 400);
    for (int commit = 0; commit < 3; commit++) {
      sendOneSegment(topic, events.next(300));
    }
    topic.send(events.next(100));

    topic.awaitModels();

    checkAgainAfterRestart(topic, events);
    afterRestart.add(
        () -> {
          for (Server server : cluster.servers()) {
            assertThat(tables)
                .allSatisfy(
                    table ->
                        assertThat(server.log().linesWith("Preloaded segment: " + table + "__"))
                            .isNotEmpty());
          }
        });
  }

  @Execution(CONCURRENT)
  @Test
  void metadataTtlForgetsOldKeysAndKeepsTheirRows() {
    Topic topic = topic("forgetting");
    besideStock(
        topic,
        Merging.FULL,
        spec ->
            spec.commitEvery(200)
                .upsert("snapshot", "ENABLE")
                .upsert("metadataTTL", 199.5 * Events.TICK));
    Events events = new Events(42, 400);
    for (int from = 0; from < 400; from += 200) {
      sendOneSegment(topic, events.update(from, from + 200));
    }
    topic.send(events.update(350, 400));

    topic.awaitModels();

    // The sweep at the second commit forgets the keys of the first segment.
    topic.tables().forEach(table -> table.awaitKeyCount(200));
    afterRestart.add(topic::awaitModels);
  }

  @Execution(CONCURRENT)
  @Test
  void deletedKeysTtlForgetsOnlyDeletedKeys() {
    Topic topic = topic("expiring");
    besideStock(topic, Merging.FULL, spec -> spec.upsert("deletedKeysTTL", 50 * Events.TICK));
    Events events = new Events(43, 100).inOrder();
    topic.send(events.update(0, 100));
    topic.send(events.delete(0, 30));
    // A replica that seals the tombstones after its first sweep learns their keys again.
    for (int commit = 0; commit < 2; commit++) {
      sendOneSegment(
          topic,
          IntStream.range(0, 4)
              .mapToObj(round -> events.update(30, 100))
              .flatMap(List::stream)
              .toList());
    }

    topic.awaitModels();
    topic.tables().forEach(table -> table.awaitKeyCount(70));
    checkAgainAfterRestart(topic, events);
  }

  @Execution(CONCURRENT)
  @ParameterizedTest
  @CsvSource({
    "UpsertCompactionTask, false",
    "UpsertCompactionTask, true",
    "UpsertCompactMergeTask, false",
    "UpsertCompactMergeTask, true"
  })
  void aMinionTaskRemovesSupersededRows(String task, boolean consistentDeletes) {
    Topic topic = topic((task.equals(COMPACTION) ? "compacted_" : "merged_") + consistentDeletes);
    TableSpec spec =
        withTask(topic.table("t", consistentDeletes ? Merging.PARTIAL : Merging.RULES), task);
    if (consistentDeletes) {
      spec.upsert("enableDeletedKeysCompactionConsistency", true)
          .upsert("deletedKeysTTL", Events.TICK);
    }
    Table table = spec.create();
    Events events = new Events(44, 300).inOrder();
    topic.send(events.update(0, 200));
    topic.send(events.delete(0, 50));
    topic.send(events.update(150, 300));
    topic.send(events.update(250, 300));
    topic.send(events.update(300, 450));
    table.segments().awaitCommitted(3);
    table.awaitModel();
    Set<String> originals = table.segments().committed();

    // Of 600 rows, 400 are live and 50 are tombstones.
    int keys = 450;
    if (task.equals(COMPACTION)) {
      runUntil(task, table, () -> table.storedRows() == keys);
    } else {
      runUntil(
          task,
          table,
          () ->
              table.segments().committed().stream()
                  .anyMatch(segment -> segment.startsWith("compacted__")));
      table.awaitModel();
      // The task deletes what it merged once a snapshot shows it empty, and a commit takes one.
      topic.send(events.update(100, 300));
      runUntil(task, table, () -> Collections.disjoint(table.segments().committed(), originals));
    }
    table.awaitModel();

    table.awaitKeyCount(keys);

    topic.send(events.update(200, 400));
    table.awaitModel();
    table.awaitKeyCount(consistentDeletes ? 400 : keys);
    checkAgainAfterRestart(topic, events);
  }

  @Execution(CONCURRENT)
  @ParameterizedTest
  @ValueSource(strings = {COMPACTION, "UpsertCompactMergeTask"})
  void aBusyKeysEventsCountOnceAfterAMinionTask(String task) {
    Topic topic = topic(task.equals(COMPACTION) ? "busy_compacted" : "busy_merged");
    Table table = withTask(topic.table("t", Merging.RULES), task).create();
    Events events = new Events(45, 3).withoutDeletes().withHotKeys();
    topic.send(events.next(600));
    table.segments().awaitCommitted(3);
    table.awaitModel();
    Set<String> originals = table.segments().committed();

    if (task.equals(COMPACTION)) {
      runUntil(task, table, () -> table.storedRows() < 100);
    } else {
      runUntil(
          task,
          table,
          () ->
              table.segments().committed().stream()
                  .anyMatch(segment -> segment.startsWith("compacted__")));
      topic.send(events.update(100, 300));
      runUntil(task, table, () -> Collections.disjoint(table.segments().committed(), originals));
    }
    Runnable resending =
        () -> {
          topic.send(List.copyOf(topic.history().subList(0, 600)));
          topic.send(events.next(100));
          table.awaitModel();
          for (Server server : cluster.servers()) {
            assertThat(
                    server.jmx().gauges("upsertKitLateEventsUnverifiable." + table.nameWithType()))
                .containsExactly(0L);
          }
        };
    resending.run();
    afterRestart.add(resending);
  }

  private static TableSpec withTask(TableSpec spec, String task) {
    Map<String, String> config =
        Map.of(
            "bufferTimePeriod",
            "0d",
            "invalidRecordsThresholdCount",
            "1",
            "tableMaxNumTasks",
            "10",
            "minNumSegmentsPerTask",
            "3");
    // A lagging replica can load a later segment before it builds this one, whose superseded rows
    // then differ. The tasks refuse a segment whose CRC differs between replicas.
    return spec.commitEvery(200)
        .upsert("snapshot", "ENABLE")
        .set("/task/taskTypeConfigsMap", task, config)
        .set("/segmentsConfig/completionConfig", "completionMode", "DOWNLOAD");
  }

  /** Keeps the replicas in step, since a sweep meets only the keys that its replica has by then. */
  private static void sendOneSegment(Topic topic, List<Event> events) {
    int committed = topic.tables().get(0).segments().committed().size();
    topic.tables().forEach(table -> table.segments().awaitSettled());
    topic.send(events);
    topic.tables().forEach(table -> table.segments().awaitCommitted(committed + 1));
  }

  private void runUntil(String task, Table table, Callable<Boolean> done) {
    Patience.until(task + " has shrunk " + table)
        .pollInterval(Duration.ofSeconds(2))
        .until(
            () -> {
              if (done.call()) {
                return true;
              }
              cluster
                  .controller()
                  .post(
                      "/tasks/schedule?taskType=" + task + "&tableName=" + table.nameWithType(),
                      "");
              return false;
            });
    table.segments().awaitSettled();
  }
}
