package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.MoreExecutors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTableDataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.readers.GenericRow;

/** Queries through Pinot's engine, over the same keys in few or many segments. */
final class QueryScenario {
  private static final int KEYS = 2_000_000;
  private static final int KEYS_IN_LIST = 10;
  private static final int EVENTS = 100_000;
  private static final int WARM_UPS = 3;
  private static final int ROUNDS = 7;
  private static final int QUERY_EVERY_MILLIS = 10;
  private static final Duration QUERY_ROUND = Duration.ofMillis(400);
  private static final Duration QUERY_WARM_UP = Duration.ofSeconds(6);
  private static final String COUNT = "SELECT COUNT(*) FROM bench";

  private final Workload workload;
  private final int segments;
  private final SegmentFactory factory;
  private final SplittableRandom random = new SplittableRandom(1);
  private long clock = Fixture.START_TIME + KEYS;

  QueryScenario(Workload workload, Manager manager, int segments) {
    BenchTable.useARealRegistry();
    this.workload = workload;
    this.segments = segments;
    TableConfig config = workload.config(manager);
    // All segments are new at first, which costs each query a look at their names.
    Objects.requireNonNull(config.getUpsertConfig()).setNewSegmentTrackingTimeMs(1);
    String name = "queries-" + segments + (manager == Manager.STOCK_BLOOM ? "-bloom" : "");
    factory = new SegmentFactory(config, workload.schema(), Fixture.DATA.resolve(name));
  }

  private EmbeddedTableDataManager loaded() {
    EmbeddedTableDataManager server = new EmbeddedTableDataManager(factory);
    for (String name : Fixture.segmentsOf(workload, factory, segments, KEYS / segments)) {
      server.addSegment(factory.load(name), null);
    }
    return server;
  }

  void query() {
    try (EmbeddedTableDataManager server = loaded()) {
      Map<String, Runnable> queries = new LinkedHashMap<>();
      queries.put("`COUNT(*)`", () -> count(server));
      queries.put("A key", () -> expectRows(server, "id = " + literalOf(random.nextInt(KEYS)), 1));
      queries.put(
          KEYS_IN_LIST + " keys",
          () ->
              expectRows(
                  server,
                  random
                      .ints(0, KEYS)
                      .distinct()
                      .limit(KEYS_IN_LIST)
                      .mapToObj(this::literalOf)
                      .collect(Collectors.joining(", ", "id IN (", ")")),
                  KEYS_IN_LIST));
      queries.put("Every segment pruned", () -> expectRows(server, "ts < 0", 0));
      queries.values().forEach(query -> repeat(query, QUERY_WARM_UP));
      queries.forEach(QueryScenario::measure);
    }
  }

  private String literalOf(int key) {
    return "'" + workload.key(key)[0] + "'";
  }

  private static void expectRows(EmbeddedTableDataManager server, String filter, int rows) {
    checkState(server.query("SELECT id, ts FROM bench WHERE " + filter).getRows().size() == rows);
  }

  private static long count(EmbeddedTableDataManager server) {
    return (Long) server.query(COUNT).getRows().get(0)[0];
  }

  private static void measure(String name, Runnable query) {
    List<Double> micros = new ArrayList<>();
    long queries = 0;
    long allocated = Meters.allocatedBytes();
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.nanoTime();
      int done = repeat(query, QUERY_ROUND);
      micros.add((System.nanoTime() - start) / 1e3 / done);
      queries += done;
    }
    Meters.report(
        name + ", KB allocated", (Meters.allocatedBytes() - allocated) / 1024.0 / queries);
    Meters.report(name + ", us", Quantiles.median().compute(micros));
  }

  private static int repeat(Runnable query, Duration time) {
    long end = System.nanoTime() + time.toNanos();
    int done = 0;
    for (; System.nanoTime() - end < 0; done++) {
      query.run();
    }
    return done;
  }

  /** Updates of random keys, which change every segment between two queries. */
  void consumeBesideQueries() {
    ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor();
    try (EmbeddedTableDataManager server = loaded()) {
      repeat(() -> count(server), QUERY_WARM_UP);
      ConsumingSegment consuming =
          factory.consuming(
              factory.consumingName(segments, Fixture.START_TIME),
              Fixture.START_TIME,
              (WARM_UPS + ROUNDS) * EVENTS,
              server.partitionManager());
      server.addConsuming(consuming);
      List<Long> counts = new CopyOnWriteArrayList<>();
      ScheduledFuture<?> flow =
          reader.scheduleAtFixedRate(
              () -> counts.add(count(server)), 0, QUERY_EVERY_MILLIS, TimeUnit.MILLISECONDS);
      List<Double> nanos = new ArrayList<>();
      for (int round = 0; round < WARM_UPS + ROUNDS; round++) {
        nanos.add(nanosPerEvent(consuming));
      }
      checkState(flow.cancel(false), "A query has failed");
      MoreExecutors.shutdownAndAwaitTermination(reader, Duration.ofMinutes(1));
      Meters.report(
          "An event beside queries, ns",
          Quantiles.median().compute(nanos.subList(WARM_UPS, nanos.size())));
      Meters.report(
          "Wrong counts, %",
          100.0 * counts.stream().filter(count -> count != KEYS).count() / counts.size());
    }
  }

  private double nanosPerEvent(ConsumingSegment consuming) {
    List<GenericRow> rows =
        random
            .ints(EVENTS, 0, KEYS)
            .mapToObj(key -> consuming.transform(workload.update(key, clock++)).get(0))
            .toList();
    return Meters.nanosOf(
            () -> Failable.stream(rows).forEach(row -> consuming.getSegment().index(row, null)))
        / EVENTS;
  }
}
