package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.statsOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.spi.V1Constants;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A busy key's history lasts through whatever rewrites segments, and goes with a delete. */
class HistoryTest {
  private static final int EVENTS = 300;

  @TempDir Path directory;

  private static TestTable wallet() {
    return TestTable.totals()
        .column("event STRING")
        .column("email STRING")
        .column("gone BOOLEAN")
        .column("state BYTES")
        .indexing("noDictionaryColumns", List.of("state"))
        .upsert("deleteRecordColumn", "gone")
        .upsert("snapshot", "ENABLE")
        .setting("stateColumn", "state")
        .setting("eventId.column", "event");
  }

  private static void pay(EmbeddedTable table, IntStream times) {
    times.forEach(
        time ->
            send(
                table, "id", "a", "ts", time, "event", "e" + time, "n", 1, "email", "mail" + time));
  }

  private static void assertTotal(EmbeddedTable table, long total) {
    assertThat(table.rows()).singleElement().extracting(row -> row.get("n")).isEqualTo(total);
    assertThat(table.rows(Map.of("skipUpsertView", "true"))).hasSize(1);
    assertThat(table.query("SELECT n FROM t WHERE id = 'a'").getRows()).hasSize(1);
    assertThat(table.validRowsWith(Map.of("id", "a"))).hasSize(1);
    assertThat(statsOf(table).outcomes(MergeOutcome.LATE_UNVERIFIABLE)).isZero();
  }

  /** The rows that a minion task would keep, by the snapshot that it would ask for. */
  private static List<Map<String, Object>> keptOf(
      EmbeddedTable table, int sequence, String snapshot) {
    ImmutableSegmentImpl segment =
        (ImmutableSegmentImpl)
            Iterables.find(
                table.segments(),
                each -> each.getSegmentName().equals(table.segmentName(sequence)));
    return segment.loadDocIdsFromSnapshot(snapshot).stream()
        .mapToObj(docId -> segment.getRecord(docId, new GenericRow()))
        .map(row -> Maps.filterKeys(row.getFieldToValueMap(), column -> !row.isNullValue(column)))
        .toList();
  }

  private static List<Map<String, Object>> keptOf(EmbeddedTable table, int sequence) {
    return keptOf(table, sequence, V1Constants.VALID_DOC_IDS_SNAPSHOT_FILE_NAME);
  }

