package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Retractions, and the inputs that rules are fed. */
class RetractionTest {
  private static TestTable table(String type, String rule) {
    return new TestTable(
        "op STRING, x " + type, "retractIf=op = '-'", "lateEvents=merge", "merge.x=" + rule);
  }

  private static Object[] array(Object... values) {
    return values;
  }

  static Stream<Arguments> retractions() {
    String a = "{\"sku\":1,\"n\":1}";
    String b = "{\"sku\":2}";
    return Stream.of(
        Arguments.of("INT", "increment", 5, 7, -2),
        Arguments.of("LONG", "product", 42, 6, 7L),
        Arguments.of("DOUBLE", "product", 1, 4, 0.25),
        Arguments.of("BIG_DECIMAL", "product", "1.5", "0.4", new BigDecimal("3.75")),
        Arguments.of("INT[]", "append", array(1, 2, 1, 1), array(1, 1, 9), List.of(2, 1)),
        Arguments.of("STRING[]", "union", array("a", "b"), array("a"), List.of("b")),
        Arguments.of("STRING[]", "union(limit=2)", array("a"), array("a"), null),
        Arguments.of(
            "JSON", "json_upsert(key=sku)", "[" + a + "," + b + "]", "{\"sku\":1}", "[" + b + "]"),
        Arguments.of("MAP", "map_merge", Map.of("a", 1, "b", 2), Map.of("a", 9), Map.of("b", 2)),
        Arguments.of("INT", "increment(retract=ignore)", 5, 7, 5),
        Arguments.of("INT", "max(Retract=IGNORE)", 5, 7, 5),
        Arguments.of("INT", "force_overwrite", 5, null, 5),
        Arguments.of("INT", "expr: x + 1", 5, 7, 6),
        Arguments.of("LONG", "bits", 7, 2, 5L));
  }

  @ParameterizedTest
  @MethodSource("retractions")
  void aRetractionTakesItsValueBack(
      String type, String rule, Object first, Object taken, Object left) {
    TestTable table = table(type, rule);
    table.send("ts", 1, "x", first);
    table.send("ts", 2, "x", taken, "op", "-");

    assertThat(table.get("x")).isEqualTo(left);
    assertThat(table.get("op")).isNull();
  }

  @Test
  void aLateRetractionLeavesAnEntryThatHasChangedSince() {
    TestTable map = table("MAP", "map_merge");
    map.send("ts", 9, "x", Map.of("a", 2, "b", 1));
    map.send("ts", 5, "x", Map.of("a", 1L, "b", 1L), "op", "-");
    TestTable json = table("JSON", "json_upsert(key=k)");
    json.send("ts", 9, "x", "[{\"k\":1,\"n\":2},{\"k\":2}]");
    json.send("ts", 5, "x", "[{\"k\":1,\"n\":1},{\"k\":2}]", "op", "-");

    assertThat(map.get("x")).isEqualTo(Map.of("a", 2));
    assertThat(json.get("x")).isEqualTo("[{\"k\":1,\"n\":2}]");
    assertThat(map.dependedOnOrder()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"LONG,0", "LONG,3", "BIG_DECIMAL,3", "DOUBLE,0"})
  void aProductIsNeverRoundedToTakeAFactorBack(String type, int factor) {
    TestTable table = table(type, "product");
    table.send("ts", 1, "x", 10);

    assertThat(table.refused("ts", 2, "x", factor, "op", "-").refusalCause())
        .isEqualTo(RefusalCause.CANNOT_RETRACT);
  }

  @Test
  void inputsReadTheEventAsItCameAndFeedItsRules() {
    TestTable table =
        new TestTable(
            "a LONG, b LONG, visits INT, all STRING[]",
            "input.a=b",
            "input.b=a",
            "merge.a=increment",
            "input.visits=1",
            "merge.visits=increment",
            "input.all=a || '/' || b",
            "merge.all=append",
            "lateEvents=merge");
    table.send("ts", 5, "a", 1, "b", 10, "visits", 99);
    table.send("ts", 6, "a", 2);
    table.send("ts", 4, "a", 3, "b", 30);

    assertThat(table.plain(table.row))
        .containsAllEntriesOf(
            Map.of("a", 40L, "b", 2L, "visits", 3, "all", List.of("3/30", "1/10")));
  }

  @Test
  void anInputThatReadsThePlaceholderLeavesItsColumnUnchanged() {
    TestTable table =
        new TestTable(
            "s STRING, size INT",
            "unavailableValue=?",
            "input.size=coalesce(length(s), 0)",
            "merge.size=force_overwrite");
    table.send("ts", 1, "s", "abc");
    table.send("ts", 2, "s", "?");

    assertThat(table.get("size")).isEqualTo(3);
  }

  @Test
  void anInputThatFailsRefusesTheEventWhole() {
    TestTable table = new TestTable("s STRING, x BIG_DECIMAL", "input.x=debeziumDecimal(s, 2)");

    assertThat(table.refused("ts", 1, "s", "12.50"))
        .hasMessageContaining("not a decimal in base64");
  }

  @Test
  void aRetractionEmptiesItsGroupUnlessItIsOlder() {
    TestTable table =
        new TestTable(
            "back BOOLEAN, v INT, a STRING, kept STRING, n INT, w INT, b STRING",
            "retractIf=back",
            "sequence.v=a,kept,n",
            "sequence.w=b",
            "merge.kept=overwrite(retract=ignore)",
            "merge.n=increment");
    table.send("ts", 1, "v", 5, "a", "left", "kept", "x", "n", 10, "w", 1, "b", "right");
    table.send("ts", 2, "back", true, "v", 4, "a", "left", "n", 1);
    assertThat(table.plain(table.row)).containsAllEntriesOf(Map.of("v", 5, "a", "left", "n", 9));
    table.send("ts", 3, "back", true, "v", 7, "a", "left", "n", 2);
    table.send("ts", 4, "v", 6, "a", "stale", "kept", "y");
    assertThat(table.plain(table.row))
        .containsAllEntriesOf(Map.of("v", 7, "kept", "x", "n", 7, "w", 1, "b", "right"))
        .doesNotContainKey("a");
  }

  @Test
  void forceOverwriteHasTheNewestValueInAnyOrderOfEventsThatPassItBy() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      TestTable table =
          TestTable.withState(
              "back BOOLEAN, s STRING",
              "retractIf=back",
              "unavailableValue=same",
              "merge.s=force_overwrite");
      List<Map<String, Object>> events = new ArrayList<>();
      String expected = null;
      for (int time = 0; time < 5; time++) {
        int kind = random.nextInt(4);
        String value = kind == 0 ? null : kind == 1 ? "same" : "at " + time;
        events.add(TestTable.fields("ts", time, "s", value, "back", kind == 2));
        expected = kind == 1 || kind == 2 ? expected : value;
      }
      Collections.shuffle(events, random);
      events.forEach(event -> table.merge(table.event(event)));
      assertThat(table.get("s")).as("%s", events).isEqualTo(expected);
    }
  }
}
