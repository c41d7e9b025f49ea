package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.junit.jupiter.api.Test;

/** What a table does with a state column and no other choice made. */
class DefaultsTest {
  private static TestTable table(String... settings) {
    return new TestTable(
            "state BYTES, e STRING, x STRING, n LONG",
            ArrayUtils.add(settings, "stateColumn=state"))
        .withRawState();
  }

  @Test
  void itIsThePlanThatSaysItAll() {
    assertThat(table().plan().describe())
        .isEqualTo(table("lateEvents=merge", "deletes=fence", "merge.*=latest").plan().describe());
  }

  @Test
  void lateEventsMergeOnlyWhereARepeatCannotCountTwice() {
    assertThat(table("merge.n=increment").plan().describe()).contains("lateEvents=skip");
    assertThat(table("merge.n=expr: prev.n + n").plan().describe()).contains("lateEvents=skip");
    assertThat(table("mergeIf=n > prev.n").plan().describe()).contains("lateEvents=skip");
    assertThat(table("merge.n=max").plan().describe()).contains("lateEvents=merge");
    assertThat(table("merge.n=increment", "eventId.column=e").plan().describe())
        .contains("lateEvents=merge");
    assertThat(table("lateEvents=skip").plan().describe()).contains("lateEvents=skip");
  }

  @Test
  void aDefaultGivesWayToWhatItConflictsWith() {
    TestTable dropping = table();
    dropping.upsert.setDropOutOfOrderRecord(true);

    TestTable twoClocks = table();
    twoClocks.upsert.setComparisonColumns(List.of("ts", "n"));

    assertThat(dropping.plan().describe()).contains("lateEvents=skip", "deletes=fence");

    assertThat(twoClocks.plan().describe())
        .contains("lateEvents=skip")
        .doesNotContain("deletes", "latest");
  }

  @Test
  void aStrategyThatIsNamedStays() {
    TestTable table = table();
    table.upsert.setPartialUpsertStrategies(Map.of("x", UpsertConfig.Strategy.OVERWRITE));

    assertThat(table.plan().ruleOf("x")).isEqualTo("overwrite");
    assertThat(table.plan().ruleOf("e")).isEqualTo("latest");
  }

  @Test
  void aLimitOnTimesAheadNeedsAColumnThatIsATime() {
    assertThat(table("maxTimeAhead=2d").problems())
        .singleElement()
        .asString()
        .contains("no comparison column is a time");
    assertThat(table("maxTimeAhead=none").problems()).isEmpty();
  }
}
