package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Cluster;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.PinotSource;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.apache.pinot.segment.local.upsert.kit.cluster.peer.RocksDbTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.rocksdb.RocksDB;

/**
 * Measures stock, the kit and a RocksDB map on one real server. It asserts the rows, and never a
 * time.
 */
@EnabledIfSystemProperty(named = "measure.events", matches = "\\d+")
@ExtendWith(PinotSource.class)
class EndToEndIT {
  private static final int EVENTS = Integer.getInteger("measure.events", 0);
  private static final int KEYS = Integer.getInteger("measure.keys", EVENTS / 2);
  private static final int ROUNDS = Integer.getInteger("measure.rounds", 3);
  private static final int SEGMENT_ROWS = Integer.getInteger("measure.segmentRows", 450_000);
  private static final Merging MERGING =
      Merging.valueOf(System.getProperty("measure.mode", "FULL").strip().toUpperCase(Locale.ROOT));
  private static final String JVM = System.getProperty("measure.jvm", "-Xms4g -Xmx4g -XX:+UseG1GC");
  private static final long LAST_TIME = Events.START + KEYS + EVENTS - 1;
  private static final double MIB = 1 << 20;

  private Cluster cluster;
  private Server server;
  private final List<File> archives = new ArrayList<>();

  private enum Index {
    STOCK(Server.STOCK),
    EXACT(Server.KIT),
    COMPACT(Server.KIT),
    ROCKSDB(RocksDbTable.class.getName());

    final String manager;

    Index(String manager) {
      this.manager = manager;
    }
  }

  private record Run(
      double emptyStart,
      double emptyHeap,
      double ingest,
      double heap,
      double index,
      double restart,
      double restartWithoutImage,
      double heapAfterRestart) {}

  @Test
  void stockBesideTheKit() throws Exception {
    assertThat(MERGING).as("measure.mode").isIn(Merging.FULL, Merging.PARTIAL);
    assertThat(KEYS).as("measure.keys").isPositive();
    // One full collection of stock's heap can outlast the tests' short ZooKeeper session.
    try (Cluster own = new Cluster("end-to-end", 1, JVM + " -Dzk.session.timeout=60000")) {
      cluster = own;
      server = cluster.servers().get(0);
      server.skipCatchUpWait();
      server.addToClassPath(RocksDbTable.class, RocksDB.class);
      Map<Index, List<Run>> runs = new EnumMap<>(Index.class);
      List<Index> turns = new ArrayList<>(List.of(Index.values()));
      turns.removeIf(index -> index == Index.ROCKSDB && MERGING != Merging.FULL);
      for (int round = 0; round < ROUNDS; round++) {
        for (Index index : turns) {
          String name = index.name().toLowerCase(Locale.ROOT) + round;
          Run run = measure(name, index);
          System.out.println(name + ": " + run);
          runs.computeIfAbsent(index, unused -> new ArrayList<>()).add(run);
        }
        // Taking turns at going first shares out the cost of a cold controller and Kafka.
        Collections.rotate(turns, 1);
      }
      report(runs);
    }
  }

  /** Each event has an amount of 1. */
  private static Event event(int key, int number) {
    return new Event(
        Events.key(2 * key), Events.START + number, "name-" + number % 1000, 1, false, "e");
  }

  /** Gives every key a row, far faster than the stream could. The segments are built once. */
  private void uploadKeys(Table table) throws Exception {
    for (int part = archives.size(); (long) part * SEGMENT_ROWS < KEYS; part++) {
      archives.add(
          table
              .segments()
              .build(
                  "backfill__keys__0__20251009T0000Z__" + part,
                  IntStream.range(part * SEGMENT_ROWS, Math.min(KEYS, (part + 1) * SEGMENT_ROWS))
                      .mapToObj(key -> event(key, key))
                      .toList()));
    }
    table.segments().upload(archives.toArray(File[]::new));
  }

