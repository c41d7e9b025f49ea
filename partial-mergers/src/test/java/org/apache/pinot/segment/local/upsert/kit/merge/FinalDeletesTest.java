package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.config.table.ColumnPartitionConfig;
import org.apache.pinot.spi.config.table.SegmentPartitionConfig;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FinalDeletesTest {
  private static TestTable table(String deletes) {
    return TestTable.withState("email STRING, n LONG", "deletes=" + deletes, "merge.n=increment");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fence", " Erase "})
  void atOneTimeTheLaterArrivalWins(String deletes) {
    TestTable table = table(deletes);
    table.send("ts", 5, "n", 1);
    table.send("ts", 5, "gone", true);
    assertThat(table.get("gone")).isEqualTo(1);

    assertThat(table.send("ts", 5, "n", 7)).isEqualTo(MergeOutcome.APPLIED);
    assertThat(table.get("n")).isEqualTo(7L);
  }

  @Test
  void atOneTimeTheHigherNumberWins() {
    TestTable table =
        TestTable.withState("e INT, x STRING, n LONG", "eventId.column=e", "merge.n=increment");
    table.send("ts", 5, "e", 4, "x", "a", "n", 4);
    table.send("ts", 5, "e", 3, "x", "z", "n", 3);
    table.send("ts", 5, "e", 1, "n", 1);
    assertThat(table.plain(table.row)).containsEntry("x", "a").containsEntry("n", 8L);

    assertThat(table.send("ts", 5, "e", 2, "gone", true))
        .isEqualTo(MergeOutcome.LATE_DELETE_ERASED);
    assertThat(table.send("ts", 5, "e", 0, "n", 100)).isEqualTo(MergeOutcome.FENCED);
    assertThat(table.plain(table.row)).containsEntry("x", "a").containsEntry("n", 7L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fence", "erase"})
  void aLateDeleteTakesBackWhatCameBeforeItAndBarsOlderEvents(String deletes) {
    TestTable table = table(deletes);
    table.send("ts", 10, "n", 100, "email", "old");
    table.send("ts", 40, "n", 1);

    assertThat(table.send("ts", 30, "gone", true)).isEqualTo(MergeOutcome.LATE_DELETE_ERASED);
    assertThat(table.send("ts", 20, "email", "old")).isEqualTo(MergeOutcome.FENCED);
    assertThat(table.send("ts", 35, "n", 1)).isEqualTo(MergeOutcome.LATE_MERGED);
    assertThat(table.withoutState(table.row)).isEqualTo(Map.of("id", "key", "ts", 40L, "n", 2L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "x DOUBLE|merge.x=product|2|3|5",
        "x FLOAT|merge.x=min|1.5|2.5|3.5",
        "x BIG_DECIMAL|merge.x=increment|1.10|2.25|3",
        "x BOOLEAN|merge.x=bool_or|true|false|false",
        "x BYTES|merge.x=max|ff|01|02",
        "x STRING[]|merge.x=union|a|b|c",
        "x STRING[]|merge.x=append(limit=9)|a|b|c",
        "x STRING|merge.x=earliest|a|b|c",
        "x STRING|merge.x=ignore|a|b|c",
        "x STRING|merge.x=force_overwrite|a|b|c",
        "x STRING, y INT|sequence.x=y|z|b|c",
        "x LONG, y LONG|merge.y=expr: coalesce(prev.y, 0) * 10 + x|1|2|3",
        "x JSON|merge.x=json_patch|{\"a\":1}|{\"b\":2}|{\"c\":3}",
        "x MAP|merge.x=map_merge|{\"a\":1}|{\"b\":2}|{\"c\":3}"
      })
  void underEveryKindOfRuleALateDeleteLeavesWhatOneInOrderDoes(
      String columns, String setting, String old, String second, String third) {
    TestTable inOrder = TestTable.withState(columns, setting);
    TestTable late = TestTable.withState(columns, setting);
    late.send("ts", 1, "x", old);
    for (TestTable table : List.of(inOrder, late)) {
      table.send("ts", 3, "x", second);
      table.send("ts", 4, "x", third);
    }

    assertThat(late.send("ts", 2, "gone", true)).isEqualTo(MergeOutcome.LATE_DELETE_ERASED);
    assertThat(late.withoutState(late.row)).isEqualTo(inOrder.withoutState(inOrder.row));
  }

  @Test
  void withoutTheKeysHistoryALateDeleteTakesBackOnlyWhatHasATime() {
    TestTable before = TestTable.withState("email STRING, n LONG", "merge.n=max");
    before.send("ts", 10, "n", 100, "email", "old");
    before.send("ts", 40, "n", 1);
    TestTable table = table("erase").after(before);

    assertThat(table.send("ts", 30, "gone", true)).isEqualTo(MergeOutcome.LATE_DELETE_FENCED);
    assertThat(table.withoutState(table.row)).isEqualTo(Map.of("id", "key", "ts", 40L, "n", 100L));
    table.send("ts", 60, "n", 5);
    assertThat(table.send("ts", 50, "gone", true)).isEqualTo(MergeOutcome.LATE_DELETE_ERASED);
    assertThat(table.get("n")).isEqualTo(5L);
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

    assertThat(table.send("ts", 40, "gone", true, "email", "a@example.org", "region", 3))
        .isEqualTo(MergeOutcome.APPLIED);
    assertThat(table.withoutState(table.row))
        .isEqualTo(Map.of("id", "key", "ts", 40L, "gone", 1, "region", 3));
    GenericRow barred = table.event(TestTable.fields("ts", 20, "email", "a@example.org"));
    table.merge(barred);
    assertThat(table.plain(barred)).containsOnlyKeys("id", "ts");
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

  @Test
  void aRowWithoutStateMakesALateDeleteInexactThoughNothingIsLogged() {
    TestTable before = new TestTable("email STRING");
    before.send("ts", 10, "email", "old");
    before.send("ts", 40);
    TestTable table = TestTable.withState("email STRING").after(before);
    table.send("ts", 60);

    assertThat(table.send("ts", 30, "gone", true)).isEqualTo(MergeOutcome.LATE_DELETE_FENCED);
    assertThat(table.send("ts", 50, "gone", true)).isEqualTo(MergeOutcome.LATE_DELETE_ERASED);
    assertThat(table.get("email")).isNull();
  }
}
