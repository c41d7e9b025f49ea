package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules by event time, and the two that rank. */
class TimeRulesTest {
  static Stream<Arguments> lesserAndGreater() {
    return Stream.of(
        Arguments.of("INT", 9, 10),
        Arguments.of("STRING", "10", "9"),
        Arguments.of("BYTES", "7f", "80"),
        Arguments.of("BOOLEAN", 0, 1),
        Arguments.of("JSON", "{\"a\":1}", "{\"a\":2}"),
        Arguments.of("MAP", Map.of("a", 1, "b", 5), Map.of("a", 2)),
        Arguments.of("INT[]", List.of(1, 9), List.of(2, 0)));
  }

  @ParameterizedTest
  @MethodSource("lesserAndGreater")
  void atEqualTimesTheLaterArrivalCountsAsLater(String type, Object lesser, Object greater) {
    for (List<Object> order : List.of(List.of(lesser, greater), List.of(greater, lesser))) {
      TestTable table =
          TestTable.withState("x " + type + ", y " + type, "merge.x=latest", "merge.y=earliest");
      for (Object value : order) {
        Object given = value instanceof List ? ((List<?>) value).toArray() : value;
        table.send("ts", 5, "x", given, "y", given);
      }

      assertThat(table.get("x")).isEqualTo(order.get(1));
      assertThat(table.get("y")).isEqualTo(order.get(0));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT", "TIMESTAMP", "FLOAT", "DOUBLE", "BIG_DECIMAL", "STRING", "BYTES"})
  void anyOrderedColumnGivesTimesAndAValueWithoutOneOnlyFillsANull(String type) {
    TestTable table =
        TestTable.withState(
            "x STRING, y STRING, at " + type, "merge.x=latest(by=AT)", "merge.y=earliest(by=at)");
    table.send("ts", 1, "x", "untimed", "y", "untimed");
    assertThat(table.get("x")).isEqualTo("untimed");
    for (String at : List.of("20", "30", "10", "25")) {
      table.send("ts", 2, "at", at, "x", at, "y", at);
    }
    table.send("ts", 3, "x", "untimed", "y", "untimed");

    assertThat(table.get("x")).isEqualTo("30");
    assertThat(table.get("y")).isEqualTo("10");
  }

  @Test
  void valuesFromBeforeTheRuleYieldToNoLateEvent() {
    String columns = "x STRING, y STRING, pages STRING[]";
    TestTable before = new TestTable(columns);
    before.send("ts", 50, "x", "old", "y", "old", "pages", new Object[] {"z", "a"});
    TestTable table =
        TestTable.withState(
                columns, "merge.x=latest", "merge.y=earliest", "merge.pages=latest(limit=3)")
            .after(before);
    table.send("ts", 60);
    table.send("ts", 40, "x", "late", "y", "late", "pages", "late");
    assertThat(table.withoutState(table.row))
        .containsAllEntriesOf(Map.of("x", "old", "y", "old", "pages", List.of("late", "z", "a")));
    assertThat(table.state()).isEqualTo("pages from 40, 50, 50; x from 50");

    table.send("ts", 55, "x", "newer");
    assertThat(table.get("x")).isEqualTo("newer");
  }

  @Test
  void timesAreDistrustedOnceAnotherManagerHasMovedTheRow() {
    TestTable table = TestTable.withState("x STRING", "merge.x=latest");
    table.send("ts", 10, "x", "a");
    table.send("ts", 20);
    table.row.putValues(Map.of("ts", 40L, "x", "by stock"));
    table.send("ts", 30, "x", "late");

    assertThat(table.get("x")).isEqualTo("by stock");
  }

  @Test
  void aClearHasATimeLikeAnyValue() {
    TestTable table =
        TestTable.withState(
            "x STRING, n LONG, clear STRING[]",
            "merge.x=latest",
            "merge.n=increment",
            "clearListColumn=clear");
    table.send("ts", 10, "x", "a", "n", 1);
    table.send("ts", 20, "clear", "n");
    table.send("ts", 50, "n", 10);
    table.send("ts", 30, "clear", "x");
    table.send("ts", 15, "x", "before", "n", 100);
    assertThat(table.get("x")).isNull();
    table.send("ts", 40, "x", "after", "n", 1000);

    assertThat(table.get("x")).isEqualTo("after");
    assertThat(table.get("n")).isEqualTo(1010L);
    assertThat(table.get("clear")).isNull();
  }

  @Test
  void topAndBottomNeedNoState() {
    TestTable table =
        new TestTable("a INT[], b STRING[]", "merge.a=top(limit=3)", "merge.b=bottom(limit=2)");
    table.send("ts", 1, "a", new Object[] {1, 7, 3, 7}, "b", "m");
    assertThat(table.get("a")).isEqualTo(List.of(7, 7, 3));
    table.send("ts", 2, "a", 9, "b", new Object[] {"z", "c"});

    assertThat(table.get("a")).isEqualTo(List.of(9, 7, 7));
    assertThat(table.get("b")).isEqualTo(List.of("c", "m"));
  }

  @Test
  void theRuleForAllLeavesColumnsThatHaveAnother() {
    TestTable table =
        TestTable.withState(
            "a INT, b INT, c INT, d INT, v INT, g INT",
            "merge.*=latest",
            "merge.b=max",
            "transform.d=a",
            "sequence.v=g");
    table.upsert.setPartialUpsertStrategies(Map.of("c", UpsertConfig.Strategy.MIN));

    assertThat(Stream.of("a", "b", "c", "d", "g", "gone").map(table.plan()::ruleOf))
        .containsExactly(
            "latest", "max", "min", "transform: a", "overwrite, following v", "overwrite");
  }

  @ParameterizedTest
  @CsvSource({
    "overwrite,true",
    "ignore,true",
    "append,true",
    "union(limit=5),true",
    "union,false",
    "latest,false",
    "top(limit=2),false",
    "force_overwrite,false"
  })
  void aLateEventThatMeetsARuleWhichDependsOnOrderIsCounted(String rule, boolean counted) {
    TestTable table =
        TestTable.withState("x INT[], e STRING", "merge.x=" + rule, "eventId.column=e");
    table.send("ts", 1, "e", "a", "x", 1);
    table.send("ts", 9, "e", "b", "x", 2);
    assertThat(table.dependedOnOrder()).isFalse();
    table.send("ts", 5, "e", "c", "x", 3);

    assertThat(table.dependedOnOrder()).isEqualTo(counted);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aClearFromBeforeTheRuleStillBarsOlderValues(boolean hadState) {
    String columns = "x STRING, clear STRING[]";
    TestTable before =
        hadState
            ? TestTable.withState(columns, "clearListColumn=clear", "merge.x=overwrite")
            : new TestTable(columns, "clearListColumn=clear");
    before.send("ts", 10, "x", "a");
    before.send("ts", 30, "clear", "x");
    TestTable table = TestTable.withState(columns, "clearListColumn=clear").after(before);

    table.send("ts", 20, "x", "late");
    assertThat(table.get("x")).isNull();
    table.send("ts", 40, "x", "new");
    assertThat(table.get("x")).isEqualTo("new");
  }
}
