package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A sorted column never decides which of a key's equal rows wins. */
class SortedColumnTest {
  @TempDir Path directory;

  private static TestTable sorted(String mode) {
    return new TestTable(mode, "id INT", "ts LONG", "score INT")
        .indexing("sortedColumn", List.of("score"));
  }

  private static List<Object> storedScores(EmbeddedTable table) {
    return table.query("SET skipUpsert=true; SELECT score FROM t LIMIT 1000").getRows().stream()
        .map(row -> row[0])
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"FULL", "PARTIAL"})
  void theLastOfEqualRowsWinsThroughACommitAndARestart(String mode) {
    try (EmbeddedTable table = sorted(mode).open(directory)) {
      send(table, "id", 1, "ts", 5, "score", 9);
      send(table, "id", 1, "ts", 5, "score", 2);
      table.commit();
      assertRows(table, row("id", 1, "ts", 5, "score", 2));
      table.restart();
      assertRows(table, row("id", 1, "ts", 5, "score", 2));
    }
  }

  @ParameterizedTest
  @CsvSource({"5,9,false", "6,7,false", "5,7,true"})
  void aSegmentIsSortedIfThatCannotChangeAWinner(long time, int score, boolean compacts) {
    try (EmbeddedTable table =
        sorted("FULL").upsert("enableCommitTimeCompaction", compacts).open(directory)) {
      send(table, "id", 1, "ts", 5, "score", 9);
      send(table, "id", 1, "ts", time, "score", score);
      send(table, "id", 2, "ts", 5, "score", 1);
      table.commit();

      assertThat(storedScores(table)).startsWith(1, score);
      assertRows(
          table, row("id", 1, "ts", time, "score", score), row("id", 2, "ts", 5, "score", 1));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBusyKeysRowStaysBehindThePagesThatItTiesWith(boolean compacts) {
    TestTable definition =
        sorted("PARTIAL")
            .column("event STRING")
            .column("total LONG")
            .column("state BYTES")
            .indexing("noDictionaryColumns", List.of("state"))
            .upsert("enableCommitTimeCompaction", compacts)
            .setting("stateColumn", "state")
            .setting("eventId.column", "event")
            .setting("merge.total", "increment");
    try (EmbeddedTable table = definition.open(directory)) {
      for (int round = 0; round < 2; round++) {
        for (int event = 0; event < 100; event++) {
          send(table, "id", 1, "ts", 5, "score", -event, "event", "e" + event, "total", 1);
        }
        table.commit();
        table.restart();

        assertThat(table.rows())
            .singleElement()
            .satisfies(
                row -> assertThat(row).containsEntry("total", 100L).containsEntry("score", -99));
      }
    }
  }
}
