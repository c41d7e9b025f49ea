package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads into an index of many shards, which take their rows out of doc order. */
class LargeLoadTest {
  private static final int KEYS = 150_000;

  @TempDir Path directory;

  private final Random random = new Random(1);

  @Test
  void tiesAndDeletesEndAsInStock() {
    TestTable definition =
        new TestTable("FULL", "id INT", "ts LONG", "gone BOOLEAN")
            .upsert("deleteRecordColumn", "gone");
    List<Map<String, Object>> everyKey = rows(KEYS, i -> i);
    List<Map<String, Object>> repeats = rows(60_000, i -> KEYS - 10_000 + random.nextInt(20_000));
    try (EmbeddedTable kit = definition.open(directory.resolve("kit"));
        EmbeddedTable stock =
            EmbeddedTable.open(
                definition.stock(), definition.schema(), directory.resolve("stock"))) {
      for (EmbeddedTable table : List.of(kit, stock)) {
        table.upload(table.uploadedName("first"), everyKey, 1);
        table.upload(table.uploadedName("second"), repeats, 2);
      }
      assertThat(kit.keyCount()).isEqualTo(stock.keyCount()).isGreaterThan(KEYS);
      assertThat(docsOf(kit)).isEqualTo(docsOf(stock));
    }
  }

  private List<Map<String, Object>> rows(int count, IntUnaryOperator key) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                row(
                    "id",
                    key.applyAsInt(i),
                    "ts",
                    1_700_000_000_000L + random.nextInt(2),
                    "gone",
                    random.nextInt(5) == 0))
        .toList();
  }

  private static List<?> docsOf(EmbeddedTable table) {
    return table.segments().stream()
        .map(
            segment ->
                List.of(
                    segment.getValidDocIds().getMutableRoaringBitmap(),
                    segment.getQueryableDocIds().getMutableRoaringBitmap()))
        .toList();
  }
}