  private Run measure(String name, Index kind) throws Exception {
    boolean isKit = kind.manager.equals(Server.KIT);
    Topic topic = new Topic(cluster, name, 1);
    Table table =
        topic
            .table("t", MERGING)
            .upsert("metadataManagerClass", kind.manager)
            .upsert("deleteRecordColumn", null)
            .setting("index.layout", kind == Index.COMPACT ? "compact" : "exact")
            .commitEvery(SEGMENT_ROWS)
            .set("/segmentsConfig", "replication", "1")
            .create();
    uploadKeys(table);
    // So that the producer does not take the consumer's cores.
    table.segments().pause();
    Random random = new Random(1);
    cluster
        .kafka()
        .send(
            IntStream.range(KEYS, KEYS + EVENTS)
                .mapToObj(number -> event(random.nextInt(KEYS), number).toRecord(name)));
    double ingest =
        seconds(
            () -> {
              table.segments().resume();
              awaitLastEvent(table);
            });
    assertTotals(table);
    assertThat(server.runsOnKit(table.nameWithType())).isEqualTo(isKit);
    double index =
        server.jmx().gauges("upsertKitIndexBytes." + table.nameWithType()).stream()
                .mapToLong(Long::longValue)
                .sum()
            / MIB;

    // With every row committed, the restart loads segments and consumes nothing again.
    cluster.consumingSegmentMode("PROTECTED");
    Patience.until("the mode has changed").untilAsserted(table.segments()::forceCommit);
    cluster.consumingSegmentMode("RESTRICTED");
    double heap = server.jmx().heapAfterFullCollection() / MIB;
    server.stop();
    double restart = secondsToStart(table);
    double restartWithoutImage = restart;
    if (isKit) {
      // After a kill, the time would be that for which ZooKeeper keeps the old session.
      server.stop();
      assertThat(server.images(name)).hasSize(1);
      Files.delete(server.images(name).get(0));
      restartWithoutImage = secondsToStart(table);
    }
    double heapAfterRestart = server.jmx().heapAfterFullCollection() / MIB;

    // This also leaves a fresh server for the next turn.
    cluster.dropTables();
    server.stop();
    double emptyStart = seconds(cluster::startStoppedServers);
    double emptyHeap = server.jmx().heapAfterFullCollection() / MIB;
    return new Run(
        emptyStart, emptyHeap, ingest, heap, index, restart, restartWithoutImage, heapAfterRestart);
  }

  private double secondsToStart(Table table) {
    double seconds =
        seconds(
            () -> {
              cluster.startStoppedServers();
              awaitLastEvent(table);
            });
    assertTotals(table);
    return seconds;
  }

  /** Pinot answers this from each segment's time range until the event is there. */
  private void awaitLastEvent(Table table) {
    Patience.until("the last event is queryable")
        .atMost(Duration.ofHours(1))
        .pollInterval(Duration.ofMillis(250))
        .until(
            () ->
                cluster.count("SELECT COUNT(*) FROM " + table + " WHERE ts >= " + LAST_TIME) == 1);
  }

  private void assertTotals(Table table) {
    assertThat(
            cluster.query(
                "SELECT COUNT(*), CAST(SUM(amount) AS LONG), CAST(MAX(ts) AS LONG) FROM " + table))
        .containsExactly(
            Stream.of(KEYS, MERGING == Merging.FULL ? KEYS : KEYS + EVENTS, LAST_TIME)
                .map(String::valueOf)
                .toList());
  }

  private static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  private void report(Map<Index, List<Run>> runs) {
    Map<String, ToDoubleFunction<Run>> figures = new LinkedHashMap<>();
    figures.put("Events a second from Kafka", run -> EVENTS / run.ingest());
    figures.put("Restart to ready, s", Run::restart);
    figures.put("The same without an image, s", Run::restartWithoutImage);
    figures.put("Start with no table, s", Run::emptyStart);
    figures.put("Heap after a full GC, MiB", Run::heap);
    figures.put("The same after the restart, MiB", Run::heapAfterRestart);
    figures.put("The same with no table, MiB", Run::emptyHeap);
    figures.put("The index off the heap, MiB", Run::index);
    System.out.printf(
        "%n%s, %,d events, %,d UUID keys, %,d rows a segment, Java %s %s; medians of %d%n%s%n",
        MERGING,
        EVENTS,
        KEYS,
        SEGMENT_ROWS,
        server.jmx().property("java.version"),
        JVM,
        ROUNDS,
        runs.keySet());
    figures.forEach(
        (name, figure) ->
            System.out.println(
                runs.values().stream()
                    .map(each -> "%.1f".formatted(median(each, figure)))
                    .collect(Collectors.joining(" | ", "| " + name + " | ", " |"))));
  }

  private static double median(List<Run> runs, ToDoubleFunction<Run> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
