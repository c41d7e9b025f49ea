package org.apache.pinot.segment.local.upsert.kit.bench;

import java.io.IOException;

/** The measurements that each take a JVM of their own. */
public enum Scenario {
  BUILD,
  LOAD,
  PRELOAD,
  TWO_THREADS,
  BESIDE_LOAD,
  BESIDE_OTHER_LOAD,
  COMMIT,
  COMMIT_COMPACTED,
  LOAD_SUPERSEDED,
  STOP,
  RESTART,
  STOP_LARGE,
  RESTART_LARGE,
  PEER,
  DEDUP,
  DEDUP_WITH_TTL,
  QUERY_50,
  QUERY_500,
  QUERY_5000,
  BESIDE_QUERIES,
  HISTORY,
  BUILD_LARGE,
  LARGE,
  CHURN_BY_TTL,
  CHURN_BY_DROPS,
  SPILL;

  private static final int MULTIPLE = Integer.getInteger("multiple", 20);

  /** Takes a scenario, a workload and a manager. */
  public static void main(String[] arguments) throws IOException {
    valueOf(arguments[0]).run(Workload.valueOf(arguments[1]), Manager.valueOf(arguments[2]));
    // Pinot's metrics keep threads alive.
    System.exit(0);
  }

  void run(Workload workload, Manager manager) throws IOException {
    SegmentScenarios segments = new SegmentScenarios(workload, manager);
    switch (this) {
      case BUILD -> Fixture.segmentsOf(workload);
      case LOAD -> segments.loadAndDrop();

      case PRELOAD -> segments.preload();
      case TWO_THREADS -> segments.loadOnTwoThreads();
      case BESIDE_LOAD, BESIDE_OTHER_LOAD -> segments.consumeBesideLoad(this == BESIDE_LOAD);
      case COMMIT, COMMIT_COMPACTED -> segments.commit(this == COMMIT_COMPACTED);
      case LOAD_SUPERSEDED -> segments.loadSuperseded();
      case STOP, RESTART ->
          RestartScenario.run(workload, manager, BenchTable::openSegments, this == STOP);
      case STOP_LARGE, RESTART_LARGE ->
          RestartScenario.run(
              workload,
              manager,
              table -> new LargeScenario(workload, MULTIPLE).open(),
              this == STOP_LARGE);
      case PEER -> new RocksDbPeer(workload).run();
      case DEDUP, DEDUP_WITH_TTL ->
          new DedupScenario(workload, manager, this == DEDUP_WITH_TTL).run();
      case QUERY_50 -> QueryScenarios.query(50);
      case QUERY_500 -> QueryScenarios.query(500);
      case QUERY_5000 -> QueryScenarios.query(5000);
      case BESIDE_QUERIES -> QueryScenarios.consumeBesideQueries(500);
      case HISTORY -> HistoryScenario.run();
      case BUILD_LARGE -> new LargeScenario(workload, MULTIPLE).build();
      case LARGE -> new LargeScenario(workload, MULTIPLE).run(manager);
      case CHURN_BY_TTL, CHURN_BY_DROPS ->
          new ScaleScenarios(workload, manager).churn(this == CHURN_BY_TTL);
      case SPILL -> new ScaleScenarios(workload, manager).spill();
    }
  }
}
