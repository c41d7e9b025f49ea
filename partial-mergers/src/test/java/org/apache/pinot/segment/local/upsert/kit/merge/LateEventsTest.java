package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.config.table.UpsertConfig.Strategy;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.junit.jupiter.api.Test;

class LateEventsTest {
  private static final String MERGE = "lateEvents=merge";

  private static Object withLate(String type, String rule, Object newer, Object older) {
    TestTable table = new TestTable("v " + type, "merge.v=" + rule, MERGE);
    table.send("ts", 20, "v", newer);
    assertThat(table.send("ts", 10, "v", older)).isEqualTo(MergeOutcome.LATE_MERGED);
    assertThat(table.get("ts")).isEqualTo(20L);
    return table.get("v");
  }

  @Test
  void aLateEventIsSkippedUnreadByDefault() {
    TestTable table = new TestTable("n INT", "merge.n=increment");
    table.send("ts", 2, "n", 1);
    assertThat(table.send("ts", 1, "n", 1)).isEqualTo(MergeOutcome.LATE_SKIPPED);
    assertThat(table.reads).isEmpty();
  }

  @Test
  void aLateValueFillsNullsAndOverwritesNothing() {
    assertThat(withLate("INT", "overwrite", 2, 1)).isEqualTo(2);
    assertThat(withLate("INT", "overwrite", null, 1)).isEqualTo(1);
    assertThat(withLate("INT", "ignore", 2, 1)).isEqualTo(2);
    assertThat(withLate("INT", "force_overwrite", null, 1)).isNull();
    assertThat(withLate("INT", "force_overwrite", 2, null)).isEqualTo(2);
    assertThat(withLate("INT", "expr: v * 2", 2, 1)).isEqualTo(4);
    assertThat(withLate("INT", "expr: v * 2", null, 1)).isNull();
    assertThat(withLate("INT", "expr: coalesce(prev.v, v)", null, 1)).isEqualTo(1);
  }

  @Test
  void aLateValueFeedsAggregatesAsTheOldest() {
    assertThat(withLate("INT", "increment", 2, 1)).isEqualTo(3);
    assertThat(withLate("INT[]", "append(limit=2)", List.of(3), List.of(1, 2)))
        .isEqualTo(List.of(2, 3));
    assertThat(withLate("STRING", "concat", "b", "a")).isEqualTo("a,b");
    assertThat(withLate("MAP", "map_merge", Map.of("a", 2), Map.of("a", 1, "b", 1)))
        .isEqualTo(Map.of("a", 2, "b", 1));
    assertThat(withLate("JSON", "json_patch", "{\"a\":{\"x\":2}}", "{\"a\":{\"x\":null,\"y\":1}}"))
        .isEqualTo("{\"a\":{\"x\":2,\"y\":1}}");
    assertThat(withLate("JSON", "json_upsert(key=k)", "[{\"k\":1,\"n\":2}]", "[{\"k\":1}]"))
        .isEqualTo("[{\"k\":1,\"n\":2}]");
  }

  @Test
  void lateDeletesAndLateEventsOnTombstonesChangeNothing() {
    TestTable table = new TestTable("n INT", MERGE);
    table.send("ts", 5, "n", 1);
    assertThat(table.send("ts", 4, "gone", true)).isEqualTo(MergeOutcome.LATE_SKIPPED);
    table.send("ts", 7, "gone", true);
    assertThat(table.send("ts", 6, "n", 2)).isEqualTo(MergeOutcome.LATE_SKIPPED);
  }

  @Test
  void everyRowCarriesTheOtherComparisonValues() {
    TestTable table = new TestTable("other LONG, n INT", MERGE, "mergeIf=n IS NULL");
    table.upsert.setComparisonColumns(List.of("ts", "other"));
    table.send("ts", 97);
    table.send("other", 95, "gone", true);
    assertThat(table.plain(table.row)).contains(entry("ts", 97L), entry("other", 95L));
    table.send("ts", 98);
    assertThat(table.send("other", 90)).isEqualTo(MergeOutcome.LATE_MERGED);
    assertThat(table.send("other", 99, "n", 1)).isEqualTo(MergeOutcome.CONDITION_FAILED);
    assertThat(table.plain(table.row)).contains(entry("ts", 98L), entry("other", 95L));
  }

  @Test
  void aCopyOfARowWithoutATimeHoldsThatRowsOwnDefault() {
    TestTable table = new TestTable("", "mergeIf=false", MERGE);
    table.schema.addField(new DateTimeFieldSpec("at", DataType.LONG, "EPOCH", "1:SECONDS"));
    table.config.getValidationConfig().setTimeColumnName("at");
    table.upsert.setComparisonColumn("at");
    table.send();
    table.row.putDefaultNullValue("at", 1_700_000_000_000L);
    table.send("at", 1_800_000_000_000L);
    assertThat(table.row.isNullValue("at")).isTrue();
    assertThat(table.row.getValue("at")).isEqualTo(1_700_000_000_000L);
  }

  @Test
  void aGroupFollowsItsVersionWhetherOrNotTheEventIsLate() {
    TestTable table =
        new TestTable(
            "v LONG, a INT, b INT, n INT", "sequence.v=a, b,n", "merge.n=increment", MERGE);
    table.send("ts", 10, "v", 5, "a", 1, "b", 1, "n", 1);
    table.send("ts", 1, "v", 5, "a", 2);
    table.send("ts", 11, "v", 4, "a", 3, "b", 3, "n", 10);
    table.send("ts", 12, "a", 4, "b", 4, "n", 100);
    assertThat(table.plain(table.row))
        .isEqualTo(Map.of("id", "key", "ts", 12L, "v", 5L, "a", 2, "n", 11));
  }

  @Test
  void aFirstRowWithoutAVersionSetsNothingInTheGroup() {
    TestTable table = new TestTable("v LONG, a INT", "sequence.v=a");
    table.send("ts", 1, "a", 1);
    assertThat(table.get("a")).isNull();
  }

  @Test
  void aComparisonColumnCanBeAVersion() {
    TestTable table = new TestTable("other LONG, a INT", "sequence.other=a");
    table.upsert.setComparisonColumns(List.of("ts", "other"));
    table.send("other", 1, "a", 1);
    table.send("ts", 1, "a", 2);
    assertThat(table.get("a")).isEqualTo(1);
    table.send("other", 2);
    assertThat(table.get("a")).isNull();
  }

  @Test
  void aGroupFollowsItsVersionUnderADefaultStrategyOfIgnore() {
    TestTable table = new TestTable("v LONG, a INT, b INT", "sequence.v=a");
    table.upsert.setDefaultPartialUpsertStrategy(Strategy.IGNORE);
    table.send("ts", 1, "v", 1, "a", 1, "b", 1);
    table.send("ts", 2, "v", 2, "a", 2, "b", 2);
    assertThat(table.plain(table.row)).contains(entry("a", 2), entry("b", 1));
  }
}
