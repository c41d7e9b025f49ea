package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.statsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.dedup.OffHeapTableDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.spi.config.table.TableConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the kit's dedup does better than stock's. */
class DedupTest {
  @TempDir Path directory;

  private static TestTable clicks() {
    return TestTable.dedup("id STRING", "ts LONG");
  }

  private static List<String> ids(EmbeddedTable table) {
    return table.rows().stream().map(row -> (String) row.get("id")).sorted().toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void anEventWhoseRowCouldNotBeWrittenDoesNotBlockItsRetry(int layout) {
    List<Integer> tooLong = Collections.nCopies(1_000_000, 1);
    try (EmbeddedTable table =
        clicks().column("values INT[]").upsert("metadataTTL", 100).layout(layout).open(directory)) {
      send(table, "id", "old", "ts", 1000);
      assertThat(table.ingest(row("id", "a", "ts", 1000, "values", tooLong)).refused()).isTrue();
      send(table, "id", "a", "ts", 1000);
      assertThat(table.ingest(row("id", "b", "ts", 9000, "values", tooLong)).refused()).isTrue();
      // The failed event's time has not expired it.
      send(table, "id", "old", "ts", 1000);
      assertThat(table.ingest(row("id", "c", "ts", 1000, "values", tooLong)).refused()).isTrue();
      table.commit();
      List.of("b", "c", "a").forEach(id -> send(table, "id", id, "ts", 1000));

      assertThat(ids(table)).containsExactly("a", "b", "c", "old");
      assertThat(table.keyCount()).isEqualTo(4);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aConsumerThatFailsForgetsItsKeysAndItsTimes(int layout) {
    try (EmbeddedTable table = clicks().upsert("metadataTTL", 100).layout(layout).open(directory)) {
      send(table, "id", "a", "ts", 1000);
      table.commit();
      send(table, "id", "a", "ts", 1000);
      send(table, "id", "b", "ts", 2000);
      send(table, "id", "a", "ts", 2000);

      table.abort();

      assertRows(
          table,
          row("id", "a", "ts", 1000),
          row("id", "b", "ts", 2000),
          row("id", "a", "ts", 2000));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aLoadThatFailsHalfwayKeepsNoKeyAndEventsWaitForIt(int layout) {
    try (EmbeddedTable table = clicks().layout(layout).open(directory)) {
      IntStream.range(0, 1000).forEach(i -> send(table, "id", "k" + i, "ts", i + 1));
      String segment = table.commit();
      FailingReads fault =
          new FailingReads(9, rows -> rows / 2, () -> new IllegalStateException("A bad disk"));
      table.mishaps().beforeEachLoad(fault);
      assertThatThrownBy(() -> table.reload(segment)).hasStackTraceContaining("A bad disk");
      assertThat(table.keyCount()).isEqualTo(1000);
      assertThatThrownBy(table::restart).hasStackTraceContaining("A bad disk");
      table.ingest(row("id", "k999", "ts", 5));
      table.ingest(row("id", "new", "ts", 5));
      assertThat(table.keyCount()).isZero();
      assertThat(table.mishaps().waitingEvents()).isEqualTo(2);

      fault.end();
      table.mishaps().bringOnline(segment);

      assertThat(ids(table)).hasSize(1001).doesNotHaveDuplicates();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void ofOneSegmentsKeysOnlyTheOldOnesExpire(int layout) {
    try (EmbeddedTable table = clicks().upsert("metadataTTL", 100).layout(layout).open(directory)) {
      send(table, "id", "old", "ts", 1000);
      send(table, "id", "young", "ts", 1090);
      table.commit();
      List.of("new", "old", "young").forEach(id -> send(table, "id", id, "ts", 1150));

      assertThat(ids(table)).containsExactly("new", "old", "old", "young");
    }
  }

  @Test
  void aSegmentIsDroppedWithoutReadingItsRows() throws IllegalAccessException {
    try (EmbeddedTable table = clicks().layout(1).open(directory)) {
      send(table, "id", "a", "ts", 1);
      String segment = table.commit();
      ((Map<?, ?>) FieldUtils.readField(table.segments().get(0), "_dataSources", true)).clear();

      table.drop(segment);

      assertThat(table.keyCount()).isZero();
      assertThat(table.ingest(row("id", "a", "ts", 1)).rowsWritten()).isOne();
    }
  }

  /** Such an index holds no times, so it has to read them from the rows. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void withoutATtlTheNewestRowOfAKeyStillHoldsIt(int layout) {
    TestTable definition = clicks().layout(layout);
    try (EmbeddedTable table = clicks().upsert("metadataTTL", 100).layout(layout).open(directory)) {
      send(table, "id", "a", "ts", 1000);
      String older = table.commit();
      send(table, "id", "b", "ts", 2000);
      send(table, "id", "a", "ts", 2000);
      String newer = table.commit();
      table.restart(List.of(newer, older), definition.kit());

      table.drop(older);

      assertThat(table.ingest(row("id", "a", "ts", 3000)).rowsWritten()).isZero();
    }
  }

  @Test
  void theServersCapForUpsertTablesMakesADedupIndexSpill() {
    try (EmbeddedTable table = clicks().server("kit.index.maxMemory", "0").open(directory)) {
      List.of("a", "b", "a").forEach(id -> send(table, "id", id, "ts", 1));

      assertThat(ids(table)).containsExactly("a", "b");
      assertThat(statsOf(table).indexBytes()).isZero();
      assertThat(statsOf(table).spilledBytes()).isPositive();
    }
  }

  @Test
  void withoutMemoryConsumptionStopsAndNoEventIsLost() throws IOException {
    Path blocked = Files.createFile(directory.resolve("spill"));
    try (EmbeddedTable table =
        clicks()
            .setting("index.maxMemory", "0")
            .setting("index.spillDir", blocked.toString())
            .open(directory)) {
      assertThatThrownBy(() -> table.ingest(row("id", "a", "ts", 1)))
          .isInstanceOf(IndexMemoryError.class);

      Files.delete(blocked);
      table.abort();

      assertThat(ids(table)).containsExactly("a");
    }
  }

  @Test
  void theManagerOfTheOtherKindOfTableNamesTheRightOne() {
    TableConfig dedup = clicks().kit();
    dedup.getDedupConfig().setMetadataManagerClass(ManagerNames.UPSERT);
    TableConfig upsert = TestTable.totals().kit();
    upsert.getUpsertConfig().setMetadataManagerClass(ManagerNames.DEDUP);

    assertThatThrownBy(() -> EmbeddedTable.open(dedup, clicks().schema(), directory))
        .hasStackTraceContaining("Set it to " + OffHeapTableDedupMetadataManager.class.getName());
    assertThatThrownBy(() -> EmbeddedTable.open(upsert, TestTable.totals().schema(), directory))
        .hasStackTraceContaining("Set it to " + OffHeapTableUpsertMetadataManager.class.getName());
  }
}
