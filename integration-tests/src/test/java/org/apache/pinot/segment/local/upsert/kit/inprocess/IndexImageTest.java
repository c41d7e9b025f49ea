package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.lifecycleOf;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.sorted;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.partition.IndexImages;
import org.apache.pinot.segment.local.upsert.kit.partition.StopAllowance;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A planned restart starts from an image of the index, and gives the rows of a rebuild. */
class IndexImageTest {
  @TempDir Path directory;

  private static TestTable full(int layout) {
    return new TestTable("FULL", "id STRING", "ts LONG", "n LONG", "gone BOOLEAN")
        .upsert("deleteRecordColumn", "gone")
        .layout(layout);
  }

  private static void commit(EmbeddedTable table, long ts, String... keys) {
    Stream.of(keys).forEach(key -> send(table, "id", key, "ts", ts));
    table.commit();
  }

  private static int restart(
      EmbeddedTable table, TestTable definition, List<String> order, Runnable whileDown) {
    table.mishaps().restartAsPlanned(order, definition.kit(), whileDown);
    lifecycleOf(table).checkInvariants();
    return lifecycleOf(table).restoredSegments();
  }

  /** Enough keys to split shards, of all three forms. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aLargeIndexComesBackWithoutAReadOfItsRows(int layout) {
    TestTable definition = full(layout);
    IntFunction<String> key = i -> i % 3 == 0 ? "k" + i : new UUID(i, -i).toString();
    try (EmbeddedTable table = definition.open(directory)) {
      table.upload(
          table.uploadedName("a"),
          IntStream.range(0, 120_000)
              .mapToObj(i -> row("id", key.apply(i), "ts", 5L, "gone", i % 10 == 0))
              .toList(),
          1);
      table.mishaps().beforeEachLoad(new FailingReads(1, rows -> 0, IllegalStateException::new));

      assertThat(restart(table, definition, List.of(), () -> {})).isOne();

      assertThat(directory.resolve(IndexImages.FOLDER)).isEmptyDirectory();
      assertThat(table.keyCount()).isEqualTo(120_000);
      assertThat(table.query("SELECT COUNT(*) FROM t").getRows().get(0)[0]).isEqualTo(108_000L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void changesWhileDownCostOnlyTheirOwnSegments(int layout) {
    TestTable definition = full(layout);
    try (EmbeddedTable table = definition.open(directory)) {
      commit(table, 1, "dropped");
      commit(table, 2, "replaced", "lost");
      commit(table, 3, "kept", "beaten", "updated");
      commit(table, 4, "alone");
      send(table, "id", "updated", "ts", 9L);
      String added = table.uploadedName("added");

      int restored =
          restart(
              table,
              definition,
              List.of(added, EmbeddedTable.CONSUME),
              () -> {
                table.mishaps().dropUnseen(table.segmentName(0));
                table
                    .mishaps()
                    .uploadUnseen(
                        table.segmentName(1),
                        List.of(row("id", "replaced", "ts", 2L, "n", 7L)),
                        table.creationTimeMs(1));
                table
                    .mishaps()
                    .uploadUnseen(
                        added,
                        List.of(row("id", "kept", "ts", 1L), row("id", "beaten", "ts", 8L)),
                        1);
              });

      assertThat(restored).isEqualTo(2);
      List<String> rows = sorted(table.rows());
      assertThat(table.rows())
          .extracting(row -> row.get("id") + "@" + row.get("ts"))
          .containsExactlyInAnyOrder("replaced@2", "kept@3", "beaten@8", "updated@9", "alone@4");
      table.restart();
      assertThat(sorted(table.rows())).isEqualTo(rows);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void uncommittedEventsAreMergedOnce(int layout) {
    TestTable definition = TestTable.totals().layout(layout);
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 1L, "n", 100L);
      table.commit();
      send(table, "id", "a", "ts", 2L, "n", 1L);
      send(table, "id", "b", "ts", 2L, "n", 5L);

      for (int restarts = 0; restarts < 2; restarts++) {
        assertThat(restart(table, definition, List.of(), () -> {})).isOne();
        assertRows(table, row("id", "a", "ts", 2L, "n", 101L), row("id", "b", "ts", 2L, "n", 5L));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aDedupTableKnowsItsCommittedKeysAndTakesTheOthersAgain(int layout) {
    TestTable definition = TestTable.dedup("id STRING", "ts LONG").layout(layout);
    try (EmbeddedTable table = definition.open(directory)) {
      commit(table, 1, "a", "b");
      send(table, "id", "c", "ts", 2L);

      assertThat(restart(table, definition, List.of(), () -> {})).isOne();

      commit(table, 3, "a", "c", "d");
      assertThat(table.rows())
          .extracting(row -> row.get("id") + "@" + row.get("ts"))
          .containsExactly("a@1", "b@1", "c@2", "d@3");
    }
  }

  @Test
  void otherSettingsRebuildTheIndexButOtherRulesDoNot() {
    try (EmbeddedTable table = TestTable.totals().open(directory)) {
      send(table, "id", "a", "ts", 1L, "n", 1L);
      table.commit();

      assertThat(restart(table, TestTable.totals().setting("merge.n", "max"), List.of(), () -> {}))
          .isOne();
      assertThat(restart(table, TestTable.totals().layout(1), List.of(), () -> {})).isZero();
      assertThat(
              restart(
                  table,
                  TestTable.totals().layout(1).upsert("hashFunction", "MD5"),
                  List.of(),
                  () -> {}))
          .isZero();
      assertRows(table, row("id", "a", "ts", 1L, "n", 1L));
    }
  }

  @ParameterizedTest
  @CsvSource({"0,1000000000", "60,1000"})
  void anImageForWhichThereIsNoTimeOrNoRoomIsDeleted(int seconds, long bytes) {
    try (EmbeddedTable table = full(0).open(directory)) {
      commit(table, 1, "a");
      IndexImages images =
          ((OffHeapTableUpsertMetadataManager) table.tableManager()).images().orElseThrow();
      table.tableManager().stop();
      assertThat(directory.resolve(IndexImages.FOLDER)).isNotEmptyDirectory();

      images.write(
          List.of(lifecycleOf(table)), new StopAllowance(Duration.ofSeconds(seconds), bytes));

      assertThat(directory.resolve(IndexImages.FOLDER)).isEmptyDirectory();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anImageWithoutExpiredKeysIsNotUsedOnceTheWatermarkIsLost(boolean isDedup) {
    TestTable definition =
        (isDedup ? TestTable.dedup("id STRING", "ts LONG") : full(0).upsert("snapshot", "ENABLE"))
            .upsert("metadataTTL", 10);
    try (EmbeddedTable table = definition.open(directory)) {
      commit(table, 1, "old");
      commit(table, 100, "new");
      commit(table, 101, "newer");
      assertThat(restart(table, definition, List.of(), () -> {})).isEqualTo(3);
      assertThat(table.keyCount()).isEqualTo(2);

      assertThat(
              restart(
                  table,
                  definition,
                  List.of(),
                  () ->
                      Stream.of(
                              directory
                                  .toFile()
                                  .listFiles((folder, name) -> name.contains("watermark")))
                          .forEach(File::delete)))
          .isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTableThatIsDeletedOrGoesBackToStockLeavesNoImage(boolean isDeleted) {
    try (EmbeddedTable table = full(0).open(directory)) {
      commit(table, 1, "a");
      table.tableManager().getContext().getTableDataManager().setDeleted(isDeleted);
      table.updateConfig(isDeleted ? full(0).kit() : full(0).stock());

      table.tableManager().stop();

      assertThat(directory.resolve(IndexImages.FOLDER)).doesNotExist();
    }
  }

  @Test
  void theImagesOfTablesThatNeverStartAreDeleted() throws IOException {
    Path folder =
        Files.createDirectories(directory.resolve("gone_REALTIME").resolve(IndexImages.FOLDER));
    Path old =
        Files.setLastModifiedTime(Files.createFile(folder.resolve("0_1")), FileTime.fromMillis(0));
    Path recent = Files.createFile(folder.resolve("1_1"));

    IndexImages.deleteUnusedBeside(directory.resolve("t_REALTIME").toFile());

    assertThat(old).doesNotExist();
    assertThat(recent).exists();
  }
}
