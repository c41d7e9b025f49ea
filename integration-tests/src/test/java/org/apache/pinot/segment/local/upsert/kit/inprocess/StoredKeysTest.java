package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A key that Pinot changes as it stores it is still one key: before a commit, after, and on disk.
 */
class StoredKeysTest {
  private static final String CUT_IN_AN_EMOJI = "x".repeat(511) + "😀";

  @TempDir Path directory;

  static Stream<Arguments> keys() {
    return Stream.of(
        Arguments.of(
            "STRING", List.of(CUT_IN_AN_EMOJI, "\ud800", "a\udc00b", "nul\0here", "", " ")),
        Arguments.of("BIG_DECIMAL", List.of("1.0", "2.50", "3E+2", "0.00", "-7")),
        Arguments.of("DOUBLE", List.of(-0d, Double.NaN, 1e-320, 0.1f)),
        Arguments.of("FLOAT", List.of(-0f, Float.NaN, 0.1d)),
        Arguments.of("BYTES", List.of("00", "0000", "0100", "01")));
  }

  @ParameterizedTest
  @MethodSource("keys")
  void everyKindOfTableKeepsOneRowForEach(String type, List<Object> keys) {
    for (int turn = 0; turn < 6; turn++) {
      String[] columns = {"id " + type, "part INT", "ts LONG"};
      TestTable definition =
          (turn < 3 ? TestTable.dedup(columns) : new TestTable("FULL", columns)).layout(turn);
      if (turn % 3 == 1) {
        definition.key("id", "part").indexing("noDictionaryColumns", List.of("id"));
      } else if (turn == 5) {
        definition.upsert("hashFunction", "UUID");
      }
      try (EmbeddedTable table = definition.open(directory.resolve("table" + turn))) {
        for (Runnable step : List.<Runnable>of(() -> {}, table::commit, table::restart, () -> {})) {
          keys.forEach(key -> send(table, "id", key, "part", 1, "ts", 1));
          step.run();
          assertThat(table.rows()).as("%s", definition).hasSameSizeAs(keys);
        }
      }
    }
  }
}
