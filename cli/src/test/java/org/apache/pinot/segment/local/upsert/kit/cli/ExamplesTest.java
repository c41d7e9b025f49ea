package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every folder under examples, so that a new one fails here until it has an expected answer. */
class ExamplesTest {
  private record Expected(String query, String... rows) {}

  private static final Map<String, Expected> ANSWERS =
      Map.of(
          "orders",
          new Expected(
              "SELECT order_id, status, paid, due FROM orders ORDER BY order_id",
              "A-100,PACKED,60,40",
              "A-200,SHIPPED,80,0"),
          "cdc",
          new Expected(
              "SELECT id, name, email, bio FROM customers ORDER BY id",
              "1,Ada,ada@example.org,Writes compilers.",
              "2,Bjørn,,Sails.",
              "4,Dara,dara@example.com,"),
          "profiles",
          new Expected(
              "SELECT user_id, plan, seats, last_page, source, length(preferences),"
                  + " strpos(preferences, 'never') > 0, DISTINCTCOUNTHLL(pages_sketch) FROM"
                  + " profiles GROUP BY 1, 2, 3, 4, 5, 6, 7 ORDER BY user_id",
              "u1,team,12,/home,newsletter,43,true,3",
              "u2,pro,1,/home,,,,1"),
          "clicks",
          new Expected(
              "SELECT page, COUNT(*) FROM clicks GROUP BY page ORDER BY page",
              "/home,2",
              "/prices,1",
              "/signup,1"),
          "wallet",
          new Expected(
              "SELECT wallet, balance, arrayToString(recent, ' '), arraySum(largest) FROM wallet"
                  + " ORDER BY 1",
              "W-1,8100,books shoes coffee,12500",
              "W-2,2000,,2000"),
          "spending",
          new Expected(
              "SELECT customer_id, spent, payments FROM spending ORDER BY 1",
              "7,14.99,1",
              "8,125.5,2"));

  @TempDir Path directory;

  static List<String> examples() {
    return List.of(new File(Tool.ROOT.toFile(), "examples").list());
  }

  private static void assertAnswer(String example, Path folder, int restartEvery) {
    Expected expected = ANSWERS.get(example);
    Tool run =
        Tool.run(
            "replay",
            folder,
            "--events",
            Tool.example(example).resolve("events.jsonl"),
            "--restart-every",
            restartEvery,
            "--format",
            "csv",
            "--query",
            "SET enableNullHandling = true; " + expected.query());
    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.lines().stream().skip(1)).containsExactly(expected.rows());
  }

  @ParameterizedTest
  @MethodSource("examples")
  void givesItsAnswer(String example) {
    assertAnswer(example, Tool.example(example), 1000);
  }

  @ParameterizedTest
  @MethodSource("examples")
  void givesItsAnswerAcrossCommitsAndRestarts(String example) {
    assertAnswer(example, TestTable.example(example).flushEvery(2).save(directory), 3);
  }

  /** Captures of Debezium 3.6.1 on PostgreSQL 15, each with its source table's rows. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "cdc/incremental-snapshot",
        "cdc/transaction-open-at-snapshot",
        "spending/numeric-without-scale"
      })
  void givesTheSourcesRowsForARealCapture(String capture) {
    Path folder = Tool.ROOT.resolve("cli/src/test/resources/debezium").resolve(capture);
    Tool run =
        Tool.run(
            "replay",
            Tool.example(capture.split("/")[0]),
            "--events",
            folder.resolve("events.kcat"),
            "--expect",
            folder.resolve("rows.json"));

    assertThat(run.status()).as(run.out() + run.err()).isZero();
  }

  @ParameterizedTest
  @MethodSource("examples")
  void passesCheckWithNoWarning(String example) {
    assertThat(Tool.run("check", Tool.example(example)).out()).endsWith(": 0 errors, 0 warnings\n");
  }

  @ParameterizedTest
  @MethodSource("examples")
  void showsSomethingThatStockGetsWrong(String example) {
    assertThat(Tool.run("replay", Tool.example(example), "--compare").err())
        .contains("Stock and the kit disagree");
  }
}
