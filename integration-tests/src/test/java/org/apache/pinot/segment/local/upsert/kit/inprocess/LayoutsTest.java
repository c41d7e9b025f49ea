package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.config.TableSettings;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The compact layout beside the exact one, where stock and the model cannot judge. */
class LayoutsTest {
  @TempDir Path directory;

  private static TestTable definition(int layout) {
    return new TestTable("FULL", "id STRING", "v LONG", "w LONG", "serial INT", "gone BOOLEAN")
        .upsert("comparisonColumns", List.of("v", "w"))
        .upsert("deleteRecordColumn", "gone")
        .layout(layout);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 5})
  void keysRememberTheSameOfSeveralComparisonValues(int seed) {
    Random random = new Random(seed);
    try (EmbeddedTable exact = definition(0).open(directory.resolve("exact"));
        EmbeddedTable compact = definition(seed).open(directory.resolve("compact"))) {
      for (int serial = 0; serial < 300; serial++) {
        Map<String, Object> event =
            TestTable.row(
                "id",
                "k" + random.nextInt(20),
                random.nextBoolean() ? "v" : "w",
                serial + random.nextInt(60),
                "serial",
                serial,
                "gone",
                random.nextInt(8) == 0);
        int step = random.nextInt(40);
        for (EmbeddedTable table : List.of(exact, compact)) {
          table.ingest(event);
          List<String> segments = table.finishedSegments();
          String last = Iterables.getLast(segments, null);
          if (step < 2 || last == null) {
            table.commit();
          } else if (step == 2) {
            table.reload(last);
          } else if (step == 3) {
            table.mishaps().takeOffline(last);
            table.ingest(TestTable.row("id", "k1", "v", serial));
            table.mishaps().bringOnline(last);
          } else if (step == 4) {
            table.abort();
          }
        }
        assertThat(TestTable.sorted(compact.rows()))
            .as("after " + serial)
            .isEqualTo(TestTable.sorted(exact.rows()));
      }
    }
  }

  @Test
  void changingTheLayoutTakesARestartAndGivesBackMemory() {
    TestTable definition = TestTable.totals();
    try (EmbeddedTable table = definition.open(directory)) {
      String padding = "/".repeat(90);
      IntStream.range(0, 20_000)
          .forEach(key -> TestTable.send(table, "id", padding + key, "ts", 1, "n", key));
      table.commit();
      long exactBytes = TestTable.statsOf(table).indexBytes();

      table.restart(List.of(), definition.layout(1).kit());
      TestTable.send(table, "id", padding + 7, "ts", 2, "n", 1);

      assertThat(TestTable.statsOf(table).indexBytes()).isLessThan(exactBytes / 3);
      assertThat(table.keyCount()).isEqualTo(20_000);
      assertThat(table.validRowsWith(Map.of("id", padding + 7)))
          .singleElement()
          .matches(row -> row.get("n").equals(8L));
    }
  }

  @Test
  void metadataTtlIsRefusedAndACompressedKeyIsWarnedOf() {
    TestTable definition =
        TestTable.totals().layout(1).indexing("noDictionaryColumns", List.of("id"));
    assertThat(
            TableSettings.of(definition.kit(), definition.schema(), new PinotConfiguration())
                .mergePlan()
                .warnings()
                .toString())
        .contains("key column 'id' is compressed with LZ4");

    definition.upsert("metadataTTL", 5);
    assertThatThrownBy(
            () -> TableSettings.of(definition.kit(), definition.schema(), new PinotConfiguration()))
        .hasMessageContaining("metadataTTL keeps keys whose segments have gone");
  }
}
