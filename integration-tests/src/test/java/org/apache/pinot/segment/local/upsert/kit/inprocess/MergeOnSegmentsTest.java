package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.statsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.segment.readers.LazyRow;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTableDataManager;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.merger.BasePartialUpsertMerger;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What merging needs of real segments and of the manager around it. */
class MergeOnSegmentsTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"NONE", "SYNC"})
  void aRefusedEventTouchesNoRowAndIsCounted(String consistencyMode) {
    try (EmbeddedTable table =
        TestTable.totals().upsert("consistencyMode", consistencyMode).open(directory)) {
      send(table, "id", "a", "ts", 1, "n", Long.MAX_VALUE);
      assertThat(table.ingest(row("id", "a", "ts", 9, "n", 1)).reason()).contains("'n'");
      send(table, "id", "b", "ts", 2);
      send(table, "id", "a", "ts", 2, "n", -7);
      assertRows(table, row("id", "a", "ts", 2, "n", Long.MAX_VALUE - 7), row("id", "b", "ts", 2));
      assertThat(table.consuming().getSegment().getNumDocsIndexed()).isEqualTo(3);
      assertThat(statsOf(table).refused(RefusalCause.OVERFLOW)).isOne();
    }
  }

  @Test
  void aColumnAddedLaterMergesWithoutARestart() {
    try (EmbeddedTable table = TestTable.totals().open(directory)) {
      send(table, "id", "a", "ts", 1, "n", 1);
      table.updateSchema(TestTable.totals().column("note STRING").schema());
      table.commit();
      send(table, "id", "a", "ts", 2, "n", 1);
      assertRows(table, row("id", "a", "ts", 2, "n", 2));
      send(table, "id", "a", "ts", 3, "note", "new");
      send(table, "id", "a", "ts", 4, "n", 1);
      assertRows(table, row("id", "a", "ts", 4, "n", 3, "note", "new"));
    }
  }

  @Test
  void aFaultThatIsNotTheEventsStopsConsumptionAndCostsNoRow() {
    TestTable definition = TestTable.totals().column("high INT").setting("merge.high", "max");
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 1, "n", 1);
      table.updateSchema(TestTable.totals().schema());
      table.commit();
      assertThatThrownBy(() -> table.ingest(row("id", "a", "ts", 2, "n", 1)))
          .isInstanceOf(Error.class)
          .hasMessageContaining("merge.high");
      table.updateSchema(definition.schema());
      table.abort();
      assertRows(table, row("id", "a", "ts", 2, "n", 2));
    }
  }

  @Test
  void aKeyPastTheIndexsLimitIsRefusedAndConsumptionGoesOn() {
    try (EmbeddedTable table = new TestTable("FULL", "id BYTES", "ts LONG").open(directory)) {
      assertThat(table.ingest(row("id", new byte[(1 << 20) + 1], "ts", 1)).reason())
          .contains("1048576");
      send(table, "id", "0a", "ts", 1);
      assertRows(table, row("id", "0a", "ts", 1));
    }
  }

  @Test
  void anArrayIsReadWholeWhileItsSegmentGrows() {
    try (EmbeddedTable table =
        TestTable.totals().column("list INT[]").setting("merge.list", "append").open(directory)) {
      IntStream.range(0, 200).forEach(i -> send(table, "id", "a", "ts", i, "list", List.of(i)));
      assertRows(
          table, row("id", "a", "ts", 199, "list", IntStream.range(0, 200).boxed().toList()));
    }
  }

  @Test
  void aTombstoneUnderSeveralComparisonColumnsSurvivesARestartOnStock() {
    TestTable definition =
        TestTable.totals()
            .column("other LONG")
            .column("gone BOOLEAN")
            .upsert("comparisonColumns", List.of("ts", "other"))
            .upsert("deleteRecordColumn", "gone");
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 97, "n", 1);
      table.commit();
      send(table, "id", "a", "other", 95, "gone", true);
      table.commit();
      table.restart(List.of(), definition.stock());
      assertRows(table);
    }
  }

  @Test
  void aMergeThatWouldLoseItsTieAfterARestartIsRefused() {
    try (EmbeddedTable table = TestTable.totals().setting("lateEvents", "merge").open(directory)) {
      table.upload(
          table.uploadedName("x"),
          List.of(row("id", "a", "ts", 5, "n", 10)),
          table.creationTimeMs(0) + 1);
      assertThat(table.ingest(row("id", "a", "ts", 1, "n", 1)).reason())
          .contains("after the next commit");
      send(table, "id", "b", "ts", 1, "n", 1);
      table.commit();
      send(table, "id", "a", "ts", 1, "n", 1);
      table.commit();
      table.restart();
      assertRows(table, row("id", "a", "ts", 5, "n", 11), row("id", "b", "ts", 1, "n", 1));
    }
  }

  /** A replica that lags may download segment 1 and only then catch up on segment 0. */
  @Test
  void eventsThatALaterSegmentAlreadyHoldsDoNotCountAgain() {
    try (EmbeddedTable table = TestTable.totals().setting("lateEvents", "merge").open(directory)) {
      ((EmbeddedTableDataManager) table.tableManager().getContext().getTableDataManager())
          .announceCommit(table.consuming());
      table.upload(
          table.segmentName(1), List.of(row("id", "a", "ts", 2, "n", 3)), table.creationTimeMs(1));
      for (int time = 1; time <= 2; time++) {
        send(table, "id", "a", "ts", time, "n", 1);
      }
      assertThat(table.mishaps().waitingEvents()).isEqualTo(2);
      assertRows(table, row("id", "a", "ts", 2, "n", 3));
    }
  }

  @Test
  void aLateMergeKeepsTheDefaultThatANullComparisonValueStandsFor() {
    TestTable definition = TestTable.totals().setting("lateEvents", "merge");
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "n", 1);
      table.commit();
      send(table, "id", "a", "ts", 5, "n", 1);
      // Later than the first segment's creation time, and earlier than the second's.
      send(table, "id", "a", "ts", table.creationTimeMs(0) + 1, "n", 1);
      assertRows(table, row("id", "a", "ts", table.creationTimeMs(0) + 1, "n", 3));
    }
  }

  @Test
  void aUsersMergerClassRunsAndTransformsFollowIt() {
    TestTable definition =
        new TestTable("PARTIAL", "id STRING", "ts LONG", "n LONG", "twice LONG")
            .upsert("partialUpsertMergerClass", Difference.class.getName())
            .setting("transform.twice", "n * 2");
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 1, "n", 10);
      table.commit();
      send(table, "id", "a", "ts", 2, "n", 3);
      assertRows(table, row("id", "a", "ts", 2, "n", 7, "twice", 14));
    }
  }

  /** Subtracts the event's n from the stored one. */
  public static final class Difference extends BasePartialUpsertMerger {
    public Difference(List<String> keys, List<String> comparisonColumns, UpsertConfig config) {
      super(keys, comparisonColumns, config);
    }

    @Override
    public void merge(LazyRow previous, GenericRow event, Map<String, Object> result) {
      result.put("n", (Long) previous.getValue("n") - (Long) event.getValue("n"));
    }
  }
}
