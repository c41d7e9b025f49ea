package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Merges onto compressed columns, whose values the server keeps decoded. */
class ValueCacheTest {
  private static final int KEYS = 5000;
  private static final Map<String, IntFunction<Object>> COLUMNS =
      Map.of(
          "a INT", key -> key,
          "b LONG", key -> key % 7 == 0 ? null : -1L * key,
          "c FLOAT", key -> key / 2f,
          "d DOUBLE", key -> key / 4.0,
          "e STRING", key -> "é".repeat(key % 5),
          "f BYTES", key -> "0a".repeat(key % 3),
          "g BIG_DECIMAL", key -> key + ".5",
          "h STRING[]", key -> Collections.nCopies(key % 3, "v" + key),
          "i LONG[]", key -> List.of(1L, (long) key),
          "j JSON", key -> "[\"" + "x".repeat(key == 2000 ? 2 << 20 : 1) + key + "\"]");

  @TempDir Path directory;

  private EmbeddedTable filled(String limit) {
    TestTable definition =
        new TestTable("PARTIAL", "id INT", "ts LONG").server("kit.valueCache.maxMemory", limit);
    COLUMNS.keySet().forEach(definition::column);
    definition.indexing(
        "noDictionaryColumns",
        COLUMNS.keySet().stream().map(column -> column.substring(0, 1)).toList());
    EmbeddedTable table = definition.open(directory);
    for (int key = 0; key < KEYS; key++) {
      Map<String, Object> event = TestTable.row("id", key, "ts", 1);
      COLUMNS.forEach(
          (column, value) -> event.put(column.substring(0, 1), value.apply((int) event.get("id"))));
      assertThat(table.ingest(event).reason()).isEmpty();
    }
    table.commit();
    return table;
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "64KB, 65536", "64MB, 1000000"})
  void rowsAreTheSameAtAnySizeOfTheCache(String limit, long mostBytes) {
    TableStats stats;
    try (EmbeddedTable table = filled(limit)) {
      stats = TestTable.statsOf(table);
      List<String> before = TestTable.sorted(table.rows());
      long hits = stats.serverCacheHits();
      List<Integer> keys = IntStream.range(0, KEYS).boxed().collect(Collectors.toList());
      Collections.shuffle(keys, new Random(1));
      for (int key : keys) {
        TestTable.send(table, "id", key, "ts", 1);
        assertThat(stats.serverCacheBytes()).isLessThanOrEqualTo(mostBytes);
      }

      assertThat(TestTable.sorted(table.rows()).equals(before)).isTrue();
      assertThat(stats.serverCacheHits() - hits)
          .isGreaterThanOrEqualTo(mostBytes == 0 ? 0 : mostBytes > 65536 ? 9 * KEYS : 1);
    }
    assertThat(stats.serverCacheBytes()).isZero();
  }

  @Test
  void aDroppedSegmentLeavesTheCache() {
    try (EmbeddedTable table = filled("64MB")) {
      IntStream.range(0, 9).forEach(key -> TestTable.send(table, "id", key, "ts", 2));
      assertThat(TestTable.statsOf(table).serverCacheBytes()).isPositive();

      table.drop(table.segmentName(0));

      assertThat(TestTable.statsOf(table).serverCacheBytes()).isZero();
    }
  }
}