  private static void compact(EmbeddedTable table, int sequence) {
    table.upload(
        table.segmentName(sequence),
        keptOf(table, sequence, V1Constants.QUERYABLE_DOC_IDS_SNAPSHOT_FILE_NAME),
        table.creationTimeMs(sequence));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ENABLE", "DISABLE"})
  void eventsCountOnceAfterCompactionAndARestart(String preload) {
    try (EmbeddedTable table = wallet().upsert("preload", preload).open(directory)) {
      pay(table, IntStream.range(0, EVENTS));
      table.commit();
      assertThat(keptOf(table, 0).size()).isBetween(2, EVENTS / 10);
      compact(table, 0);
      table.commit();
      table.restart();

      pay(table, IntStream.range(-5, EVENTS + 5));
      assertTotal(table, EVENTS + 10);
    }
  }

  @Test
  void compactionKeepsATombstoneAndSoItsFence() {
    try (EmbeddedTable table = wallet().open(directory)) {
      pay(table, IntStream.range(0, 5));
      send(table, "id", "a", "ts", 9, "event", "d", "gone", true);
      table.commit();
      compact(table, 0);
      table.restart();

      pay(table, IntStream.range(0, 5));
      assertThat(table.rows()).isEmpty();
    }
  }

  /** A backfill leaves the row's time as it is, so all its pages tie with the row. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMergedPageWinsNoTieAndItsOriginalCanGo(boolean mergesTheRowToo) {
    try (EmbeddedTable table = wallet().open(directory)) {
      pay(table, IntStream.concat(IntStream.of(EVENTS), IntStream.range(0, EVENTS)));
      table.commit();
      pay(table, IntStream.of(-1));
      table.commit();
      List<Map<String, Object>> merged =
          new ArrayList<>(mergesTheRowToo ? keptOf(table, 1) : List.of());
      merged.addAll(keptOf(table, 0));
      table.upload(table.uploadedName("merged"), merged, table.creationTimeMs(1) + 1);
      table.commit();

      assertTotal(table, EVENTS + 2);
      assertThat(keptOf(table, 0)).isEmpty();
      table.drop(table.segmentName(0));
      table.restart();
      pay(table, IntStream.range(-2, EVENTS));
      assertTotal(table, EVENTS + 3);
    }
  }

  /** The steps of docs/upgrading.md. */
  @Test
  void stockTakesNoPageForARow() {
    try (EmbeddedTable table = wallet().upsert("preload", "ENABLE").open(directory)) {
      pay(table, IntStream.concat(IntStream.of(EVENTS), IntStream.range(0, EVENTS)));
      table.commit();
      pay(table, IntStream.of(-1));
      table.commit();
      table.upload(table.uploadedName("merged"), keptOf(table, 0), table.creationTimeMs(1) + 1);
      send(table, "id", "a", "ts", EVENTS + 1);
      table.commit();

      for (String preload : List.of("DISABLE", "ENABLE")) {
        table.restart(List.of(), wallet().upsert("preload", preload).stock());
        assertThat(table.rows())
            .singleElement()
            .extracting(row -> row.get("n"))
            .isEqualTo(EVENTS + 2L);
        send(table, "id", "a", "ts", EVENTS + 2);
        table.commit();
      }
    }
  }

  @Test
  void erasureReleasesEveryPageWithAnOlderValueButOnlyOnceItIsCommitted() {
    try (EmbeddedTable table =
        wallet()
            .setting("deletes", "erase")
            .upsert("enableCommitTimeCompaction", true)
            .open(directory)) {
      pay(table, IntStream.range(0, EVENTS));
      table.commit();
      pay(table, IntStream.range(EVENTS, 2 * EVENTS));
      send(table, "id", "a", "ts", 2 * EVENTS - 11, "event", "d", "gone", true);
      table.partitionManager().takeSnapshot();
      assertThat(keptOf(table, 0)).hasSizeGreaterThan(2);
      table.abort();
      assertTotal(table, 10);
      table.commit();

      for (int round = 0; round < 2; round++) {
        assertThat(keptOf(table, 0)).isEmpty();
        assertThat(table.segments().get(1).getSegmentMetadata().getTotalDocs()).isOne();
        pay(table, IntStream.range(0, 2 * EVENTS));
        assertTotal(table, 10);
        table.mishaps().restartWithoutDataDirectory(List.of());
        table.commit();
      }
    }
  }

  @Test
  void anUploadWithoutStateEndsTheHistoryAndNoOldPageTakesTheKeyBack() {
    try (EmbeddedTable table = wallet().open(directory)) {
      pay(table, IntStream.concat(IntStream.of(EVENTS), IntStream.range(0, EVENTS)));
      table.commit();
      table.upload(
          table.uploadedName("mended"),
          List.of(row("id", "a", "ts", EVENTS, "n", 7)),
          table.creationTimeMs(0) + 1);
      table.partitionManager().takeSnapshot();
      assertThat(keptOf(table, 0)).isEmpty();
      send(table, "id", "a", "ts", EVENTS, "n", 1);
      table.commit();
      table.restart();

      assertTotal(table, 8);
    }
  }

  @Test
  void pagesAfterASpellOnStockAreKept() {
    try (EmbeddedTable table = wallet().open(directory)) {
      pay(table, IntStream.range(0, 100));
      send(table, "id", "a", "ts", 100, "event", "d", "gone", true);
      pay(table, IntStream.of(101));
      table.commit();
      table.restart(List.of(), wallet().stock());
      pay(table, IntStream.of(102));
      table.commit();
      table.restart(List.of(), wallet().kit());
      pay(table, IntStream.range(103, EVENTS));
      table.commit();
      compact(table, 2);
      table.restart();

      pay(table, IntStream.range(103, EVENTS));
      assertTotal(table, EVENTS - 101);
    }
  }

  @Test
  void anEventWhosePageRetentionTookIsSetAsideWhateverWasReadBefore() {
    try (EmbeddedTable table = wallet().open(directory)) {
      pay(table, IntStream.range(0, EVENTS));
      table.commit();
      pay(table, IntStream.concat(IntStream.range(EVENTS, 2 * EVENTS), IntStream.of(0)));
      table.drop(table.segmentName(0));
      pay(table, IntStream.of(0, -1, EVENTS + 50));

      assertThat(statsOf(table).outcomes(MergeOutcome.LATE_UNVERIFIABLE)).isEqualTo(2);
      assertThat(table.rows().get(0)).containsEntry("n", 2L * EVENTS);
    }
  }

  @Test
  void aDeleteFarBackMovesALongHistoryIntoOneRow() {
    int events = Integer.getInteger("history.events", 20_000);
    try (EmbeddedTable table =
        wallet().upsert("enableCommitTimeCompaction", true).open(directory)) {
      pay(table, IntStream.range(0, events));
      send(table, "id", "a", "ts", 9, "event", "d", "gone", true);
      table.commit();
      table.restart();

      pay(table, IntStream.range(0, events));
      assertTotal(table, events - 10);
    }
  }

  @Test
  void anEventFarAheadIsRefusedUnlessASettingAllowsItHoweverOldItsSegmentIs() {
    long now = System.currentTimeMillis();
    Map<String, Object> ahead = row("id", "a", "ts", now + Duration.ofDays(400).toMillis(), "n", 1);
    try (EmbeddedTable table = wallet().open(directory)) {
      assertThat(table.ingest(ahead).reason()).contains("maxTimeAhead", "366 days");
      send(table, "id", "a", "ts", now + Duration.ofDays(300).toMillis(), "n", 1);
      table.restart(List.of(), wallet().setting("maxTimeAhead", "None").kit());

      assertTotal(table, 2);
    }
  }
}
