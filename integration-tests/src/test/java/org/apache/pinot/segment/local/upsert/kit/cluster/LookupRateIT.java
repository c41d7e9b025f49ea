package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Cluster;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.PinotSource;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

/** Measures key lookups on one real server. It asserts the rows, and never a time. */
@EnabledIfSystemProperty(named = "measure.segments", matches = "\\d+")
@ExtendWith(PinotSource.class)
class LookupRateIT {
  private static final int SEGMENTS = Integer.getInteger("measure.segments", 0);
  private static final int SEGMENT_ROWS = 4000;
  private static final int CLIENTS = 4;
  private static final int ROUNDS = 3;
  private static final Duration ROUND = Duration.ofSeconds(10);
  private static final Duration WARM_UP = Duration.ofSeconds(30);

  @Test
  void stockWithBloomFiltersBesideTheKit() throws Exception {
    try (Cluster cluster = new Cluster("lookups", 1, "-Xms3g -Xmx3g -XX:+UseG1GC")) {
      Topic topic = new Topic(cluster, "lookups", 1);
      Table kit =
          topic.table("kit", Merging.FULL).set("/segmentsConfig", "replication", "1").create();
      Table stock =
          topic
              .table("stock", Merging.FULL)
              .onStock()
              .set("/segmentsConfig", "replication", "1")
              .set("/tableIndexConfig", "bloomFilterColumns", List.of("id"))
              .create();
      File[] archives = new File[SEGMENTS];
      for (int part = 0; part < SEGMENTS; part++) {
        archives[part] =
            kit.segments()
                .build(
                    "backfill__keys__0__20251009T0000Z__" + part,
                    IntStream.range(part * SEGMENT_ROWS, (part + 1) * SEGMENT_ROWS)
                        .mapToObj(
                            key ->
                                new Event(
                                    Events.key(2 * key), Events.START + key, "x", key, false, "e"))
                        .toList());
      }
      for (Table table : List.of(stock, kit)) {
        table.segments().upload(archives);
      }
      rate(cluster, stock, WARM_UP);
      rate(cluster, kit, WARM_UP);
      for (int round = 0; round < ROUNDS; round++) {
        System.out.printf(
            "Lookups a second over %d segments: stock with Bloom filters %.0f, the kit %.0f%n",
            SEGMENTS, rate(cluster, stock, ROUND), rate(cluster, kit, ROUND));
      }
    }
  }

  private static double rate(Cluster cluster, Table table, Duration time) throws Exception {
    Instant end = Instant.now().plus(time);
    Callable<Integer> client =
        () -> {
          int done = 0;
          for (; Instant.now().isBefore(end); done++) {
            int key = ThreadLocalRandom.current().nextInt(SEGMENTS * SEGMENT_ROWS);
            assertThat(
                    cluster.query(
                        "SELECT amount FROM "
                            + table
                            + " WHERE id = '"
                            + Events.key(2 * key)
                            + "'"))
                .containsExactly(List.of("" + key));
          }
          return done;
        };
    ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
    try {
      double lookups = 0;
      for (Future<Integer> done : clients.invokeAll(Collections.nCopies(CLIENTS, client))) {
        lookups += done.get();
      }
      return lookups / time.toSeconds();
    } finally {
      clients.shutdown();
    }
  }
}
