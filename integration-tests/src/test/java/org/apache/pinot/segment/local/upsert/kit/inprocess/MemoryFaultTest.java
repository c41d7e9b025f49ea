package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.statsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.TableOptions;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Memory runs out when the index is at its cap and a file stands in its spill directory's way. */
class MemoryFaultTest {
  private static final int KEYS = 3000;

  @TempDir Path directory;

  private Path obstacle;

  @BeforeEach
  void blockTheSpillDirectory() throws IOException {
    obstacle = Files.createFile(directory.resolve("spill"));
  }

  private TestTable capped(TestTable definition) {
    return definition
        .setting("index.maxMemory", "64KB")
        .setting("index.spillDir", obstacle.toString());
  }

  @ParameterizedTest
  @CsvSource({"FULL,NONE", "FULL,SYNC", "PARTIAL,NONE", "PARTIAL,SNAPSHOT"})
  void consumptionStopsAndResumesWithEveryRow(String mode, String consistencyMode)
      throws IOException {
    TestTable definition =
        capped(new TestTable(mode, "id LONG", "ts LONG"))
            .upsert("consistencyMode", consistencyMode);
    try (EmbeddedTable table = definition.open(directory.resolve("t"))) {
      AtomicInteger sent = new AtomicInteger();
      assertThatThrownBy(
              () ->
                  IntStream.range(0, KEYS)
                      .forEach(key -> send(table, "id", sent.getAndIncrement(), "ts", 1)))
          .isInstanceOf(IndexMemoryError.class)
          .hasMessageContainingAll("cannot spill", obstacle.toString());
      assertThat(table.consuming().getSegment().getNumDocsIndexed()).isEqualTo(sent.get() - 1);
      assertThat(table.keyCount()).isEqualTo(sent.get() - 1);

      Files.delete(obstacle);
      table.abort();
      IntStream.range(sent.get(), KEYS).forEach(key -> send(table, "id", key, "ts", 1));

      assertThat(table.rows()).hasSize(KEYS);
      assertThat(statsOf(table).spilledBytes()).isPositive();
      assertThat(statsOf(table).indexBytes()).isLessThanOrEqualTo(64 << 10);
      assertThat(obstacle).isEmptyDirectory();
    }
  }

  @Test
  void eventsWaitForASegmentThatFailedToLoad() throws IOException {
    try (EmbeddedTable table = capped(TestTable.totals()).open(directory.resolve("t"))) {
      List<Map<String, Object>> rows =
          IntStream.range(0, KEYS).mapToObj(key -> row("id", "k" + key, "ts", 1, "n", 5)).toList();
      String name = table.uploadedName("big");
      assertThatThrownBy(() -> table.upload(name, rows, 1))
          .hasRootCauseInstanceOf(IOException.class);
      send(table, "id", "k0", "ts", 2, "n", 1);
      assertThat(table.mishaps().waitingEvents()).isOne();
      assertThat(table.rows()).isEmpty();
      assertThat(table.keyCount()).isZero();

      Files.delete(obstacle);
      table.mishaps().bringOnline(name);

      assertThat(table.query("SELECT COUNT(*), SUM(n) FROM t").getRows().get(0))
          .containsExactly((long) KEYS, 5.0 * KEYS + 1);
    }
  }

  @Test
  void theServersCapHoldsForAllTablesTogether() {
    TableOptions server =
        TableOptions.defaults()
            .withInstanceUpsertConfig(
                new PinotConfiguration(Map.of("kit.index.maxMemory", "128KB")));
    TestTable definition = new TestTable("FULL", "id LONG", "ts LONG");
    try (EmbeddedTable first =
            EmbeddedTable.open(
                definition.kit(), definition.schema(), directory.resolve("1"), server);
        EmbeddedTable second =
            EmbeddedTable.open(
                definition.kit(), definition.schema(), directory.resolve("2"), server)) {
      for (int key = 0; key < KEYS; key++) {
        send(first, "id", key, "ts", 1);
        send(second, "id", key, "ts", 1);
      }
      assertThat(statsOf(first).indexBytes() + statsOf(second).indexBytes()).isEqualTo(128 << 10);
      assertThat(List.of(first.rows(), second.rows()))
          .allSatisfy(rows -> assertThat(rows).hasSize(KEYS));
    }
  }
}
