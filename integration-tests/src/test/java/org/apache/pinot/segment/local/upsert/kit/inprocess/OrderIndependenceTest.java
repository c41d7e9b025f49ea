package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Order-independent rules give one result, whatever the order, repeats and interruptions. */
class OrderIndependenceTest {
  private static final int EVENTS = 40;
  private static final int KEYS = 4;

  @TempDir Path directory;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyDeliveryGivesTheModelsRowsOnTheKitAndThenOnStock(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    TestTable definition = definition(random);
    List<Map<String, Object>> events = events(random);
    List<Map<String, Object>> delivered = new ArrayList<>(events);
    random.ints(EVENTS, 0, EVENTS).forEach(repeat -> delivered.add(events.get(repeat)));
    Collections.shuffle(delivered, random);
    List<String> expected =
        TestTable.sorted(
            events.stream()
                .collect(Collectors.groupingBy(event -> event.get("id")))
                .values()
                .stream()
                .map(OrderIndependenceTest::modelOf)
                .toList());

    try (EmbeddedTable table = definition.open(directory)) {
      for (Map<String, Object> event : delivered) {
        assertThat(table.ingest(event).reason()).isEmpty();
        switch (random.nextInt(24)) {
          case 0, 1 -> table.commit();
          case 2 -> table.abort();
          case 3 -> table.restart(Lists.reverse(table.finishedSegments()));
          case 4 -> table.commitFirst(random.nextInt(table.uncommittedEvents() + 1));
          default -> {}
        }
      }
      assertThat(rowsOf(table)).isEqualTo(expected);
      table.commit();
      table.restart(Lists.reverse(table.finishedSegments()), definition.stock());
      assertThat(rowsOf(table)).isEqualTo(expected);
    }
  }

  private static TestTable definition(Random random) {
    boolean compacts = random.nextBoolean();
    return new TestTable(
            "PARTIAL",
            "id STRING",
            "ts LONG",
            "event STRING",
            "state BYTES",
            "total LONG",
            "high INT",
            "any BOOLEAN",
            "tags INT[]",
            "price INT",
            "version LONG",
            "twice LONG")
        .setting("lateEvents", "merge")
        .setting("eventId.column", "event")
        .setting("stateColumn", "state")
        .setting("merge.total", "increment")
        .setting("merge.high", "max")
        .setting("merge.any", "bool_or")
        .setting("merge.tags", "union")
        .setting("sequence.version", "price")
        .setting("transform.twice", "total * 2")
        .upsert("enableCommitTimeCompaction", compacts)
        .upsert("consistencyMode", List.of("NONE", "SYNC", "SNAPSHOT").get(random.nextInt(3)))
        .indexing(
            "noDictionaryColumns",
            random.nextBoolean() ? List.of("state", "total", "event") : List.of("state"))
        .indexing(
            "sortedColumn",
            List.of(List.of("id"), List.of("price"), List.of()).get(random.nextInt(3)));
  }

  private static List<Map<String, Object>> events(Random random) {
    List<Integer> versions = IntStream.range(0, EVENTS).boxed().collect(Collectors.toList());
    Collections.shuffle(versions, random);
    return IntStream.range(0, EVENTS)
        .mapToObj(
            i ->
                row(
                    "id",
                    "k" + i % KEYS,
                    "ts",
                    random.nextInt(10),
                    "event",
                    "e" + i,
                    "total",
                    random.nextInt(100),
                    "high",
                    random.nextInt(100),
                    "any",
                    random.nextInt(12) == 0,
                    "tags",
                    List.of(random.nextInt(6)),
                    "price",
                    random.nextInt(3) == 0 ? null : i,
                    "version",
                    versions.get(i)))
        .toList();
  }

  private static Map<String, Object> modelOf(List<Map<String, Object>> events) {
    Function<String, IntSummaryStatistics> column =
        name -> events.stream().mapToInt(event -> (int) event.get(name)).summaryStatistics();
    Map<String, Object> newest =
        Collections.max(events, Comparator.comparingInt(event -> (int) event.get("version")));
    return row(
        "id",
        newest.get("id"),
        "ts",
        column.apply("ts").getMax(),
        "total",
        column.apply("total").getSum(),
        "twice",
        2 * column.apply("total").getSum(),
        "high",
        column.apply("high").getMax(),
        "any",
        events.stream().anyMatch(event -> (boolean) event.get("any")),
        "tags",
        events.stream()
            .map(event -> ((List<?>) event.get("tags")).get(0))
            .distinct()
            .sorted()
            .toList(),
        "price",
        newest.get("price"),
        "version",
        newest.get("version"));
  }

  private static List<String> rowsOf(EmbeddedTable table) {
    List<Map<String, Object>> rows = table.rows();
    rows.forEach(row -> row.keySet().removeAll(Set.of("event", "state")));
    return TestTable.sorted(rows);
  }
}
