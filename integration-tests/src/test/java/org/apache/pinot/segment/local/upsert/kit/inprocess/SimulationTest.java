package org.apache.pinot.segment.local.upsert.kit.inprocess;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever happens to segments and servers, no row is revived, lost or mixed with another. */
class SimulationTest {
  static IntStream seeds() {
    int first = Integer.getInteger("firstSeed", 0);
    return IntStream.range(first, first + Integer.getInteger("seeds", 48));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theTableHoldsTheModelsRowsAfterEveryStep(int seed, @TempDir Path directory) {
    try (Simulation simulation = new Simulation(seed, directory)) {
      simulation.run(Integer.getInteger("steps", 24));
    }
  }
}
