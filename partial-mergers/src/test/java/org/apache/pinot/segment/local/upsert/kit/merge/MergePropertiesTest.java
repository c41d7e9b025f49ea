package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.RoaringBitmapUtils;
import org.apache.pinot.segment.local.upsert.PartialUpsertHandler;
import org.apache.pinot.spi.config.table.UpsertConfig.Strategy;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.roaringbitmap.RoaringBitmap;

class MergePropertiesTest {
  private static final List<String> TYPES =
      List.of("INT", "LONG", "FLOAT", "DOUBLE", "STRING", "TIMESTAMP");

  @ParameterizedTest
  @EnumSource
  void pinotsStrategiesGivePinotsRows(Strategy strategy) {
    boolean arrays = strategy == Strategy.APPEND || strategy == Strategy.UNION;
    Random random = new Random(strategy.ordinal());
    for (String type : TYPES) {
      if (strategy == Strategy.INCREMENT && type.equals("STRING")) {
        continue;
      }
      String columns = "v " + type + (arrays ? "[]" : "") + ", w INT";
      TestTable kit = new TestTable(columns);
      kit.upsert.setPartialUpsertStrategies(Map.of("v", strategy));
      kit.upsert.setDefaultPartialUpsertStrategy(arrays ? Strategy.IGNORE : Strategy.MAX);
      TestTable stock = new TestTable(columns);
      PartialUpsertHandler handler = kit.pinotsHandler();
      for (int ts = 0; ts < 200; ts++) {
        Object value = type.equals("FLOAT") ? (Object) random.nextFloat() : random.nextInt(30) - 9L;
        Map<String, Object> fields =
            TestTable.fields(
                "v",
                arrays ? List.of(value, random.nextInt(9) + 0L) : value,
                "w",
                random.nextInt(99),
                "gone",
                random.nextInt(12) == 0);
        fields.values().removeIf(each -> random.nextInt(4) == 0);
        fields.put("ts", ts / 2);
        kit.merge(kit.event(fields));
        GenericRow event = stock.event(fields);
        if (stock.row != null && !isDelete(event) && !isDelete(stock.row)) {
          handler.merge(stock.lazyRow(), event, new HashMap<>());
        }
        if (strategy == Strategy.FORCE_OVERWRITE && !fields.containsKey("v")) {
          // Pinot's fault: it stores the default value in place of this NULL.
          event.addNullValueField("v");
        }
        stock.store(event);
        assertThat(kit.plain(kit.row)).as(type).isEqualTo(stock.plain(stock.row));
      }
    }
  }

  @Test
  void commutativeRulesGiveOneRowForAnyOrderAndAnyRedelivery() {
    TestTable table = commutative(100);
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      List<Map<String, Object>> events = events(random, 12);
      Map<String, Object> expected = replay(table, events);
      assertThat(expected.get("n"))
          .isEqualTo(events.stream().mapToLong(e -> (Integer) e.getOrDefault("n", 0)).sum());
      for (int round = 0; round < 5; round++) {
        List<Map<String, Object>> delivered = new ArrayList<>(events);
        random.ints(8, 0, events.size()).forEach(i -> delivered.add(events.get(i)));
        Collections.shuffle(delivered, random);
        assertThat(replay(table, delivered)).as("seed " + seed).isEqualTo(expected);
      }
    }
  }

  @Test
  void resendingEverythingChangesNothingEvenWithDeletesAndAShortList() {
    TestTable table = commutative(3);
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      List<Map<String, Object>> events = events(random, 15);
      events.forEach(event -> event.put("gone", random.nextInt(6) == 0));
      Collections.shuffle(events, random);
      Map<String, Object> once = replay(table, events);
      Collections.shuffle(events, random);
      events.forEach(event -> table.merge(table.event(event)));
      assertThat(table.withoutState(table.row)).as("seed " + seed).isEqualTo(once);
    }
  }

  private static boolean isDelete(GenericRow row) {
    return BooleanUtils.toBoolean(row.getValue("gone"));
  }

  private static TestTable commutative(int keep) {
    return TestTable.withState(
        "e STRING, n LONG, p BIG_DECIMAL, hi STRING, lo DOUBLE, tags INT[], every BOOLEAN, bits"
            + " BYTES, last INT, v LONG, a INT, sum LONG, ratio DOUBLE",
        "deletes=fence",
        "eventId.column=e",
        "eventId.keep=" + keep,
        "merge.n=increment",
        "merge.p=product",
        "merge.hi=max",
        "merge.lo=min",
        "merge.tags=union",
        "merge.every=bool_and",
        "merge.bits=bitmap_union",
        "merge.last=force_overwrite",
        "sequence.v=a,sum",
        "merge.sum=increment",
        "transform.ratio=n / ts");
  }

  private static List<Map<String, Object>> events(Random random, int count) {
    List<Integer> versions = IntStream.range(0, count).boxed().collect(Collectors.toList());
    Collections.shuffle(versions, random);
    List<Map<String, Object>> events = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Map<String, Object> event =
          TestTable.fields(
              "n", random.nextInt(100),
              "p", "1." + random.nextInt(100),
              "hi", "s" + random.nextInt(100),
              "lo", random.nextDouble(),
              "tags", List.of(random.nextInt(9)),
              "every", random.nextInt(9) > 0,
              "bits", RoaringBitmapUtils.serialize(RoaringBitmap.bitmapOf(random.nextInt(20))),
              "last", i,
              "v", versions.get(i),
              "a", i,
              "sum", random.nextInt(100));
      event.values().removeIf(value -> random.nextInt(4) == 0);
      event.putAll(Map.of("ts", i + 1, "e", "e" + i));
      events.add(event);
    }
    return events;
  }

  private static Map<String, Object> replay(TestTable table, List<Map<String, Object>> events) {
    table.row = null;
    events.forEach(event -> table.merge(table.event(event)));
    return table.withoutState(table.row);
  }
}
