package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.statsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.TableOptions;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One event from the far future, on tables whose keys expire after an hour. */
class FutureLimitTest {
  private static final long NOW = TableOptions.defaults().startTimeMs();
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final long FAR = NOW + 1000 * HOUR;

  @TempDir Path directory;

  private static TestTable table(String kind) {
    TestTable table =
        kind.equals("dedup")
            ? TestTable.dedup("id STRING", "ts LONG")
            : new TestTable(kind, "id STRING", "ts LONG").upsert("snapshot", "ENABLE");
    return table.upsert("metadataTTL", HOUR);
  }

  private static long rowsOf(EmbeddedTable table, String id) {
    return table.rows().stream().filter(row -> row.get("id").equals(id)).count();
  }

  @ParameterizedTest
  @CsvSource({"dedup, 1d", "FULL, 24 Hours", "PARTIAL, P1D"})
  void itExpiresNoKeyBeforeOrAfterARestartAndOrdinaryTimesStillDo(String kind, String limit) {
    try (EmbeddedTable table = table(kind).setting("ttl.futureLimit", limit).open(directory)) {
      send(table, "id", "a", "ts", NOW);
      send(table, "id", "far", "ts", FAR);
      assertThat(statsOf(table).eventsPastFutureLimit()).isOne();
      for (Runnable step :
          List.<Runnable>of(
              table::sweep,
              table::commit,
              table::restart,
              () -> table.mishaps().restartWithoutDataDirectory(List.of()),
              table::commit)) {
        step.run();
        send(table, "id", "a", "ts", NOW);
        assertThat(rowsOf(table, "a")).isOne();
      }

      // The ordinary time shares its segment with a far one.
      send(table, "id", "b", "ts", NOW + 2 * HOUR);
      send(table, "id", "farther", "ts", FAR + 1);
      table.commit();
      table.mishaps().restartWithoutDataDirectory(List.of());
      assertThat(table.keyCount()).isEqualTo(3);
      send(table, "id", "a", "ts", NOW + 2 * HOUR);
      assertThat(rowsOf(table, "a")).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @CsvSource({"dedup, 2", "dedup, 200000", "FULL, 2", "PARTIAL, 200000"})
  void withNoSettingATimeAheadOfTheClockExpiresNoKey(String kind, int hoursAhead) {
    long now = System.currentTimeMillis();
    try (EmbeddedTable table = table(kind).open(directory)) {
      send(table, "id", "old", "ts", now - 2 * HOUR);
      send(table, "id", "a", "ts", now);
      send(table, "id", "far", "ts", now + hoursAhead * HOUR);
      assertThat(statsOf(table).eventsPastFutureLimit()).isOne();
      table.commit();
      table.restart();
      send(table, "id", "a", "ts", now);
      send(table, "id", "old", "ts", now);

      assertThat(rowsOf(table, "a")).isOne();
      assertThat(rowsOf(table, "old")).isEqualTo(2);
    }
  }

  @Test
  void theLimitIsCountedInTheColumnsOwnUnit() {
    TestTable definition =
        TestTable.dedup("id STRING")
            .upsert("metadataTTL", 2)
            .upsert("dedupTimeColumn", "day")
            .setting("ttl.futureLimit", "1d");
    definition
        .schema()
        .addField(new DateTimeFieldSpec("day", DataType.INT, "EPOCH|DAYS", "1:DAYS"));
    try (EmbeddedTable table = definition.open(directory)) {
      long today = Duration.ofMillis(NOW).toDays();
      send(table, "id", "tomorrow", "day", today + 1);
      send(table, "id", "later", "day", today + 2);

      assertThat(statsOf(table).eventsPastFutureLimit()).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"dedup", "FULL"})
  void aWatermarkThatWasSpoiltHeals(String kind) {
    try (EmbeddedTable table = table(kind).setting("ttl.futureLimit", "30000d").open(directory)) {
      send(table, "id", "a", "ts", NOW);
      send(table, "id", "far", "ts", Instant.now().plus(Duration.ofDays(900)).toEpochMilli());
      table.commit();
      assertThat(table.keyCount()).isOne();
      table.restart(List.of(), table(kind).kit());
      send(table, "id", "a", "ts", NOW);

      assertThat(rowsOf(table, "a")).isOne();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "3600, ts, 5, with a unit",
    "-1d, ts, 5, with a unit",
    "1d, n, 5, not a numeric time",
    "1d, ts, 0, no key of this table expires"
  })
  void aLimitThatMeansNothingIsAMistake(String limit, String column, int ttl, String message) {
    TestTable definition =
        TestTable.dedup("id STRING", "ts LONG", "n LONG")
            .upsert("dedupTimeColumn", column)
            .upsert("metadataTTL", ttl)
            .setting("ttl.futureLimit", limit);

    assertThatThrownBy(() -> definition.open(directory)).hasMessageContaining(message);
  }
}
