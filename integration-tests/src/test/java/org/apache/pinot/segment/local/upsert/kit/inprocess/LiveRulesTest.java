package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.TableOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules that change while a table runs. Segment n is created n minutes after the first. */
class LiveRulesTest {
  private static final Instant SECOND_SEGMENT =
      Instant.ofEpochMilli(TableOptions.defaults().startTimeMs()).plusSeconds(60);

  @TempDir Path directory;

  private static TestTable table(String... settings) {
    TestTable table = new TestTable("PARTIAL", "id STRING", "ts LONG", "n LONG");
    for (int i = 0; i < settings.length; i += 2) {
      table.setting(settings[i], settings[i + 1]);
    }
    return table;
  }

  private static TestTable toMaxFrom(Object from) {
    return table("merge.n", "increment", "next.merge.n", "max", "next.from", from.toString());
  }

  private static void add(EmbeddedTable table, long... values) {
    Arrays.stream(values).forEach(value -> send(table, "id", "k", "ts", 1, "n", value));
  }

  private static void assertTotal(EmbeddedTable table, long total) {
    assertRows(table, row("id", "k", "ts", 1, "n", total));
  }

  private static String planOf(EmbeddedTable table) {
    return (String)
        table
            .query("SET skipUpsert=true; SELECT upsertKitPlan($segmentName) FROM t LIMIT 1")
            .getRows()
            .get(0)[0];
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2023-11-14T22:14:20Z",
        " 2023-11-14 22:14:20 utc ",
        "2023-11-14t23:14:20+01:00",
        "2023-11-14 23:14 +0100",
        "1700000060000"
      })
  void theNextRulesHoldForASegmentCreatedAtOrAfterTheirInstant(String from) {
    try (EmbeddedTable table = table("merge.n", "increment").open(directory)) {
      add(table, 5);
      table.updateConfig(toMaxFrom(from).kit());
      add(table, 5);
      assertThat(planOf(table)).startsWith(table.segmentName(0)).endsWith(",PLAIN");
      table.commit();
      add(table, 7);

      assertTotal(table, 10);
      assertThat(planOf(table)).startsWith(table.segmentName(1)).endsWith(",NEXT");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void restartsAbortsAndLostCommitsLeaveEachEventToTheRulesOfItsSegment(int seed) {
    Random random = new Random(seed);
    Instant from =
        SECOND_SEGMENT.plusSeconds(60L * random.nextInt(3)).plusMillis(random.nextInt(2));
    List<List<Long>> segments = new ArrayList<>(List.of(new ArrayList<>()));
    try (EmbeddedTable table = table("merge.n", "increment").open(directory)) {
      table.updateConfig(toMaxFrom(from).kit());
      while (segments.size() < 6) {
        List<Long> open = segments.get(segments.size() - 1);
        open.add(random.nextLong(1, 100) * segments.size() * segments.size());
        add(table, open.get(open.size() - 1));
        switch (random.nextInt(6)) {
          case 0 -> table.restart();
          case 1 -> table.abort();
          case 2, 3 -> {
            List<Long> rest = open.subList(random.nextInt(open.size()) + 1, open.size());
            table.commitFirst(open.size() - rest.size());
            segments.add(new ArrayList<>(rest));
            rest.clear();
          }
          default -> add(table);
        }
        long total = 0;
        for (int i = 0; i < segments.size(); i++) {
          for (long value : segments.get(i)) {
            total =
                table.creationTimeMs(i) < from.toEpochMilli()
                    ? total + value
                    : Math.max(total, value);
          }
        }
        assertTotal(table, total);
      }
    }
  }

  @Test
  void theNextSettingsAreCompleteSoNoneMeansNoRules() {
    try (EmbeddedTable table =
        table("merge.n", "increment", "next.from", SECOND_SEGMENT.toString()).open(directory)) {
      add(table, 5, 5);
      table.commit();
      add(table, 3);

      assertTotal(table, 3);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "next.merge.n, mxa",
    "next.merge.missing, max",
    "next.from, 2023-11-14T22:14:20",
    "next.from, soon",
    "next.index.layout, compact",
    "next.lateEvnts, merge",
    "' Next.From', 2023-11-14T22:14:20Z"
  })
  void nextSettingsWithAMistakeAreNeverUsedAndStopNoStart(String name, String value) {
    try (EmbeddedTable table = toMaxFrom(SECOND_SEGMENT).setting(name, value).open(directory)) {
      add(table, 5);
      table.commit();
      add(table, 5);
      table.restart();

      assertTotal(table, 10);
      assertThat(planOf(table)).endsWith(",PLAIN");
    }
  }

  @Test
  void aServerThatMissedTheUpdateChangesRulesAtTheSameSegment() {
    try (EmbeddedTable table = table("merge.n", "increment").open(directory)) {
      add(table, 5, 5);
      table.mishaps().missConfigUpdate(toMaxFrom(SECOND_SEGMENT).kit());
      // The next segment starts before any load has fetched the config.
      table.mishaps().bringOnline(table.mishaps().beginLostCommit(2));
      add(table, 7);

      assertTotal(table, 10);
    }
  }

  @Test
  void aMistakeInThePlainSettingsLeavesARunningTableOnItsLastRules() {
    try (EmbeddedTable table = toMaxFrom(SECOND_SEGMENT).open(directory)) {
      add(table, 5, 5);
      table.commit();
      table.updateConfig(table("merge.n", "mxa").kit());
      table.commit();
      add(table, 7);
      assertTotal(table, 10);
      assertThat(planOf(table)).endsWith(",EARLIER");

      table.updateConfig(table("merge.n", "min").kit());
      table.commit();
      add(table, 7, 8);
      assertTotal(table, 7);
    }
  }

  @Test
  void aTableThatCouldNotStartRecoversWithACorrectedConfigAndAReset() {
    try (EmbeddedTable table = table("merge.n", "increment").open(directory)) {
      add(table, 5);
      String segment = table.commit();
      assertThatThrownBy(() -> table.restart(List.of(), table("merge.n", "incremnt").kit()))
          .hasStackTraceContaining("incremnt")
          .hasStackTraceContaining("reset its segments");

      table.mishaps().missConfigUpdate(table("merge.n", "increment").kit());
      table.mishaps().bringOnline(segment);
      table.abort();
      add(table, 5);

      assertTotal(table, 10);
    }
  }

  @Test
  void aSegmentKeepsTheRulesThatItBeganWithThroughAPlainUpdateAndARestart() {
    try (EmbeddedTable table = table("merge.n", "increment").open(directory)) {
      add(table, 5, 5);
      table.updateConfig(table("merge.n", "max").kit());
      table.restart();
      add(table, 5);
      assertTotal(table, 15);

      table.commit();
      add(table, 7);
      assertTotal(table, 15);
    }
  }

  static Stream<TestTable> typos() {
    return Stream.of(
        table("merge.n", "incremnt"),
        table("merge.n", "increment", "index.layot", "compact"),
        table("merge.n", "increment", "lateEvents", "merge").upsert("dropOutOfOrderRecord", true));
  }

  @ParameterizedTest
  @MethodSource("typos")
  void afterAMistakeAndARestartTheTableGoesOnByItsLastGoodRulesUntilItIsMended(TestTable typo) {
    try (EmbeddedTable table = table("merge.n", "increment").open(directory)) {
      add(table, 5);
      table.commit();
      add(table, 5);
      table.updateConfig(typo.kit());
      table.restart();
      assertTotal(table, 10);
      table.commit();
      add(table, 5);
      send(table, "id", "k", "ts", 0, "n", 1000);
      assertTotal(table, 15);

      table.updateConfig(table("merge.n", "min").kit());
      table.commit();
      add(table, 3);
      assertTotal(table, 3);
    }
  }

  @Test
  void aDedupTableSurvivesATypoAndARestart() {
    try (EmbeddedTable table = TestTable.dedup("id STRING", "ts LONG").open(directory)) {
      send(table, "id", "a", "ts", 1);
      table.updateConfig(
          TestTable.dedup("id STRING", "ts LONG").setting("index.layot", "compact").kit());
      table.restart();
      send(table, "id", "a", "ts", 2);

      assertRows(table, row("id", "a", "ts", 1));
    }
  }

  @Test
  void aDictionaryForTheStateColumnHoldsASegmentsEventsBack() {
    Supplier<TestTable> merging =
        () -> table("merge.n", "max", "stateColumn", "state").column("state BYTES");
    try (EmbeddedTable table =
        merging.get().indexing("noDictionaryColumns", List.of("state")).open(directory)) {
      add(table, 5, 5);
      // Pinot cannot give a dictionary to a raw column whose values happen to be sorted.
      send(table, "id", "other", "ts", 1, "n", 5);
      table.commit();
      table.updateConfig(merging.get().kit());
      table.restart();

      assertThatThrownBy(() -> add(table, 7))
          .hasStackTraceContaining("do not fit the table's present config");
      assertThat(table.rows()).extracting(row -> row.get("n")).containsExactly(5L, 5L);
    }
  }
}
