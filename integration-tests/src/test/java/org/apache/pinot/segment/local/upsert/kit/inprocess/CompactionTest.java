package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"FULL", "PARTIAL"})
  void aCommitKeepsOnlyLiveRowsAndTombstonesAndKeysFollowThem(String mode) {
    TestTable definition =
        new TestTable(mode, "id INT", "ts LONG", "gone BOOLEAN")
            .upsert("deleteRecordColumn", "gone")
            .upsert("enableCommitTimeCompaction", true);
    try (EmbeddedTable table = definition.open(directory)) {
      IntStream.range(0, 30).forEach(i -> send(table, "id", i % 3, "ts", i, "gone", i == 29));
      table.commit();
      assertThat(table.rowsRemovedByCompaction()).isEqualTo(27);

      send(table, "id", 0, "ts", 40, "gone", false);
      send(table, "id", 2, "ts", 3, "gone", false);
      assertRows(
          table, row("id", 0, "ts", 40, "gone", false), row("id", 1, "ts", 28, "gone", false));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "name", "ts"})
  void aSortedSegmentWithoutALiveRowCommits(String sorted) {
    TestTable definition =
        new TestTable("FULL", "id INT", "ts LONG", "name STRING")
            .indexing("sortedColumn", List.of(sorted))
            .upsert("enableCommitTimeCompaction", true);
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", 1, "ts", 5, "name", "new");
      table.commit();
      send(table, "id", 1, "ts", 4, "name", "old");
      table.commit();
      table.restart();

      assertThat(table.finishedSegments()).hasSize(2);
      assertRows(table, row("id", 1, "ts", 5, "name", "new"));
    }
  }
}
