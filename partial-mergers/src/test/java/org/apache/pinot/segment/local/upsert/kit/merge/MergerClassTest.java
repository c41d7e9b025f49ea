package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.pinot.segment.local.segment.readers.LazyRow;
import org.apache.pinot.segment.local.upsert.PartialUpsertHandler;
import org.apache.pinot.segment.local.upsert.merger.BasePartialUpsertMerger;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergerClassTest {
  /** Adds to n, clears a, changes the event directly, and fails half way when n is negative. */
  public static final class Own extends BasePartialUpsertMerger {
    public Own(List<String> keys, List<String> comparison, UpsertConfig config) {
      super(keys, comparison, config);
    }

    @Override
    public void merge(LazyRow previous, GenericRow event, Map<String, Object> results) {
      int n = (Integer) event.getValue("n");
      event.putValue("b", 42);
      results.put("n", (long) (Integer) previous.getValue("n") + n);
      results.put("a", null);
      results.put("ts", 0L);
      if (n < 0) {
        throw new IllegalArgumentException("negative");
      }
    }
  }

  private static TestTable withOwn(String... settings) {
    TestTable table = new TestTable("n INT, a INT, b INT, c INT, twice INT", settings);
    table.upsert.setPartialUpsertMergerClass(Own.class.getName());
    return table;
  }

  private static PartialUpsertHandler onStock(TestTable table) {
    table.upsert.setPartialUpsertMergerClass(RuleMerger.class.getName());
    return table.pinotsHandler();
  }

  @Test
  void aUsersMergerRunsOnUpdatesOnlyWithTransformsAfterIt() {
    TestTable table = withOwn("transform.twice=n * 2");
    table.send("ts", 1, "n", 1, "a", 1, "c", 1);
    assertThat(table.plain(table.row)).contains(entry("a", 1), entry("twice", 2));
    table.send("ts", 2, "n", 2, "a", 2, "b", 2);
    assertThat(table.plain(table.row))
        .isEqualTo(Map.of("id", "key", "ts", 2L, "n", 3, "b", 42, "twice", 6));
    table.send("ts", 1, "n", -1);
    table.send("ts", 3, "n", -1, "gone", true);
    table.send("ts", 4, "n", -1);
    assertThat(table.get("twice")).isEqualTo(-2);
  }

  @Test
  void aUsersMergerThatFailsLeavesNothingBehind() {
    TestTable table = withOwn();
    table.send("ts", 1, "n", 1);
    assertThat(table.refused("ts", 2, "n", -1, "b", 1)).hasMessageContaining("negative");
  }

  @Test
  void rulesCannotGoWithAUsersMergerAndAMissingClassIsNamed() {
    assertThat(withOwn("merge.n=max", "lateEvents=merge").problems()).hasSize(2);
    TestTable table = new TestTable("");
    table.upsert.setPartialUpsertMergerClass("no.Such");
    assertThat(table.problems()).singleElement().asString().contains("no.Such cannot be created");
  }

  @Test
  void ruleMergerGivesOnStockWhatThePlanGives() {
    Supplier<TestTable> tables =
        () ->
            new TestTable(
                "n BIG_DECIMAL, ok BOOLEAN, tags STRING[], doc JSON, m MAP, f INT, x LONG, v INT,"
                    + " g STRING",
                "merge.N=increment",
                "merge.ok=bool_or",
                "merge.tags=append(limit=3)",
                "merge.doc=json_patch",
                "merge.m=map_merge",
                "merge.f=force_overwrite",
                "merge.x=expr: CASE WHEN ok THEN prev.x + x ELSE x END",
                "sequence.v=g",
                "lateEvents=skip");
    TestTable kit = tables.get();
    kit.upsert.setPartialUpsertMergerClass(RuleMerger.class.getName());
    TestTable stock = tables.get();
    PartialUpsertHandler handler = onStock(stock);
    Random random = new Random(5);
    for (int ts = 0; ts < 300; ts++) {
      int i = random.nextInt(9);
      Map<String, Object> fields =
          TestTable.fields(
              "n",
              "0." + i,
              "ok",
              i > 6,
              "tags",
              List.of("t" + i),
              "doc",
              "{\"k" + i + "\":1}",
              "m",
              Map.of("k" + i, ts),
              "f",
              i,
              "x",
              i,
              "g",
              "g" + i);
      fields.values().removeIf(value -> random.nextInt(3) == 0);
      fields.putAll(Map.of("ts", ts, "v", random.nextInt(ts + 1)));
      kit.merge(kit.event(fields));
      GenericRow event = stock.event(fields);
      if (stock.row != null) {
        handler.merge(stock.lazyRow(), event, new HashMap<>());
      }
      stock.store(event);
      assertThat(stock.plain(stock.row)).isEqualTo(kit.plain(kit.row));
    }
  }

  @Test
  void ruleMergerLeavesPinotsHolderEmptyWhenItRefuses() {
    TestTable table = new TestTable("a INT, n INT", "merge.n=increment");
    table.store(table.event(TestTable.fields("ts", 1, "a", 1, "n", Integer.MAX_VALUE)));
    Map<String, Object> holder = new HashMap<>();
    GenericRow event = table.event(TestTable.fields("ts", 2, "n", 1));
    assertThatThrownBy(() -> onStock(table).merge(table.lazyRow(), event, holder))
        .isInstanceOf(EventRefusedException.class);
    assertThat(holder).isEmpty();
  }

  @Test
  void ruleMergerTakesAColumnThatTheStoredSegmentLacksAsNull() {
    TestTable table = new TestTable("", "merge.n=expr: coalesce(prev.n, 10) + n");
    table.store(table.event(TestTable.fields("ts", 1)));
    table.addColumns("n INT");
    GenericRow event = table.event(TestTable.fields("ts", 2, "n", 1));
    onStock(table).merge(table.lazyRow(), event, new HashMap<>());
    assertThat(event.getValue("n")).isEqualTo(11);
  }

  @ParameterizedTest
  @CsvSource({
    "transform.a=1, kit's manager",
    "lateEvents=merge, kit's manager",
    "eventId.column=a, kit's manager",
    "mergeIf=true, kit's manager",
    "unavailableValue=x, kit's manager",
    "clearListColumn=a, kit's manager",
    "index.maxMemory=1G, kit's manager",
    "merge.a=expr: now(), would differ",
    "merge.ts=max, comparison column",
    "merge.a=maxx, no rule"
  })
  void ruleMergerRefusesByNameAtTheStart(String setting, String cause) {
    TestTable table = new TestTable("a INT", setting);
    assertThatThrownBy(() -> new RuleMerger(List.of("id"), List.of("ts"), table.upsert))
        .hasMessageContainingAll(setting.split("=")[0] + ":", cause);
  }

  @Test
  void ruleMergerRefusesBrokenJsonThatPinotHasQuoted() {
    TestTable table = new TestTable("doc JSON", "merge.doc=json_patch");
    table.store(table.event(TestTable.fields("ts", 1, "doc", "{\"a\":1}")));
    GenericRow event = table.event(TestTable.fields("ts", 2, "doc", "{\"a\":"));
    assertThatThrownBy(() -> onStock(table).merge(table.lazyRow(), event, new HashMap<>()))
        .hasMessageContaining("not valid JSON");
  }

  @Test
  void ruleMergerLeavesANullTimeTheDefaultThatPinotGaveIt() {
    TestTable table = new TestTable("");
    table.schema.addField(new DateTimeFieldSpec("at", DataType.LONG, "EPOCH", "1:SECONDS"));
    table.config.getValidationConfig().setTimeColumnName("at");
    table.store(table.event(TestTable.fields("ts", 1)));
    GenericRow event = table.event(TestTable.fields("ts", 2));
    Object validTime = event.getValue("at");
    onStock(table).merge(table.lazyRow(), event, new HashMap<>());
    assertThat(event.getValue("at")).isEqualTo(validTime);
  }
}
