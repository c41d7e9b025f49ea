package org.apache.pinot.segment.local.upsert.kit.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Both examples give their source's rows, for what Debezium really sends. */
@EnabledIfSystemProperty(named = "postgres.bin", matches = ".+")
@SuppressWarnings("try") // The blocks say how long each part runs.
class DebeziumTest {
  private static final Path ROOT = Path.of(System.getProperty("kit.root"));
  private static final String SNAPSHOT_ROW = "\"op\":\"r\"";

  @TempDir Path directory;
  private Postgres postgres;
  private Connector connector;
  private int marks;

  @Test
  void throughOverlappingTransactionsRestartsAndSnapshots() throws Exception {
    try (Postgres started = new Postgres(Path.of(System.getProperty("postgres.bin")), directory)) {
      postgres = started;
      postgres.execute(Shop.TABLES);
      connector = new Connector(postgres, directory);
      try (Shop shop = new Shop(postgres)) {
        for (boolean notesProgress : new boolean[] {true, false, true}) {
          try (AutoCloseable running = connector.start("initial", notesProgress)) {
            long before = connector.count("payments", "\"op\":\"c\"");
            connector.awaitThat(() -> connector.count("payments", "\"op\":\"c\"") > before + 200);
          }
        }
        try (AutoCloseable running = connector.start("initial", true)) {
          postgres.execute(
              "INSERT INTO signals VALUES ('again', 'execute-snapshot', '{\"data-collections\":"
                  + " [\"public.payments\", \"public.customers\"]}')");
          connector.awaitThat(() -> connector.count("customers", "incremental") >= 10);
        }
      }
      try (AutoCloseable running = connector.start("initial", true)) {
        catchUp();
      }
      assertThat(
              connector.linesOf("payments").stream()
                  .map(line -> line.replace("\\", ""))
                  .filter(line -> line.contains("\"op\":\"c\""))
                  .map(line -> line.replaceAll(".*\"lsn\":(\\d+).*", "$1"))
                  .distinct()
                  .count())
          .as("some events were sent again")
          .isLessThan(connector.count("payments", "\"op\":\"c\"") - 100);
      assertSameAsSource();

      long snapshotRows = connector.count("payments", SNAPSHOT_ROW);
      try (AutoCloseable running = connector.start("always", true)) {
        connector.awaitThat(() -> connector.count("payments", SNAPSHOT_ROW) > snapshotRows);
        catchUp();
      }
      assertSameAsSource();
    }
  }

  private void catchUp() throws SQLException {
    postgres.execute("INSERT INTO marks DEFAULT VALUES");
    marks++;
    connector.awaitThat(() -> connector.count("marks", "{\"id\":" + marks + "}") > 0);
  }

  private void assertSameAsSource() throws IOException, SQLException {
    assertReplayGives("cdc", "customers", "SELECT * FROM customers");
    assertReplayGives(
        "spending",
        "payments",
        "SELECT customer_id, sum(amount) AS spent, count(*) AS payments FROM payments GROUP BY 1");
  }

  private void assertReplayGives(String example, String table, String sql)
      throws IOException, SQLException {
    Path events = Files.write(directory.resolve(table + ".kcat"), connector.linesOf(table));
    Path rows = Files.writeString(directory.resolve(table + ".json"), postgres.rowsOf(sql));
    Process replay =
        new ProcessBuilder(
                "./upsert-kit",
                "replay",
                "examples/" + example,
                "--events",
                events.toString(),
                "--expect",
                rows.toString(),
                "--restart-every",
                "1500")
            .directory(ROOT.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(replay.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(replay.onExit().join().exitValue()).as(output).isZero();
    System.out.printf(
        "%d events of %s give the source's rows%n", connector.linesOf(table).size(), table);
  }
}
