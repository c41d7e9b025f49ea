package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What later events make of a repaired row. */
class LocalRepairTest {
  private static final long START = 1_767_261_600_000L;
  private static final long IN_2060 = 2_840_000_000_000L;

  @TempDir Path directory;

  private Replay replay;

  @BeforeEach
  void open() {
    Path example = Path.of(System.getProperty("kit.root"), "examples", "wallet");
    TableDefinition table = TableFiles.in(example).read(PinotRelease.running()).get(0);
    Map<String, String> settings = new HashMap<>(table.kitSettings());
    settings.putAll(Map.of("maxTimeAhead", "none", "eventId.keep", "4"));
    replay =
        new Replay(
            table.withSettings(settings),
            directory.resolve("table"),
            System.currentTimeMillis(),
            true);
  }

  @AfterEach
  void close() {
    replay.close();
  }

  private void pay(long number, long time, String merchant) {
    send(
        Map.of(
            "wallet", "w", "number", number, "booked_at", time, "amount", 1, "merchant", merchant));
  }

  private void send(Map<String, ?> event) {
    assertThat(replay.table.ingest(event).reason()).isEmpty();
  }

  private void run(String statement) {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    Terminal terminal =
        new Terminal(
            InputStream.nullInputStream(), nowhere, nowhere, Terminal.Output.FILE, false, Map.of());
    try (LocalRepair repair =
        new LocalRepair(
            statement, replay, directory.resolve("table"), new Workshop(directory, terminal))) {
      repair.run();
    }
  }

  private Map<String, Object> row() {
    List<Map<String, Object>> rows = replay.table.rows();
    replay.table.restart();
    assertThat(replay.table.rows()).isEqualTo(rows).hasSize(1);
    return rows.get(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 8})
  void repeatsStayRepeatsAndLateEventsMergeOntoTheCorrection(int events) {
    IntStream.range(0, events).forEach(i -> pay(2L * i, START + 10 * i, "shop"));
    run("UPDATE wallet SET balance = 100, merchant = NULL");

    IntStream.range(0, events).forEach(i -> pay(2L * i, START + 10 * i, "shop"));
    pay(3, START + 15, "late");
    assertThat(row()).containsEntry("balance", 101L).doesNotContainKey("merchant");

    send(Map.of("wallet", "w", "number", 1, "booked_at", START + 5, "closed", true));
    pay(99, START + 990, "new");
    assertThat(row()).containsEntry("balance", 102L).containsEntry("merchant", "new");
  }

  @Test
  void aDeleteFencesOlderEventsAndLetsNewerOnesStartAfresh() {
    IntStream.range(0, 9).forEach(i -> pay(2L * i, START + 10 * i, "shop"));
    run("DELETE FROM wallet WHERE balance = 9");

    pay(16, START + 80, "repeat");
    pay(3, START + 15, "late");
    assertThat(replay.table.rows()).isEmpty();
    pay(17, START + 80, "on its way");
    assertThat(row()).containsEntry("balance", 1L);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 14})
  void aFrozenKeyFollowsItsEventsAgainWithAllItsIds(int eventsSince) {
    pay(1000, IN_2060, "far");
    IntStream.range(0, eventsSince)
        .forEach(
            i -> {
              pay(2L * i, START + 10 * i, "shop");
              replay.table.commit();
            });
    run("UPDATE wallet SET booked_at = " + (START + 500) + " WHERE booked_at > now()");

    IntStream.range(0, eventsSince).forEach(i -> pay(2L * i, START + 10 * i, "shop"));
    pay(50, START + 600, "new");
    assertThat(row())
        .containsEntry("balance", eventsSince + 2L)
        .containsEntry("merchant", "new")
        .containsEntry("booked_at", START + 600);

    send(Map.of("wallet", "w", "number", 49, "booked_at", START + 550, "closed", true));
    assertThat(row()).containsEntry("balance", 1L);
  }

  @Test
  void aKeyThatWasDeletedFarAheadCanLiveAgain() {
    pay(1, START, "shop");
    send(Map.of("wallet", "w", "number", 2, "booked_at", IN_2060, "closed", true));
    run(
        "UPDATE wallet SET booked_at = "
            + (START + 500)
            + " WHERE closed = true AND booked_at > now()");

    pay(3, START + 400, "before");
    pay(4, START + 600, "after");
    assertThat(row()).containsEntry("balance", 1L);
  }
}
