package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Json;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Measures a DELETE of 1,000 keys in a large table. It asserts the rows, and never a time. */
@EnabledIfSystemProperty(named = "measure.rows", matches = "\\d+")
class RepairPauseIT extends ClusterSuite {
  private static final int ROWS = Integer.getInteger("measure.rows", 0);
  private static final int DELETED = 1000;

  @Test
  void aThousandKeysGoWhileEventsStream(@TempDir Path directory) throws IOException {
    Topic topic = topic("large", 2);
    Table table = topic.table("t", Merging.RULES).commitEvery(500_000).create();
    Stream<String> events =
        IntStream.range(0, ROWS).mapToObj(key -> Json.of(event(key, key).columns()).toString());
    Path history =
        Files.write(directory.resolve("history.jsonl"), (Iterable<String>) events::iterator);
    Path keys =
        Files.write(
            directory.resolve("keys.txt"),
            IntStream.range(0, DELETED).mapToObj(i -> "k" + i * (ROWS / DELETED)).toList());
    timed("backfill", table, "--events", history);

    AtomicInteger sent = new AtomicInteger();
    Runnable update =
        () ->
            cluster
                .kafka()
                .send(
                    Stream.of(
                        event(1 + sent.get() % 100, ROWS + sent.getAndIncrement())
                            .toRecord(topic.name())));
    try (Repeating streaming = new Repeating(Duration.ofMillis(20), update)) {
      timed("sql", "DELETE FROM " + table, "--keys", keys, "--yes");
    }

    eventually(
        "the keys are gone, and no event is",
        () ->
            assertThat(cluster.query("SELECT COUNT(*), CAST(SUM(amount) AS LONG) FROM " + table))
                .containsExactly(
                    List.of("" + (ROWS - DELETED), "" + (ROWS - DELETED + sent.get()))));
  }

  private static Event event(int key, int number) {
    return new Event(
        "k" + key, Events.START + number, "name-" + number % 1000, 1, false, "e" + number);
  }

  private void timed(String command, Object... arguments) {
    Stopwatch clock = Stopwatch.createStarted();
    Command run =
        Command.runWith(
            Map.of("JAVA_OPTS", "-Xmx2g"),
            ArrayUtils.insert(0, arguments, command, "--controller", cluster.controller().uri("")));
    System.out.printf("%s took %s:%n%s%s", command, clock, run.expect(0), run.err());
  }
}
