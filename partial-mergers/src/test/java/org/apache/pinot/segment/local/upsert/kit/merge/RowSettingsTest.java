package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.mockito.Mockito.mock;

import com.google.common.collect.Lists;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.config.table.UpsertConfig.Strategy;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.TimeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowSettingsTest {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  @Test
  void mergeIfGuardsUpdatesOnly() {
    TestTable table = new TestTable("state STRING, n INT", "mergeIf=prev.state != 'CLOSED'");
    assertThat(table.send("ts", 1, "state", "CLOSED")).isEqualTo(MergeOutcome.APPLIED);
    assertThat(table.send("ts", 2, "n", 1)).isEqualTo(MergeOutcome.CONDITION_FAILED);
    assertThat(table.send("ts", 3, "gone", true)).isEqualTo(MergeOutcome.APPLIED);
    assertThat(table.send("ts", 4, "n", 2)).isEqualTo(MergeOutcome.APPLIED);
    assertThat(table.send("ts", 5, "n", 3)).as("NULL").isEqualTo(MergeOutcome.CONDITION_FAILED);
  }

  @Test
  void aFailingConditionRefusesTheEvent() {
    TestTable table = new TestTable("n INT", "mergeIf=10 % n = 0");
    table.send("ts", 1);
    assertThat(table.refused("ts", 2, "n", 0)).hasMessageContainingAll("mergeIf", "by zero");
  }

  @ParameterizedTest
  @ValueSource(strings = {"overwrite", "force_overwrite", "expr: v"})
  void thePlaceholderKeepsTheStoredValueInEveryForm(String rule) {
    Map<String, List<Object>> realAndPlaceholder =
        Map.of(
            "STRING", List.of("a", UNAVAILABLE),
            "JSON", List.of("{}", UNAVAILABLE),
            "STRING[]", List.of(List.of("a"), List.of(UNAVAILABLE)),
            "BYTES", List.of("0a", UNAVAILABLE.getBytes(StandardCharsets.UTF_8)),
            "MAP", List.of(Map.of("a", "b"), Map.of(UNAVAILABLE, UNAVAILABLE)));
    realAndPlaceholder.forEach(
        (type, values) -> {
          TestTable table =
              new TestTable("v " + type, "merge.v=" + rule, "unavailableValue=" + UNAVAILABLE);
          table.send("ts", 1, "v", values.get(1));
          assertThat(table.get("v")).as(type).isNull();
          table.send("ts", 2, "v", values.get(0));
          table.send("ts", 3, "v", values.get(1));
          assertThat(table.get("v")).as(type).isEqualTo(values.get(0));
        });
  }

  @Test
  void aPlaceholderThatPinotCutShortStillCounts() {
    TestTable table = new TestTable("v STRING", "unavailableValue=" + UNAVAILABLE);
    table.schema.getFieldSpecFor("v").setMaxLength(5);
    table.send("ts", 1, "v", "real");
    table.send("ts", 2, "v", UNAVAILABLE);
    assertThat(table.get("v")).isEqualTo("real");
  }

  @Test
  void aClearBeatsTheEventsValueAndTheRule() {
    TestTable table =
        new TestTable("a INT, n INT, unset STRING[]", "clearListColumn=unset", "merge.n=increment");
    table.send("ts", 1, "a", 1, "n", 1, "unset", List.of("a"));
    assertThat(table.get("a")).isNull();
    table.send("ts", 2, "a", 2, "n", 5, "unset", List.of(" N ", "notInTheSchema"));
    assertThat(table.plain(table.row)).contains(entry("a", 2)).doesNotContainKey("n");
    table.send("ts", 3, "n", 4);
    assertThat(table.plain(table.row)).contains(entry("n", 4)).doesNotContainKey("unset");
  }

  @Test
  void aLateEventNeitherClearsNorBringsBackAClearedValue() {
    TestTable table =
        new TestTable("a INT, b INT, unset STRING[]", "clearListColumn=unset", "lateEvents=merge");
    table.send("ts", 5, "b", 1, "unset", List.of("a"));
    table.send("ts", 6);
    table.send("ts", 1, "a", 9, "unset", List.of("b"));
    assertThat(table.plain(table.row)).contains(entry("b", 1)).doesNotContainKey("a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "ts", "gone", "at", "v", "state"})
  void theColumnsThatMergingDependsOnCannotBeCleared(String column) {
    TestTable table =
        TestTable.withState(
            "v INT, a INT, unset STRING[]", "clearListColumn=unset", "sequence.v=a");
    table.schema.addField(new DateTimeFieldSpec("at", DataType.LONG, "EPOCH", "1:SECONDS"));
    table.config.getValidationConfig().setTimeColumnName("at");
    assertThat(table.refused("ts", 1, "unset", List.of(column)))
        .hasMessageContaining("'" + column + "' cannot be cleared");
  }

  @Test
  void anArrayMayNotGrowPastTheLimitButALongerOneIsTakenAndCarried() {
    TestTable table = new TestTable("v INT[], n INT", "merge.v=union", "maxArrayLength=2");
    table.send("ts", 1, "v", List.of(1, 2, 3));
    table.send("ts", 2, "n", 1);
    table.send("ts", 3, "v", List.of(2));
    assertThat(table.refused("ts", 4, "v", List.of(4), "n", 2).refusalCause())
        .isEqualTo(RefusalCause.TOO_LONG);
    assertThat(table.get("v")).isEqualTo(List.of(1, 2, 3));
  }

  @Test
  void transformsRunInDependencyOrderOnFirstLateAndRevivedRows() {
    TestTable table =
        new TestTable(
            "n INT, a LONG, b STRING, c INT",
            "transform.a=c + ts",
            "transform.b=concat('#', a)",
            "transform.c=n * 2",
            "merge.n=increment",
            "lateEvents=merge");
    table.send("ts", 100, "n", 1, "c", 999);
    assertThat(table.get("b")).isEqualTo("#102");
    table.send("ts", 50, "n", 1);
    assertThat(table.get("b")).isEqualTo("#104");
    table.send("ts", 200, "gone", true);
    table.send("ts", 300, "n", 5);
    assertThat(table.get("b")).isEqualTo("#310");
    table.send("ts", 400, "gone", true);
    table.send("ts", 500, "b", "stale");
    assertThat(table.get("b")).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      value = {
        "INT # n / 2 # 3",
        "FLOAT # n / 2 # 3.5",
        "DOUBLE # 0 / 0 # null",
        "DOUBLE # CAST(0 AS DOUBLE) * -1 # 0.0",
        "BIG_DECIMAL # n * 0.10 # 0.7",
        "BOOLEAN # n > 1 # 1",
        "STRING # n > 1 # true",
        "TIMESTAMP # '2020-01-01T00:00:00Z' # 1577836800000",
        "BYTES # toUtf8('a') # 61",
        "JSON # 'word' # \"word\"",
        "JSON # ARRAY[n, 1] # [7,1]",
        "MAP # '{\"a\": 1}' # {a=1}",
        "LONG[] # ARRAY[n, NULL, 1] # [7, 1]",
        "STRING[] # split('a,b', ',') # [a, b]",
        "STRING[] # n # [7]",
        "INT[] # jsonPathArrayDefaultEmpty('{}', '$.a') # null",
        "STRING # substr('\uD83D\uDE00', 0, 1) # ?"
      })
  void aResultTakesItsColumnsStoredForm(String type, String expression, String expected) {
    TestTable table = new TestTable("n INT, v " + type, "transform.v=" + expression);
    table.send("ts", 1, "n", 7);
    assertThat(String.valueOf(table.get("v"))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      value = {
        "INT # n * 2000000000 # OVERFLOW",
        "LONG # n / 0 # OVERFLOW",
        "INT # concat('x', n) # BAD_VALUE",
        "STRING # chr(0) # BAD_VALUE",
        "STRING # repeat('x', 513) # TOO_LONG",
        "INT[] # generateIntArray(0, 1000, 1) # TOO_LONG",
        "JSON # '{oops' # BAD_JSON"
      })
  void aResultThatPinotCouldNotStoreRefusesTheEvent(
      String type, String expression, RefusalCause cause) {
    TestTable table = new TestTable("n INT, v " + type, "transform.v=" + expression);
    assertThat(table.refused("ts", 1, "n", 7).refusalCause()).isEqualTo(cause);
  }

  @Test
  void aDerivedTimeMustBeOneThatPinotCanSeal() {
    TestTable table = new TestTable("n LONG", "transform.at=n");
    table.schema.addField(new DateTimeFieldSpec("at", DataType.LONG, "EPOCH", "1:SECONDS"));
    table.config.getValidationConfig().setTimeColumnName("at");
    table.refused("ts", 1, "n", 5);
    table.send("ts", 1, "at", 1_700_000_000_000L);
    assertThat(table.get("at")).isNull();
    assertThat(TimeUtils.timeValueInValidRange((Long) table.row.getValue("at"))).isTrue();
  }

  @Test
  void columnsAddedLaterMergeLikeAnyOtherAndVirtualOnesAreLeftOut() {
    TestTable table = new TestTable("a INT");
    table.upsert.setPartialUpsertStrategies(Map.of("n", Strategy.INCREMENT));
    table.send("ts", 1, "a", 1);
    table.addColumns("n INT, b INT");
    table.send("ts", 2, "n", 1, "b", 1);
    table.send("ts", 3, "n", 1);
    assertThat(table.plain(table.row)).contains(entry("a", 1), entry("n", 2), entry("b", 1));
    table.addColumns("$docId INT");
    table.schema.getFieldSpecFor("$docId").setVirtualColumnProvider("any");
    assertThat(table.plan().bind(table.schema).columns()).hasSize(6);
  }

  @Test
  void onlyTheStoredColumnsThatMatterAreReadAndEachOnce() {
    TestTable table = new TestTable("a INT, b INT, c INT", "mergeIf=prev.b > 0", "transform.c=b");
    table.send("ts", 1, "a", 1, "b", 1);
    table.send("ts", 2, "a", 2, "gone", false);
    assertThat(table.reads).containsExactly("b");
  }

  @Test
  void aSegmentThatCannotBeReadIsNotBlamedOnTheEvent() {
    TestTable table = new TestTable("v INT", "merge.v=expr: sqrt(prev.v)");
    StoredRow broken =
        mock(
            StoredRow.class,
            call -> {
              if (call.getMethod().getName().equals("value")) {
                throw new IllegalStateException("disk");
              }
              return false;
            });
    GenericRow event = table.event(TestTable.fields("ts", 1));
    assertThatThrownBy(() -> table.plan().bind(table.schema).merge(event, broken, false))
        .isInstanceOf(IllegalStateException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT", "DOUBLE", "BIG_DECIMAL", "STRING", "JSON", "LONG[]"})
  void notANumberIsNullInAColumnOfAnyType(String type) {
    TestTable table = new TestTable("n INT, mean " + type, "transform.mean=n / n");
    table.send("ts", 1, "n", 0);
    assertThat(table.get("mean")).isNull();
  }

  @Test
  void anEventWithoutAnyPartOfItsKeyIsRefused() {
    TestTable table = new TestTable("part INT, n INT", "merge.n=increment");
    table.schema.setPrimaryKeyColumns(List.of("id", "part"));
    assertThat(table.refused("id", null, "ts", 1, "n", 1)).hasMessageContaining("no primary key");
    assertThat(table.send("id", null, "part", 0, "ts", 1)).isEqualTo(MergeOutcome.APPLIED);
    assertThat(new TestTable("n INT").send("id", null, "ts", 1)).isEqualTo(MergeOutcome.APPLIED);
  }

  @Test
  void aGroupFollowsItsVersionsInTheirOrderWithNullLowest() {
    List<Map<String, Object>> ascending =
        List.of(
            TestTable.fields("a", "unversioned"),
            TestTable.fields("n", 9, "a", "no day"),
            TestTable.fields("day", 1, "n", 8, "a", "first day"),
            TestTable.fields("day", 2, "a", "no number"),
            TestTable.fields("day", 2, "n", 0, "a", "newest"));
    for (List<Integer> pair : Lists.cartesianProduct(List.of(0, 1, 2, 3, 4), List.of(1, 2, 3, 4))) {
      for (List<Integer> order : List.of(pair, Lists.reverse(pair))) {
        TestTable table = new TestTable("day INT, n INT, a STRING", "sequence.Day, n=a");
        order.forEach(i -> table.merge(table.event(ascending.get(i))));
        Map<String, Object> row = table.plain(table.row);
        row.remove("id");
        assertThat(row).as("%s", order).isEqualTo(ascending.get(Collections.max(pair)));
      }
    }
  }
}
