package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Loads that fail, on Pinot's own retry, download and reset. */
class FailedLoadTest {
  private static final int KEYS = 5000;

  @TempDir Path directory;

  static Stream<Arguments> tables() {
    return Lists.cartesianProduct(
            List.of(
                "none", "metadataTTL", "deletedKeysTTL", "enableDeletedKeysCompactionConsistency"),
            List.of("NONE", "SYNC", "SNAPSHOT"))
        .stream()
        .map(choice -> Arguments.of(choice.toArray()));
  }

  private static TestTable definition(String ttl, String view) {
    TestTable table =
        new TestTable("FULL", "id STRING", "ts LONG", "gone BOOLEAN")
            .upsert("deleteRecordColumn", "gone")
            .upsert("snapshot", "ENABLE")
            .upsert("consistencyMode", view);
    return switch (ttl) {
      case "none" -> table.upsert("preload", "ENABLE");
      case "metadataTTL", "deletedKeysTTL" ->
          table.upsert(ttl, 1_000_000).upsert("preload", "ENABLE");
      default -> table.upsert("deletedKeysTTL", 1_000_000).upsert(ttl, true);
    };
  }

  private static List<Map<String, Object>> rows(int time) {
    return IntStream.range(0, KEYS)
        .mapToObj(key -> row("id", "key" + key, "ts", time, "gone", false))
        .toList();
  }

  private static void assertAllAt(EmbeddedTable table, int time) {
    assertThat(
            table
                .query("SELECT COUNT(*), DISTINCTCOUNT(id), MIN(ts), MAX(ts) FROM t")
                .getRows()
                .get(0))
        .containsExactly((long) KEYS, KEYS, (double) time, (double) time);
  }

  private static FailingReads halfway(int loads) {
    return new FailingReads(loads, rows -> rows / 2, () -> new IllegalStateException("bad disk"));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void aResetGivesEveryRowOnceThereIsMemory(String ttl, String view) throws IOException {
    Path obstacle = Files.createFile(directory.resolve("spill"));
    TestTable definition =
        definition(ttl, view)
            .setting("index.maxMemory", "64KB")
            .setting("index.spillDir", obstacle.toString());
    try (EmbeddedTable table = definition.open(directory.resolve("t"))) {
      String name = table.uploadedName("big");
      assertThatThrownBy(() -> table.upload(name, rows(1), 1))
          .hasMessageContainingAll(name, "cannot get memory");
      // Now there is a local copy, which Pinot tries first and unmaps when it fails.
      assertThatThrownBy(table::restart).hasMessageContaining("cannot get memory");
      assertThat(table.segments()).noneMatch(segment -> segment.getSegmentName().equals(name));
      assertThat(table.keyCount()).isZero();

      Files.delete(obstacle);
      table.mishaps().bringOnline(name);
      assertAllAt(table, 1);
      send(table, "id", "key0", "ts", 1);
      table.commit();
      table.restart();
      assertAllAt(table, 1);
    }
  }

  @ParameterizedTest
  @MethodSource("tables")
  void pinotsRetryOrAResetMendsALocalCopyThatCannotBeRead(String ttl, String view) {
    try (EmbeddedTable table = definition(ttl, view).open(directory)) {
      String name = table.uploadedName("big");
      table.upload(name, rows(1), 1);
      table.mishaps().takeOffline(name);
      AtomicInteger loads = new AtomicInteger();
      table.mishaps().beforeEachLoad(halfway(1).andThen(segment -> loads.incrementAndGet()));
      if (Feature.FAILS_WITHOUT_DOWNLOAD.isPresent()) {
        assertThatThrownBy(() -> table.mishaps().bringOnline(name)).hasRootCauseMessage("bad disk");
      }
      table.mishaps().bringOnline(name);

      assertThat(loads).hasValue(2);
      assertAllAt(table, 1);
    }
  }

  @ParameterizedTest
  @MethodSource("tables")
  void theRowsThatAFailedLoadHadBeatenAreBack(String ttl, String view) {
    try (EmbeddedTable table = definition(ttl, view).open(directory)) {
      table.upload(table.uploadedName("old"), rows(1), 1);
      table.mishaps().beforeEachLoad(halfway(1));
      assertThatThrownBy(() -> table.upload(table.uploadedName("new"), rows(2), 2))
          .hasRootCauseMessage("bad disk");
      assertAllAt(table, 1);
      table.mishaps().bringOnline(table.uploadedName("new"));
      assertAllAt(table, 2);
    }
  }

  @ParameterizedTest
  @MethodSource("tables")
  void aRefreshThatFailsLeavesTheOldRowsUntilAReset(String ttl, String view) {
    try (EmbeddedTable table = definition(ttl, view).open(directory)) {
      String name = table.uploadedName("big");
      table.upload(name, rows(1), 1);
      table.mishaps().beforeEachLoad(halfway(1));
      assertThatThrownBy(() -> table.upload(name, rows(2), 1)).hasRootCauseMessage("bad disk");
      assertAllAt(table, 1);
      table.commit();
      table.mishaps().takeOffline(name);
      table.mishaps().bringOnline(name);
      assertAllAt(table, 2);
    }
  }
}
