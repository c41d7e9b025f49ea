package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Pinot tells no manager when it deletes a segment that is not loaded. */
class DroppedWhileAwayTest {
  @TempDir Path directory;

  static Stream<TestTable> tables() {
    Supplier<TestTable> full = () -> new TestTable("FULL", "id STRING", "ts LONG", "n LONG");
    return Stream.of(
        full.get(),
        full.get().layout(1),
        full.get().upsert("snapshot", "ENABLE"),
        full.get().upsert("dropOutOfOrderRecord", true),
        TestTable.totals());
  }

  private EmbeddedTable withADroppedKey(TestTable definition) {
    EmbeddedTable table = definition.open(directory);
    send(table, "id", "k", "ts", 900, "n", 666);
    String bad = table.commit();
    table.mishaps().takeOffline(bad);
    assertThat(table.keyCount()).isOne();
    table.drop(bad);
    return table;
  }

  @ParameterizedTest
  @MethodSource("tables")
  void itsKeysHideNoEvent(TestTable definition) {
    try (HeldUpkeep upkeep = new HeldUpkeep();
        EmbeddedTable table = withADroppedKey(definition)) {
      send(table, "id", "k", "ts", 500, "n", 7);
      upkeep.catchUp();
      assertRows(table, row("id", "k", "ts", 500, "n", 7));
    }
  }

  @ParameterizedTest
  @MethodSource("tables")
  void itsKeysHideNoUpload(TestTable definition) {
    try (HeldUpkeep upkeep = new HeldUpkeep();
        EmbeddedTable table = withADroppedKey(definition)) {
      table.upload(table.uploadedName("u"), List.of(row("id", "k", "ts", 500, "n", 7)), 1);
      upkeep.catchUp();
      assertRows(table, row("id", "k", "ts", 500, "n", 7));
    }
  }

  @ParameterizedTest
  @MethodSource("tables")
  void itsKeysLeaveAnIdleTable(TestTable definition) {
    try (HeldUpkeep upkeep = new HeldUpkeep();
        EmbeddedTable table = withADroppedKey(definition)) {
      upkeep.catchUp();
      assertThat(table.keyCount()).isZero();
    }
  }
}
