package org.apache.pinot.segment.local.upsert.kit.bench;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.openjdk.jmh.runner.RunnerException;

/** Runs the named parts, or all, and prints a table for each. */
public final class Report {
  private static final List<String> PARTS =
      List.of(
          "records",
          "segments",
          "restart",
          "queries",
          "rules",
          "ids",
          "history",
          "dedup",
          "peer",
          "growth",
          "churn",
          "spill");
  private static final int ROUNDS = Integer.getInteger("rounds", 3);
  private static final int HEAP_GIGABYTES = 4;
  private static final List<Manager> BOTH = List.of(Manager.STOCK, Manager.KIT);
  private static final List<Manager> LAYOUTS = List.of(Manager.STOCK, Manager.KIT, Manager.COMPACT);
  private static final String DEFAULT_CACHE = "256MB";

  private final ResultTable table = new ResultTable();

  private Report() {}

  public static void main(String[] arguments)
      throws IOException, InterruptedException, RunnerException {
    List<String> parts = arguments.length == 0 ? PARTS : List.of(arguments);
    if (!PARTS.containsAll(parts)) {
      System.err.println("The parts are " + String.join(", ", PARTS));
      System.exit(2);
    }
    for (String part : parts) {
      Report report = new Report();
      switch (part) {
        case "records" -> report.records();
        case "segments" -> report.segments();
        case "restart" -> report.restart();
        case "queries" -> report.queries();
        case "rules" -> report.rules();
        case "ids" -> report.ids();
        case "history" -> report.scenario(Scenario.HISTORY, Workload.LONG, Manager.KIT, 1);
        case "dedup" -> report.dedup();
        case "peer" -> report.peer();
        case "growth" -> report.growth();
        case "churn" -> report.churn();
        default -> report.scenario(Scenario.SPILL, Workload.LONG, Manager.KIT, 1);
      }
      System.out.println("## " + part + "\n\n" + report.table.toMarkdown());
    }
  }

  private static void build(Workload... workloads) throws IOException, InterruptedException {
    for (Workload workload : workloads) {
      Forks.scenario(Scenario.BUILD, workload, Manager.STOCK, HEAP_GIGABYTES);
    }
  }

  private void records() throws IOException, InterruptedException, RunnerException {
    build(Workload.LONG, Workload.UUID_TEXT, Workload.PARTIAL, Workload.PARTIAL_RAW);
    List<Manager> withFloor =
        List.of(Manager.STOCK, Manager.KIT, Manager.COMPACT, Manager.NO_UPSERT);
    for (int round = 0; round < ROUNDS; round++) {
      for (Workload workload : List.of(Workload.LONG, Workload.UUID_TEXT)) {
        record("updateAndAddRecord", workload, false, DEFAULT_CACHE, LAYOUTS);
        record("indexFull", workload, false, DEFAULT_CACHE, withFloor);
      }
      record("updateAndAddRecord", Workload.UUID_TEXT, true, DEFAULT_CACHE, LAYOUTS);
      record("indexPartial", Workload.PARTIAL, false, DEFAULT_CACHE, withFloor);
      record("indexPartial", Workload.PARTIAL_RAW, false, DEFAULT_CACHE, LAYOUTS);
      for (String cache : List.of("8MB", "0")) {
        record("indexPartial", Workload.PARTIAL_RAW, false, cache, List.of(Manager.KIT));
      }
    }
  }

  private void record(
      String benchmark, Workload workload, boolean skewed, String cache, List<Manager> managers)
      throws RunnerException {
    for (Manager manager : managers) {
      table.add(
          "`%s`, ns: %s%s%s"
              .formatted(
                  benchmark,
                  workload.label,
                  skewed ? ", skewed" : "",
                  cache.equals(DEFAULT_CACHE) ? "" : ", cache of " + cache),
          manager,
          Forks.jmh(
              "RecordBenchmarks." + benchmark,
              Map.of("workload", workload, "manager", manager, "skewed", skewed, "cache", cache),
              HEAP_GIGABYTES));
    }
  }

  private void segments() throws IOException, InterruptedException {
    build(Workload.LONG, Workload.UUID_TEXT, Workload.LONG_SUPERSEDED, Workload.UUID_SUPERSEDED);
    for (int round = 0; round < ROUNDS; round++) {
      for (Scenario scenario : EnumSet.range(Scenario.LOAD, Scenario.LOAD_SUPERSEDED)) {
        List<Workload> workloads =
            switch (scenario) {
              case LOAD_SUPERSEDED -> List.of(Workload.LONG_SUPERSEDED, Workload.UUID_SUPERSEDED);
              case LOAD, PRELOAD, TWO_THREADS, BESIDE_LOAD ->
                  List.of(Workload.LONG, Workload.UUID_TEXT);
              default -> List.of(Workload.LONG);
            };
        for (Workload workload : workloads) {
          for (Manager manager : LAYOUTS) {
            scenario(scenario, workload, manager, HEAP_GIGABYTES);
          }
        }
      }
    }
  }

