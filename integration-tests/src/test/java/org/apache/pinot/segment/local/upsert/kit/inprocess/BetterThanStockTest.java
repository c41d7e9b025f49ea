package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.verify;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.spi.utils.ConsumingSegmentConsistencyModeListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The histories in which the kit keeps rows right where stock does not. */
class BetterThanStockTest {
  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(ConsumingSegmentConsistencyModeListener.Mode.class)
  void anAbortedSegmentLosesNoTotalInAnyMode(ConsumingSegmentConsistencyModeListener.Mode mode) {
    ConsumingSegmentConsistencyModeListener listener =
        ConsumingSegmentConsistencyModeListener.getInstance();
    listener.setMode(mode);
    try (EmbeddedTable table = TestTable.totals().open(directory)) {
      send(table, "id", "a", "ts", 1, "n", 100);
      table.commit();
      send(table, "id", "a", "ts", 2, "n", 1);
      send(table, "id", "a", "ts", 3, "n", 1);
      send(table, "id", "b", "ts", 3, "n", 7);
      table.abort();
      assertRows(table, row("id", "a", "ts", 3, "n", 102), row("id", "b", "ts", 3, "n", 7));
    } finally {
      listener.reset();
    }
  }

  /** Whatever happens to the consuming segment, a table ends as one that only consumed. */
  @ParameterizedTest
  @MethodSource("seeds")
  void interruptionsChangeNoRow(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    TestTable definition =
        (seed % 4 == 0
                ? new TestTable("FULL", "id STRING", "ts LONG", "n LONG")
                    .upsert("dropOutOfOrderRecord", true)
                : TestTable.totals())
            .column("gone BOOLEAN")
            .upsert("deleteRecordColumn", "gone")
            .upsert("enableCommitTimeCompaction", random.nextBoolean())
            .upsert("snapshot", "ENABLE")
            .upsert("preload", random.nextBoolean() ? "ENABLE" : "DISABLE");
    if (seed % 4 != 0) {
      definition.upsert(
          "consistencyMode", List.of("NONE", "SYNC", "SNAPSHOT").get(random.nextInt(3)));
    }
    try (EmbeddedTable calm =
            EmbeddedTable.open(definition.stock(), definition.schema(), directory.resolve("calm"));
        EmbeddedTable table = definition.open(directory.resolve("kit"))) {
      for (int time = 0; time < 80; time++) {
        Map<String, Object> event =
            row(
                "id",
                "k" + random.nextInt(6),
                "ts",
                time / 2 + random.nextInt(4),
                "n",
                time,
                "gone",
                random.nextInt(9) == 0);
        calm.ingest(event);
        table.ingest(event);
        interrupt(table, random);
        assertThat(TestTable.sorted(table.rows())).isEqualTo(TestTable.sorted(calm.rows()));
        assertThat(table.keyCount()).isEqualTo(calm.keyCount());
      }
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 12));
  }

  private static void interrupt(EmbeddedTable table, Random random) {
    List<String> segments = new ArrayList<>(table.finishedSegments());
    Collections.shuffle(segments, random);
    switch (random.nextInt(24)) {
      case 0 -> table.commit();
      case 1, 2 -> table.abort();
      case 3, 4 -> table.commitFirst(random.nextInt(table.uncommittedEvents() + 1));
      case 5, 6 -> segments.stream().limit(1).forEach(table::reload);
      case 7 -> table.restart(segments);
      default -> {}
    }
  }

  @Test
  void aFullTableWithTwoComparisonColumnsKeepsItsNewestRowAtACommitAndAReload() {
    TestTable definition =
        new TestTable("FULL", "id STRING", "ts LONG", "v LONG", "w LONG")
            .upsert("comparisonColumns", List.of("v", "w"));
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 1, "v", 9);
      table.commit();
      send(table, "id", "a", "ts", 2, "v", 10);
      send(table, "id", "a", "ts", 3, "w", 5);
      send(table, "id", "a", "ts", 4, "w", 5);
      table.reload(table.commit());
      send(table, "id", "a", "ts", 5, "v", 9);
      assertRows(table, row("id", "a", "ts", 4, "v", 10, "w", 5));
    }
  }

  @Test
  void aRevertFollowsTheReloadOfTheRowThatItReturnsTo() {
    try (EmbeddedTable table = TestTable.totals().open(directory)) {
      send(table, "id", "a", "ts", 1, "n", 100);
      String committed = table.commit();
      send(table, "id", "a", "ts", 2, "n", 1);
      table.reload(committed);
      table.abort();
      assertRows(table, row("id", "a", "ts", 2, "n", 101));
      table.drop(committed);
      table.abort();
      assertRows(table, row("id", "a", "ts", 2, "n", 1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"NONE", "SYNC", "SNAPSHOT"})
  void aReloadRevivesNoRowWhoseTombstoneHasExpired(String consistencyMode) {
    TestTable definition =
        withDeletes().upsert("deletedKeysTTL", 10).upsert("consistencyMode", consistencyMode);
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 1);
      String first = table.commit();
      send(table, "id", "a", "ts", 2, "gone", true);
      send(table, "id", "b", "ts", 1000);
      table.commit();
      assertThat(table.keyCount()).isOne();
      table.reload(first);
      assertRows(table, row("id", "b", "ts", 1000));
    }
  }

  @Test
  void aRefreshOfATtlTableAddsNewKeysAndRevivesNoOldOne() {
    try (EmbeddedTable table = withDeletes().upsert("metadataTTL", 10).open(directory)) {
      String name = table.uploadedName("x");
      table.upload(name, List.of(row("id", "a", "ts", 1)), 1);
      send(table, "id", "a", "ts", 2);
      send(table, "id", "b", "ts", 1000);
      table.commit();
      table.upload(name, List.of(row("id", "c", "ts", 1), row("id", "a", "ts", 1)), 2);
      assertRows(
          table, row("id", "a", "ts", 2), row("id", "b", "ts", 1000), row("id", "c", "ts", 1));
    }
  }

  @Test
  void aMergeNeverReadsASegmentThatWasDroppedPastItsTtl() {
    TestTable definition =
        TestTable.totals().upsert("snapshot", "ENABLE").upsert("metadataTTL", 10);
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 1, "n", 100);
      String old = table.commit();
      send(table, "id", "b", "ts", 1000, "n", 1);
      table.drop(old);
      send(table, "id", "a", "ts", 1001, "n", 1);
      assertRows(table, row("id", "a", "ts", 1001, "n", 1), row("id", "b", "ts", 1000, "n", 1));
    }
  }

  @Test
  void aDropReadsNoRow() {
    try (EmbeddedTable table = withDeletes().open(directory)) {
      SegmentFactory files =
          new SegmentFactory(withDeletes().kit(), withDeletes().schema(), directory);
      files.install("s", files.build("s", List.of(row("id", "a", "ts", 1)), 1));
      ImmutableSegment segment = spy(files.load("s"));
      table.partitionManager().addSegment(segment);
      assertThat(table.keyCount()).isOne();
      clearInvocations(segment);

      table.partitionManager().removeSegment(segment);

      assertThat(table.keyCount()).isZero();
      verify(segment, never()).getDataSource(any());
      segment.destroy();
    }
  }

  private static TestTable withDeletes() {
    return new TestTable("FULL", "id STRING", "ts LONG", "gone BOOLEAN")
        .upsert("deleteRecordColumn", "gone")
        .upsert("snapshot", "ENABLE");
  }
}
