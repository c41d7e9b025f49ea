package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementsTest {
  @TempDir Path directory;

  private Tool run(TestTable table, String events, String statement) {
    return Tool.runWith(
        events,
        "replay",
        table.save(directory),
        "--events",
        "-",
        "--sql",
        statement,
        "--format",
        "csv",
        "--query",
        "SET enableNullHandling=true; SELECT order_id, status, paid, due FROM orders ORDER BY 1");
  }

  private static String orders() {
    return TestTable.event("a", 1, "'status':'NEW','price':100,'paid':10")
        + TestTable.event("a", 2, "'status':'PAID','paid':20")
        + TestTable.event("b", 3, "'status':'NEW','price':50")
        + TestTable.event("c", 4, "'price':5,'paid':5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "UPDATE orders SET paid = 1 WHERE status = 'NEW'|a,PAID,30,70;b,NEW,1,49;c,,5,0",
        "update ORDERS set PAID = price, price = paid where orders.paid >"
            + " 10.5;|a,PAID,100,-70;b,NEW,,;c,,5,0",
        "UPDATE orders SET status = 'x'' OR ''1''=''1 -- ü' WHERE status IS"
            + " NULL|a,PAID,30,70;b,NEW,,;c,x' OR '1'='1 -- ü,5,0",
        "UPDATE orders SET status = NULL WHERE NOT status = 'NEW'|a,,30,70;b,NEW,,;c,,5,0",
        "DELETE FROM orders WHERE status LIKE 'N%' AND updated_at <"
            + " ago('PT1H')|a,PAID,30,70;c,,5,0",
        "DELETE FROM orders WHERE 1 = 0|a,PAID,30,70;b,NEW,,;c,,5,0"
      })
  void aStatementJudgesEachKeysPresentRow(String statement, String rows) {
    Tool run = run(TestTable.example("orders").flushEvery(1), orders(), statement);

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.lines().stream().skip(1)).containsExactly(rows.split(";"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "SELECT * FROM orders|2|one DELETE FROM or UPDATE",
        "DELETE FROM orders; DELETE FROM orders|2|does not parse",
        "DELETE FROM others|2|must name orders",
        "DELETE FROM orders WHERE staus = 'NEW'|2|did you mean status",
        "DELETE FROM orders WHERE paid IN (SELECT 1 FROM t)|2|subquery",
        "UPDATE orders SET order_id = 'x'|2|is a primary key column",
        "UPDATE orders SET due = 0|2|is derived",
        "UPDATE orders SET state = NULL|2|kept by the kit",
        "UPDATE orders SET paid = nosuch(1)|2|there is no function",
        "UPDATE orders SET paid = 9223372036854775807 + paid|1|Nothing was written",
        "UPDATE orders SET updated_at = updated_at - 1|1|could not be run again"
      })
  void aStatementThatCannotWorkSaysWhy(String statement, int status, String reason) {
    Tool run = run(TestTable.example("orders"), orders(), statement);

    assertThat(run.err()).contains(reason);
    assertThat(run.status()).isEqualTo(status);
  }
}
