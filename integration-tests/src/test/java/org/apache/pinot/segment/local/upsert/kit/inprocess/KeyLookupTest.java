package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.spi.config.table.HashFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A query that names keys reads only their rows, and answers as a scan does. */
class KeyLookupTest {
  private static final String UUID_TEXT = "0a1b2c3d-0000-4000-8000-00000000000f";

  /** By type: stored keys, and further literals that may or may not equal one. */
  private static final Map<String, List<List<Object>>> KEYS =
      Map.of(
          "INT",
              List.of(
                  List.of(0, -1, 7, Integer.MAX_VALUE),
                  List.of("7", "7.0", "7.5", "'07'", "'+7'", "'x'", "4294967303", "-2147483648")),
          "LONG",
              List.of(
                  List.of(0L, -1L, 7L, (1L << 53) + 1),
                  List.of("7", "7.0", "7e0", "'7'", "9007199254740992", "9007199254740993")),
          "FLOAT",
              List.of(
                  List.of(0f, -0f, 0.1f, 7f),
                  List.of("0", "-0.0", "0.1", "7", "'NaN'", "0.10000000149", "1e-60")),
          "DOUBLE",
              List.of(
                  List.of(0d, -0d, 0.1, 7d),
                  List.of("0", "-0.0", "0.1", "7", "'7.00'", "'Infinity'")),
          "BIG_DECIMAL", List.of(List.of("1.5", "1.50", "7"), List.of("1.5", "1.500", "7.0")),
          "BOOLEAN", List.of(List.of(true, false), List.of("true", "1", "0", "'TRUE'", "'yes'")),
          "TIMESTAMP",
              List.of(
                  List.of(0L, 1_767_225_600_000L),
                  List.of(
                      "1767225600000",
                      "'2026-01-01 00:00:00'",
                      "'2026-01-01T00:00:00Z'",
                      "'soon'")),
          "BYTES",
              List.of(List.of("00", "0aff", "0aff00"), List.of("'0AFF'", "''", "'0g'", "X'0aff'")),
          "STRING",
              List.of(
                  List.of("a", "A", "a ", "", "7", "null", "é😀", "it's", UUID_TEXT),
                  List.of("7", "'b'", "'a\0'", "'" + UUID_TEXT.toUpperCase(Locale.ROOT) + "'")));

  @TempDir Path directory;

  static Stream<Arguments> tables() {
    List<String> hashes = Stream.of(HashFunction.values()).map(Enum::name).toList();
    List<Arguments> tables = new ArrayList<>();
    for (String type : new TreeSet<>(KEYS.keySet())) {
      tables.add(Arguments.of(type, "NONE", tables.size() / 2));
      tables.add(
          Arguments.of(
              type,
              hashes.get(1 + tables.size() / 2 % (hashes.size() - 1)),
              1 + tables.size() / 2));
    }
    hashes.forEach(hash -> tables.add(Arguments.of("STRING", hash, tables.size())));
    return tables.stream();
  }

  @ParameterizedTest
  @MethodSource("tables")
  void everyLiteralGivesWhatTheScanGives(String type, String hash, int layout) {
    List<Object> keys = KEYS.get(type).get(0);
    List<String> stored =
        keys.stream().map(key -> "'" + key.toString().replace("'", "''") + "'").toList();
    TestTable definition =
        new TestTable("FULL", "id " + type, "ts LONG", "gone BOOLEAN")
            .upsert("hashFunction", hash)
            .upsert("deleteRecordColumn", "gone")
            .layout(layout);
    try (EmbeddedTable table = definition.open(directory)) {
      int time = 0;
      for (int round = 0; round < 3; round++) {
        for (int i = round; i < keys.size(); i++) {
          send(table, "id", keys.get(i), "ts", ++time, "gone", round == 1 && i == 1);
        }
        if (round < 2) {
          table.commit();
        }
      }
      List<String> filters = new ArrayList<>();
      for (Object literal : Iterables.concat(stored, KEYS.get(type).get(1))) {
        filters.add("id = " + literal);
        filters.add("id IN (" + literal + ", " + stored.get(0) + ") AND ts > 0");
      }
      for (String filter : filters) {
        assertThat(answer(table, filter))
            .as(filter)
            .isEqualTo(answer(table, "(" + filter + ") OR ts + 1 = 0"));
      }
      assertThat(answer(table, "id IN (" + String.join(", ", stored) + ")"))
          .isEqualTo(answer(table, "ts > 0"))
          .isNotEmpty();
    }
  }

