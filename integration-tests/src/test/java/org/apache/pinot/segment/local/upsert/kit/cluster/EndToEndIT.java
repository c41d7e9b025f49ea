package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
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
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

/** Measures stock beside the kit on one real server. It asserts the rows, and never a time. */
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
  private static final double MIB = 1 << 20;

  private Cluster cluster;
  private Server server;
  private Topic topic;
  private List<String> totals;

  private record Run(
      double emptyStart,
      double emptyHeap,
      double ingest,
      double heap,
      double index,
      double restart,
      double heapAfterRestart) {}

  @Test
  void stockBesideTheKit() throws IOException {
    assertThat(MERGING).as("measure.mode").isIn(Merging.FULL, Merging.PARTIAL);
    assertThat(KEYS).as("measure.keys").isBetween(1, EVENTS);
    try (Cluster own = new Cluster("end-to-end", 1, JVM)) {
      cluster = own;
      server = cluster.servers().get(0);
      topic = new Topic(cluster, "measured", 1);
      fillTopic();
      Map<String, List<Run>> runs =
          Map.of(Server.STOCK, new ArrayList<>(), Server.KIT, new ArrayList<>());
      for (int round = 0; round < ROUNDS; round++) {
        // Taking turns at going first shares out the cost of a cold controller and Kafka.
        for (String manager :
            round % 2 == 0
                ? List.of(Server.KIT, Server.STOCK)
                : List.of(Server.STOCK, Server.KIT)) {
          String name = (manager.equals(Server.KIT) ? "kit" : "stock") + round;
          Run run = measure(name, manager);
          System.out.println(name + ": " + run);
          runs.get(manager).add(run);
        }
      }
      report(runs.get(Server.STOCK), runs.get(Server.KIT));
    }
  }

  /** Every key once and then keys at random, each with an amount of 1. */
  private void fillTopic() {
    Random random = new Random(1);
    cluster
        .kafka()
        .send(
            IntStream.range(0, EVENTS)
                .mapToObj(
                    number -> {
                      int key = number < KEYS ? number : random.nextInt(KEYS);
                      return new Event(
                              Events.key(2 * key),
                              Events.START + number,
                              "name-" + number % 1000,
                              1,
                              false,
                              "e")
                          .toRecord(topic.name());
                    }));
    totals =
        Stream.of(KEYS, MERGING == Merging.FULL ? KEYS : EVENTS, Events.START + EVENTS - 1)
            .map(String::valueOf)
            .toList();
  }

  private Run measure(String name, String manager) {
    server.stop();
    double emptyStart = seconds(cluster::startStoppedServers);
    double emptyHeap = server.jmx().heapAfterFullCollection() / MIB;
    TableSpec spec =
        topic
            .table(name, MERGING)
            .upsert("metadataManagerClass", manager)
            .commitEvery(SEGMENT_ROWS)
            .set("/segmentsConfig", "replication", "1");
    long start = System.nanoTime();
    Table table = spec.create();
    awaitLastEvent(table);
    double ingest = (System.nanoTime() - start) / 1e9;
    assertTotals(table);
    assertThat(server.runsOnKit(table.nameWithType())).isEqualTo(manager.equals(Server.KIT));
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
    double restart =
        seconds(
            () -> {
              cluster.startStoppedServers();
              awaitLastEvent(table);
            });
    assertTotals(table);
    Run run =
        new Run(
            emptyStart,
            emptyHeap,
            ingest,
            heap,
            index,
            restart,
            server.jmx().heapAfterFullCollection() / MIB);
    cluster.dropTables();
    return run;
  }

  /** Pinot answers this from each segment's time range until the event is there. */
  private void awaitLastEvent(Table table) {
    Patience.until("the last event is queryable")
        .atMost(Duration.ofHours(1))
        .pollInterval(Duration.ofMillis(250))
        .until(
            () ->
                cluster.count("SELECT COUNT(*) FROM " + table + " WHERE ts >= " + totals.get(2))
                    == 1);
  }

  private void assertTotals(Table table) {
    assertThat(
            cluster.query(
                "SELECT COUNT(*), CAST(SUM(amount) AS LONG), CAST(MAX(ts) AS LONG) FROM " + table))
        .containsExactly(totals);
  }

  private static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  private void report(List<Run> stock, List<Run> kit) {
    Map<String, ToDoubleFunction<Run>> figures = new LinkedHashMap<>();
    figures.put("Kafka to queryable rows, s", Run::ingest);
    figures.put("Restart to ready, s", Run::restart);
    figures.put("Start with no table, s", Run::emptyStart);
    figures.put("Heap after a full GC, MiB", Run::heap);
    figures.put("The same after the restart, MiB", Run::heapAfterRestart);
    figures.put("The same with no table, MiB", Run::emptyHeap);
    System.out.printf(
        "%n%s, %,d events, %,d UUID keys, %,d rows a segment, Java %s %s; medians of %d%n%n| |"
            + " Stock | Kit | Stock / kit |%n|---|---|---|---|%n",
        MERGING, EVENTS, KEYS, SEGMENT_ROWS, server.jmx().property("java.version"), JVM, ROUNDS);
    figures.forEach(
        (name, figure) ->
            System.out.printf(
                "| %s | %.1f | %.1f | %.2f |%n",
                name,
                median(stock, figure),
                median(kit, figure),
                median(stock, figure) / median(kit, figure)));
    System.out.printf(
        "| The kit's index, off the heap, MiB | | %.1f | |%n", median(kit, Run::index));
  }

  private static double median(List<Run> runs, ToDoubleFunction<Run> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
