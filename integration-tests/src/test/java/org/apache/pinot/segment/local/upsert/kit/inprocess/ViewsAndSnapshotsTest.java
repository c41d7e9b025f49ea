package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewsAndSnapshotsTest {
  @TempDir Path directory;

  @Test
  void aSnapshotViewIsAsFreshAsTheQueryAsks() {
    TestTable definition =
        TestTable.totals()
            .upsert("consistencyMode", "SNAPSHOT")
            .upsert("upsertViewRefreshIntervalMs", Integer.MAX_VALUE);
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 1, "n", 1);
      assertRows(table, row("id", "a", "ts", 1, "n", 1));
      send(table, "id", "a", "ts", 2, "n", 1);

      assertThat(table.rows(Map.of()).get(0)).containsEntry("n", 1L);
      assertThat(table.rows(Map.of("skipUpsertView", "true")).get(0)).containsEntry("n", 2L);
      assertThat(table.rows(Map.of("upsertViewFreshnessMs", "0")).get(0)).containsEntry("n", 2L);
    }
  }

  @Test
  void newSegmentsAreTrackedForQueriesThatTheBrokerRoutedWithoutThem() {
    TestTable definition =
        TestTable.totals()
            .upsert("consistencyMode", "SYNC")
            .upsert("newSegmentTrackingTimeMs", Integer.MAX_VALUE);
    try (EmbeddedTable table = definition.open(directory)) {
      table.commit();
      assertThat(table.tableManager().getNewlyAddedSegments()).contains(table.segmentName(1));
    }
  }

  /** Only a preload trusts the snapshot, and so leaves the older row of a dropped key invalid. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eitherManagerPreloadsTheOthersSnapshotsUnderTheDeprecatedSpellings(boolean kitFirst) {
    TestTable definition =
        TestTable.totals().upsert("enableSnapshot", true).upsert("enablePreload", true);
    try (EmbeddedTable table =
        EmbeddedTable.open(
            kitFirst ? definition.kit() : definition.stock(), definition.schema(), directory)) {
      send(table, "id", "a", "ts", 1, "n", 1);
      send(table, "id", "b", "ts", 1, "n", 1);
      table.commit();
      send(table, "id", "a", "ts", 2, "n", 1);
      table.drop(table.commit());

      table.restart(List.of(), kitFirst ? definition.stock() : definition.kit());

      assertRows(table, row("id", "b", "ts", 1, "n", 1));
      assertThat(table.keyCount()).isOne();
    }
  }
}
