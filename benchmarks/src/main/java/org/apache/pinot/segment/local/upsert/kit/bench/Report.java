package org.apache.pinot.segment.local.upsert.kit.bench;

import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.runner.RunnerException;

/** Runs the named parts, or all, and prints a table for each. */
public final class Report {
  private static final List<String> PARTS =
      List.of("records", "segments", "rules", "ids", "growth", "churn", "spill");
  private static final int ROUNDS = Integer.getInteger("rounds", 3);
  private static final int HEAP_GIGABYTES = 4;
  private static final List<Manager> BOTH = List.of(Manager.STOCK, Manager.KIT);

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
        case "rules" -> report.rules();
        case "ids" -> report.ids();
        case "growth" -> report.growth();
        case "churn" -> report.churn();
        default -> report.scenario(Scenario.SPILL, Workload.LONG, Manager.KIT, 1);
      }
      System.out.println("## " + part + "\n\n" + report.table.toMarkdown());
    }
  }

  private void records() throws IOException, InterruptedException, RunnerException {
    for (Workload workload : EnumSet.complementOf(EnumSet.of(Workload.LONG_TEXT, Workload.TEXT))) {
      Forks.scenario(Scenario.BUILD, workload, Manager.STOCK, HEAP_GIGABYTES);
    }
    for (int round = 0; round < ROUNDS; round++) {
      for (Workload workload :
          List.of(Workload.LONG, Workload.UUID_TEXT, Workload.HASHED, Workload.COMPOSITE)) {
        record("addRecord", workload, false, BOTH);
      }
      record("addRecord", Workload.UUID_TEXT, true, BOTH);
      for (Workload workload :
          List.of(Workload.LONG, Workload.UUID_TEXT, Workload.PARTIAL, Workload.PARTIAL_RAW)) {
        record(
            workload.isPartial() ? "indexPartial" : "indexFull",
            workload,
            false,
            List.of(Manager.values()));
      }
    }
  }

  private void record(String benchmark, Workload workload, boolean skewed, List<Manager> managers)
      throws RunnerException {
    for (Manager manager : managers) {
      table.add(
          "`%s`, ns: %s%s".formatted(benchmark, workload.label, skewed ? ", skewed" : ""),
          manager,
          Forks.jmh(
              "RecordBenchmarks." + benchmark,
              Map.of("workload", workload, "manager", manager, "skewed", skewed),
              HEAP_GIGABYTES));
    }
  }

  private void segments() throws IOException, InterruptedException {
    List<Workload> workloads = List.of(Workload.LONG, Workload.UUID_TEXT);
    for (Workload workload : workloads) {
      Forks.scenario(Scenario.BUILD, workload, Manager.STOCK, HEAP_GIGABYTES);
    }
    for (int round = 0; round < ROUNDS; round++) {
      for (Scenario scenario : EnumSet.range(Scenario.LOAD, Scenario.COMMIT_COMPACTED)) {
        for (Workload workload :
            scenario == Scenario.LOAD
                ? List.of(Workload.LONG, Workload.UUID_TEXT, Workload.HASHED)
                : workloads) {
          for (Manager manager : BOTH) {
            scenario(scenario, workload, manager, HEAP_GIGABYTES);
          }
        }
      }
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
    scenario(Scenario.GROW_4_TIMES, Workload.LONG, Manager.STOCK, 2 * HEAP_GIGABYTES);
    scenario(Scenario.GROW_60_TIMES, Workload.LONG, Manager.KIT, 1);
    scenario(Scenario.GROW_20_TIMES, Workload.UUID_TEXT, Manager.KIT, 1);
    scenario(Scenario.GROW_20_TIMES, Workload.TEXT, Manager.KIT, 1);
  }

  private void churn() throws IOException, InterruptedException {
    for (Scenario scenario : List.of(Scenario.CHURN_BY_TTL, Scenario.CHURN_BY_DROPS)) {
      Forks.scenario(scenario, Workload.LONG_TEXT, Manager.KIT, 1)
          .forEach((name, samples) -> table.add(scenario + ": " + name, Manager.KIT, samples));
    }
  }

  private void scenario(Scenario scenario, Workload workload, Manager manager, int heapGigabytes)
      throws IOException, InterruptedException {
    Forks.scenario(scenario, workload, manager, heapGigabytes)
        .forEach((name, samples) -> table.add(name + ": " + workload.label, manager, samples));
  }
}