  private static List<Object> answer(EmbeddedTable table, String filter) {
    try {
      return table
          .query("SELECT ts FROM t WHERE " + filter + " ORDER BY ts LIMIT 100")
          .getRows()
          .stream()
          .map(row -> row[0])
          .toList();
    } catch (RuntimeException e) {
      return List.of("refused");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          id = 'a' AND part = 1                                      | 1   | 1
          part = 1 AND ts > 1 AND id IN ('a', 'b', 'z')              | 2   | 1
          (id = 'a' AND part = 1) OR (part = 2 AND id = 'b')         | 2   | 2
          (id = 'a' OR id = 'b') AND part IN (1, 2) AND part IN (2)  | 2   | 2
          id = 'z' AND part = 1                                      | 0   | 0
          id = 'a'                                                   | 6   | 2
          id = 'a' OR part = 1                                       | 6   | 4
          NOT (id = 'a' AND part = 1)                                | 6   | 5
          id <> 'a' AND part = 1                                     | 6   | 2
          id NOT IN ('a') AND part = 1                               | 6   | 2
          lower(id) = 'a' AND part = 1                               | 6   | 1
          """)
  void aCompositeKeyNeedsAllItsColumns(String filter, int read, int found) {
    try (EmbeddedTable table =
        new TestTable("FULL", "id STRING", "part INT", "ts LONG")
            .key("id", "part")
            .open(directory)) {
      int time = 0;
      for (String id : List.of("a", "b", "c")) {
        send(table, "id", id, "part", 1, "ts", ++time);
        send(table, "id", id, "part", 2, "ts", ++time);
        table.commit();
      }
      try (Picked query = new Picked(table)) {
        assertThat(query.candidates("ts", filter)).hasSize(read);
      }
      assertThat(answer(table, filter)).hasSize(found).doesNotContain("refused");
    }
  }

  private EmbeddedTable threeKeys(TestTable definition) {
    EmbeddedTable table = definition.open(directory);
    send(table, "id", "a", "ts", 1);
    send(table, "id", "z", "ts", 2);
    table.commit();
    send(table, "id", "b", "ts", 300);
    return table;
  }

  private static TestTable plain() {
    return new TestTable("FULL", "id STRING", "ts LONG", "gone BOOLEAN")
        .upsert("deleteRecordColumn", "gone");
  }

  @Test
  void theEmbeddedTableUsesThePlanMaker() {
    try (EmbeddedTable table = threeKeys(plain())) {
      String plan =
          Arrays.deepToString(
              table
                  .query(
                      "SET explainPlanVerbose=true; EXPLAIN PLAN FOR SELECT ts FROM t WHERE id ="
                          + " 'b'")
                  .getRows()
                  .toArray());
      assertThat(plan).containsOnlyOnce("PLAN_START").contains("numSegmentsForThisPlan:1");
      assertThat(table.query("SELECT id, ts FROM t WHERE id = 'c'").getDataSchema().toString())
          .isEqualTo("[id(STRING),ts(LONG)]");
      assertThat(table.query("SELECT COUNT(*) FROM t WHERE id = 'c'").getRows().get(0))
          .containsExactly(0L);
    }
  }

  @Test
  void aKeyThatMovesAfterTheViewIsFoundWhereItWas() {
    try (EmbeddedTable table = threeKeys(plain());
        Picked query = new Picked(table)) {
      for (int time = 301; time < 305; time++) {
        send(table, "id", "a", "ts", time, "gone", time == 304);
        send(table, "id", "b", "ts", time);
        send(table, "id", "new", "ts", time);
      }
      assertThat(query.candidates("ts", "id IN ('a', 'b', 'new')"))
          .containsExactlyInAnyOrder(1L, 300L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theViewIsScannedOnceTheIndexHasLeftItBehind(boolean byCommit) {
    try (EmbeddedTable table = threeKeys(plain());
        Picked query = new Picked(table)) {
      IntStream.range(0, byCommit ? 1 : 5000).forEach(i -> send(table, "id", "a", "ts", 400 + i));
      if (byCommit) {
        table.commit();
      }
      assertThat(query.candidates("ts", "id = 'a'")).containsExactlyInAnyOrder(1L, 2L, 300L);
    }
  }

  @Test
  void anExpiredKeyIsFoundWithAllItsRows() {
    try (EmbeddedTable table =
        threeKeys(plain().upsert("snapshot", "ENABLE").upsert("metadataTTL", 100))) {
      table.commit();
      table.sweep();
      assertThat(table.keyCount()).isOne();
      assertThat(answer(table, "id = 'z'")).containsExactly(2L);
      send(table, "id", "a", "ts", 301);
      assertThat(answer(table, "id = 'a'")).containsExactly(1L, 301L);
      table.restart();
      assertThat(answer(table, "id IN ('a', 'z')")).containsExactly(1L, 2L, 301L);
    }
  }

  @Test
  void aKeyInTwoPartitionsHasBothItsRows() {
    try (EmbeddedTable table = threeKeys(plain())) {
      table.upload(
          table.segmentName(0).replace("t__0__", "t__1__"),
          List.of(row("id", "a", "ts", 5), row("id", "b", "ts", 6)),
          table.creationTimeMs(0));
      assertThat(answer(table, "id = 'a'")).containsExactly(1L, 5L);
    }
  }

  @Test
  void skipUpsertAndStocksTablesAreLeftAlone() {
    try (EmbeddedTable table = threeKeys(plain())) {
      send(table, "id", "a", "ts", 301);
      assertThat(table.query("SET skipUpsert=true; SELECT ts FROM t WHERE id = 'a'").getRows())
          .hasSize(2);
      table.restart(List.of(), plain().upsert("consistencyMode", "SYNC").stock());
      try (Picked query = new Picked(table)) {
        assertThat(query.candidates("ts", "id = 'a'")).containsExactlyInAnyOrder(2L, 300L, 301L);
      }
    }
  }
}
