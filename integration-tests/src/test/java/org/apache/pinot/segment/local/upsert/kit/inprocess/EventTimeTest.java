package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The row is what delivery in order and exactly once would have given. */
class EventTimeTest {

  private static final int DELAY = 40;

  @TempDir Path directory;

  private Random random;
  private boolean numbered;
  private boolean textTimes;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyDeliveryGivesTheModelsRowsOnTheKitAndThenOnStock(int seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    numbered = seed % 2 == 0;
    String timeType = pick("LONG", "LONG", "INT", "DOUBLE", "BIG_DECIMAL", "STRING");
    textTimes = !timeType.equals("LONG");
    TestTable definition =
        InOrderModel.table(numbered ? "LONG" : "STRING", timeType, pick("fence", "erase"))
            .layout(seed)
            .upsert("enableCommitTimeCompaction", random.nextBoolean())
            .upsert("consistencyMode", pick("NONE", "SYNC", "SNAPSHOT"));
    definition.setting("eventId.keep", pick("3", "100"));
    if (timeType.equals("DOUBLE") || timeType.equals("BIG_DECIMAL")) {
      definition.indexing("sortedColumn", List.of("id"));
    }
    List<List<Map<String, Object>>> keys = new ArrayList<>(List.of(history("busy", 2000)));
    IntStream.range(0, 20).forEach(key -> keys.add(history("k" + key, 1 + random.nextInt(DELAY))));
    List<List<Map<String, Object>>> arrivals = keys.stream().map(this::deliver).toList();
    List<String> expected =
        TestTable.sorted(
            arrivals.stream().flatMap(events -> InOrderModel.rowOf(events).stream()).toList());
    List<Map<String, Object>> delivered = interleave(arrivals);

    try (EmbeddedTable table = definition.open(directory)) {
      for (Map<String, Object> event : delivered) {
        assertThat(table.ingest(event).reason()).isEmpty();
        switch (random.nextInt(1500)) {
          case 0, 1 -> table.commit();
          case 2 -> table.abort();
          case 3 -> table.restart(Lists.reverse(table.finishedSegments()));
          case 4 -> table.commitFirst(random.nextInt(table.uncommittedEvents() + 1));
          default -> {}
        }
      }
      assertThat(rowsOf(table)).containsExactlyElementsOf(expected);
      assertThat(TestTable.statsOf(table).inexactLateEvents()).isZero();
      table.commit();
      table.restart(Lists.reverse(table.finishedSegments()), definition.stock());
      assertThat(rowsOf(table)).containsExactlyElementsOf(expected);
    }
  }

  @Test
  void aStateOfAnUnknownVersionStopsConsumptionAndCostsNoRow() {
    TestTable definition =
        TestTable.totals()
            .column("state BYTES")
            .indexing("noDictionaryColumns", List.of("state"))
            .setting("stateColumn", "state");
    try (EmbeddedTable table = definition.open(directory)) {
      Map<String, Object> stored = TestTable.row("id", "a", "ts", 1, "n", 5, "state", "09");
      table.upload(table.uploadedName("newer"), List.of(stored), table.creationTimeMs(0) - 1);

      assertThatThrownBy(() -> table.ingest(TestTable.row("id", "a", "ts", 2, "n", 1)))
          .isInstanceOf(Error.class)
          .hasMessageContaining("has version 9");
      TestTable.assertRows(table, stored);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"FULL", "PARTIAL"})
  void aDecimalThatPinotWouldStoreAsAnotherIsRefusedOnAFirstRow(String mode) {
    try (EmbeddedTable table =
        new TestTable(mode, "id STRING", "ts LONG", "x BIG_DECIMAL").open(directory)) {
      assertThat(table.ingest(TestTable.row("id", "a", "ts", 1, "x", "1e65536")).reason())
          .contains("exponent is 65536");
      assertThat(table.rows()).isEmpty();
    }
  }

  private List<Map<String, Object>> history(String key, int length) {
    List<Map<String, Object>> events = new ArrayList<>();
    int time = 1000;
    for (int number = 0; number < length; number++) {
      time += random.nextInt(3);
      events.add(
          TestTable.row(
              "id", key,
              "v", textTimes ? (Object) Integer.toString(time) : time,
              "event", numbered ? (Object) number : "e" + number,
              "amount", 10 + random.nextInt(90),
              "refund", sometimes(6, true),
              "email", sometimes(4, word()),
              "source", sometimes(4, word()),
              "pages", sometimes(3, List.of(word(), word())),
              "firsts", sometimes(3, List.of(word())),
              "at", random.nextInt(50),
              "price", sometimes(3, 10 + random.nextInt(90)),
              "clear", sometimes(15, List.of("email", "pages")),
              "gone", sometimes(1 + length / 3, true)));
    }
    return events;
  }

  /** Delays and repeats events, deletes too, and may send the older part as a backfill. */
  private List<Map<String, Object>> deliver(List<Map<String, Object>> events) {
    List<Map.Entry<Double, Map<String, Object>>> arrivals = new ArrayList<>();
    int backfilled = random.nextBoolean() ? random.nextInt(events.size()) : 0;
    for (int i = 0; i < events.size(); i++) {
      Map<String, Object> event = events.get(i);
      int delay = random.nextInt(event.containsKey("gone") ? 2 : 30) == 0 ? events.size() : DELAY;
      double first = i + random.nextDouble() * delay + (i < backfilled ? events.size() : 0);
      arrivals.add(Map.entry(first, event));
      if (random.nextInt(3) == 0) {
        arrivals.add(Map.entry(first + random.nextInt(pick(DELAY, events.size())), event));
      }
    }
    arrivals.sort(Map.Entry.comparingByKey());
    return arrivals.stream().map(Map.Entry::getValue).toList();
  }

  private List<Map<String, Object>> interleave(List<List<Map<String, Object>>> keys) {
    List<Iterator<Map<String, Object>>> turns = new ArrayList<>();
    keys.forEach(events -> turns.addAll(Collections.nCopies(events.size(), events.iterator())));
    Collections.shuffle(turns, random);
    return turns.stream().map(Iterator::next).toList();
  }

  private static List<String> rowsOf(EmbeddedTable table) {
    List<Map<String, Object>> rows = table.rows();
    rows.forEach(row -> row.keySet().removeAll(InOrderModel.UNCHECKED));
    return TestTable.sorted(rows);
  }

  private String word() {
    return "w" + random.nextInt(10);
  }

  private Object sometimes(int oneIn, Object value) {
    return random.nextInt(oneIn) == 0 ? value : null;
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
