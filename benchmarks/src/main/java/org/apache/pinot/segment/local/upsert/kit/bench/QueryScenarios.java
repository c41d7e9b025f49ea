package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.MoreExecutors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Queries, and events beside them. The tables take short turns, so that noise meets all alike. */
final class QueryScenarios {
  private static final int WARM_UPS = 5;
  private static final int TURNS = 9;
  private static final Duration TURN = Duration.ofMillis(200);
  private static final int EVENTS = 50_000;
  private static final int QUERY_EVERY_MILLIS = 10;

  private final Map<String, List<Double>> samples = new LinkedHashMap<>();
  private final List<QueriedTable> tables;
  private int turn;

  private QueryScenarios(int segments, Manager... managers) {
    tables = Stream.of(managers).map(manager -> new QueriedTable(manager, segments)).toList();
  }

  static void query(int segments) {
    QueryScenarios run =
        new QueryScenarios(segments, Manager.STOCK, Manager.STOCK_BLOOM, Manager.KIT);
    run.inTurns(
        table -> {
          run.time(table, "`COUNT(*)`", () -> checkState(table.count() == QueriedTable.KEYS));
          run.time(table, "One key", () -> table.lookUp(1));
          run.time(table, "Ten keys", () -> table.lookUp(10));
          run.time(table, "Every segment pruned", table::pruneEverySegment);
        });
  }

  static void consumeBesideQueries(int segments) {
    QueryScenarios run =
        new QueryScenarios(segments, Manager.STOCK, Manager.STOCK_SYNC, Manager.KIT);
    run.inTurns(run::consume);
  }

  private void inTurns(Consumer<QueriedTable> work) {
    // Until then, each query also looks at the names of all the segments that are new.
    long settled = System.nanoTime() + Duration.ofSeconds(15).toNanos();
    while (System.nanoTime() - settled < 0) {
      for (QueriedTable table : tables) {
        repeat(table::count);
        repeat(() -> table.lookUp(1));
      }
    }
    for (turn = -WARM_UPS; turn < TURNS; turn++) {
      tables.forEach(work);
    }
    samples.forEach((name, values) -> Meters.report(name, Quantiles.median().compute(values)));
    tables.forEach(QueriedTable::close);
  }

  private void note(QueriedTable table, String name, double value) {
    if (turn >= 0) {
      samples.computeIfAbsent(table.manager + " " + name, unused -> new ArrayList<>()).add(value);
    }
  }

  private void time(QueriedTable table, String name, Runnable query) {
    long allocated = Meters.allocatedBytes();
    long start = System.nanoTime();
    int done = repeat(query);
    note(table, name + ", us", (System.nanoTime() - start) / 1e3 / done);
    note(table, name + ", KB allocated", (Meters.allocatedBytes() - allocated) / 1024.0 / done);
  }

  private static int repeat(Runnable query) {
    long end = System.nanoTime() + TURN.toNanos();
    int done = 0;
    for (; System.nanoTime() - end < 0; done++) {
      query.run();
    }
    return done;
  }

  private void consume(QueriedTable table) {
    Runnable updates = table.nextUpdates(EVENTS);
    List<Long> counts = new CopyOnWriteArrayList<>();
    ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor();
    ScheduledFuture<?> flow =
        reader.scheduleAtFixedRate(
            () -> counts.add(table.count()), 0, QUERY_EVERY_MILLIS, TimeUnit.MILLISECONDS);
    note(table, "An event beside queries, ns", Meters.nanosOf(updates) / EVENTS);
    checkState(flow.cancel(false), "A query has failed");
    checkState(MoreExecutors.shutdownAndAwaitTermination(reader, Duration.ofMinutes(1)));
    note(
        table,
        "Wrong counts, %",
        100.0
            * counts.stream().filter(count -> count != QueriedTable.KEYS).count()
            / counts.size());
  }
}
