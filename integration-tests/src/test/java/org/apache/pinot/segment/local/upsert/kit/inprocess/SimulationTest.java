package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to segments and servers, no row is revived, lost or mixed with another. */
class SimulationTest {
  private static final Map<Boolean, Long> KEYS_BY_JUDGED = new HashMap<>();

  private static int restoredSegments;

  static IntStream seeds() {
    int first = Integer.getInteger("firstSeed", 0);
    return IntStream.range(first, first + Integer.getInteger("seeds", 48));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theTableHoldsTheModelsRowsAfterEveryStep(int seed, @TempDir Path directory) {
    try (Simulation simulation = new Simulation(seed, directory)) {
      simulation.run(Integer.getInteger("steps", 24));
      restoredSegments += simulation.restoredSegments();
      simulation.countByJudged().forEach((judged, n) -> KEYS_BY_JUDGED.merge(judged, n, Long::sum));
    }
  }

  /** The model gives up on keys that may have expired, and must not do so for most. */
  @AfterAll
  static void theModelJudgedMostKeysToTheEnd() {
    long judged = KEYS_BY_JUDGED.getOrDefault(true, 0L);
    long all = judged + KEYS_BY_JUDGED.getOrDefault(false, 0L);
    System.out.printf("The model judged %d of %d keys with rivals to the end%n", judged, all);
    // A few seeds that are run again to find a fault are no sample.
    if (seeds().count() >= 24) {
      assertThat(judged).isGreaterThanOrEqualTo(all * 9 / 10);
      assertThat(restoredSegments).as("segments that came by an image").isGreaterThan(24);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4})
  void aSeedReplaysItsRun(int seed, @TempDir Path directory) {
    List<List<String>> traces = new ArrayList<>();
    for (String run : List.of("first", "second")) {
      try (Simulation simulation = new Simulation(seed, directory.resolve(run))) {
        simulation.run(12);
        traces.add(simulation.trace());
      }
    }
    assertThat(traces.get(1)).isNotEmpty().isEqualTo(traces.get(0));
  }
}