  private void restart() throws IOException, InterruptedException {
    build(Workload.LONG, Workload.UUID_TEXT);
    for (int round = 0; round < ROUNDS; round++) {
      for (Workload workload : List.of(Workload.LONG, Workload.UUID_TEXT)) {
        for (Manager manager : LAYOUTS) {
          if (manager != Manager.STOCK) {
            scenario(Scenario.STOP, workload, manager, HEAP_GIGABYTES);
          }
          scenario(Scenario.RESTART, workload, manager, HEAP_GIGABYTES);
        }
      }
    }
  }

  private void queries() throws IOException, InterruptedException {
    for (int round = 0; round < ROUNDS; round++) {
      for (String segments : listed("segments", "50,500,5000")) {
        ofAllManagers(Scenario.valueOf("QUERY_" + segments), ": " + segments + " segments");
      }
      ofAllManagers(Scenario.BESIDE_QUERIES, "");
    }
  }

  /** For a scenario that begins the name of each result with its manager. */
  private void ofAllManagers(Scenario scenario, String label)
      throws IOException, InterruptedException {
    Forks.scenario(scenario, Workload.UUID_TEXT, Manager.KIT, HEAP_GIGABYTES)
        .forEach(
            (name, samples) ->
                table.add(
                    StringUtils.substringAfter(name, " ") + label,
                    Manager.valueOf(StringUtils.substringBefore(name, " ")),
                    samples));
  }

  private void dedup() throws IOException, InterruptedException {
    build(Workload.LONG, Workload.UUID_TEXT);
    for (int round = 0; round < ROUNDS; round++) {
      for (Workload workload : List.of(Workload.LONG, Workload.UUID_TEXT)) {
        for (Manager manager : LAYOUTS) {
          scenario(Scenario.DEDUP, workload, manager, HEAP_GIGABYTES);
          scenario(Scenario.DEDUP_WITH_TTL, workload, manager, HEAP_GIGABYTES, ", TTL");
        }
      }
    }
  }

  private void peer() throws IOException, InterruptedException {
    for (Workload workload : List.of(Workload.LONG, Workload.UUID_TEXT)) {
      scenario(Scenario.PEER, workload, Manager.ROCKSDB, 1);
    }
  }

  private void rules() throws RunnerException {
    for (RuleCase rule : RuleCase.values()) {
      for (Manager manager : rule.stockHasIt() ? BOTH : List.of(Manager.KIT)) {
        table.add(
            (rule == RuleCase.TRANSFORM ? "Transform `%s`, ns" : "`%s`, ns").formatted(rule.rule),
            manager,
            Forks.jmh("RuleBenchmarks.index", Map.of("rule", rule, "manager", manager), 1));
      }
    }
  }

  private void ids() throws RunnerException {
    for (int round = 0; round < ROUNDS; round++) {
      for (boolean committed : List.of(false, true)) {
        for (BusyKeyBenchmarks.Ids ids : BusyKeyBenchmarks.Ids.values()) {
          table.add(
              ids.label + (committed ? ", committed row, ns" : ", consuming row, ns"),
              Manager.KIT,
              Forks.jmh("BusyKeyBenchmarks.index", Map.of("ids", ids, "committed", committed), 2));
        }
      }
    }
  }

  private void growth() throws IOException, InterruptedException {
    for (String name : listed("workloads", "LONG,UUID_TEXT,TEXT_100")) {
      Workload workload = Workload.valueOf(name);
      Forks.scenario(Scenario.BUILD_LARGE, workload, Manager.STOCK, HEAP_GIGABYTES);
      for (String manager : listed("managers", "KIT,COMPACT")) {
        for (Scenario scenario :
            List.of(Scenario.LARGE, Scenario.STOP_LARGE, Scenario.RESTART_LARGE)) {
          scenario(scenario, workload, Manager.valueOf(manager), 2);
        }
      }
    }
  }

  private static List<String> listed(String property, String fallback) {
    return Splitter.on(',').splitToList(System.getProperty(property, fallback));
  }

  private void churn() throws IOException, InterruptedException {
    for (Scenario scenario : List.of(Scenario.CHURN_BY_TTL, Scenario.CHURN_BY_DROPS)) {
      Forks.scenario(scenario, Workload.LONG_TEXT, Manager.KIT, 1)
          .forEach((name, samples) -> table.add(scenario + ": " + name, Manager.KIT, samples));
    }
  }

  private void scenario(Scenario scenario, Workload workload, Manager manager, int heapGigabytes)
      throws IOException, InterruptedException {
    scenario(scenario, workload, manager, heapGigabytes, "");
  }

  private void scenario(
      Scenario scenario, Workload workload, Manager manager, int heapGigabytes, String variant)
      throws IOException, InterruptedException {
    String label = workload.label + variant;
    Forks.scenario(scenario, workload, manager, heapGigabytes)
        .forEach((name, samples) -> table.add(name + ": " + label, manager, samples));
  }
}
