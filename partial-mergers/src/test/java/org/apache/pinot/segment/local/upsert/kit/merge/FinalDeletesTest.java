package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.pinot.spi.config.table.ColumnPartitionConfig;
import org.apache.pinot.spi.config.table.SegmentPartitionConfig;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FinalDeletesTest {
  private static TestTable table(String deletes) {
    return TestTable.withState("email STRING, n LONG", "deletes=" + deletes, "merge.n=increment");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fence", " Erase "})
  void aDeleteWinsATieInEitherOrder(String deletes) {
    TestTable table = table(deletes);
    table.send("ts", 5, "n", 1);
    table.send("ts", 5, "gone", true);

    assertThat(table.send("ts", 5, "n", 1)).isEqualTo(MergeOutcome.FENCED);
    assertThat(table.get("gone")).isEqualTo(1);
  }

  @Test
  void underAFenceALateDeleteLeavesTheRowAndBarsOlderEvents() {
    TestTable table = table("fence");
    table.send("ts", 40, "n", 1);

    assertThat(table.send("ts", 30, "gone", true)).isEqualTo(MergeOutcome.LATE_DELETE_FENCED);
    assertThat(table.send("ts", 20, "email", "old")).isEqualTo(MergeOutcome.FENCED);
    assertThat(table.send("ts", 35, "n", 1)).isEqualTo(MergeOutcome.LATE_MERGED);
    assertThat(table.withoutState(table.row)).isEqualTo(Map.of("id", "key", "ts", 40L, "n", 2L));
  }

  @Test
  void erasureLeavesNoValueInTheTombstoneOrInAnEventThatItBars() {
    TestTable table = table("erase");
    table.addColumns("region INT");
    table
        .config
        .getIndexingConfig()
        .setSegmentPartitionConfig(
            new SegmentPartitionConfig(Map.of("region", new ColumnPartitionConfig("Modulo", 2))));
    table.send("ts", 40, "email", "a@example.org", "region", 3);

    assertThat(table.send("ts", 30, "gone", true, "email", "a@example.org", "region", 3))
        .isEqualTo(MergeOutcome.LATE_DELETE_ERASED);
    assertThat(table.withoutState(table.row))
        .isEqualTo(Map.of("id", "key", "ts", 40L, "gone", 1, "region", 3));
    GenericRow barred = table.event(TestTable.fields("ts", 20, "email", "a@example.org"));
    table.merge(barred);
    assertThat(table.plain(barred)).containsOnlyKeys("id", "ts");
  }

  @Test
  void anEventAfterALateDeleteStartsTheRowAgainThoughTheTombstoneIsNewer() {
    TestTable table = table("erase");
    table.send("ts", 40, "n", 1);
    table.send("ts", 30, "gone", true);

    assertThat(table.send("ts", 35, "n", 7)).isEqualTo(MergeOutcome.LATE_MERGED);
    assertThat(table.withoutState(table.row)).isEqualTo(Map.of("id", "key", "ts", 40L, "n", 7L));
  }

  @Test
  void aTombstoneFromBeforeTheSettingIsAFence() {
    TestTable before = new TestTable("email STRING, n LONG");
    before.send("ts", 30, "gone", true);
    TestTable table = table("fence").after(before);
    table.send("ts", 40, "n", 1);

    assertThat(table.send("ts", 20, "email", "old")).isEqualTo(MergeOutcome.FENCED);
    assertThat(table.state()).isEqualTo("deleted at 30");
  }
}
