package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.spi.IndexSegment;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a query sees at the moments at which rows move from one segment to another. */
class ConsistentViewTest {
  @TempDir Path directory;

  private EmbeddedTable table;
  private String first;

  @BeforeEach
  void open() {
    table =
        new TestTable("FULL", "id STRING", "ts LONG")
            .upsert("newSegmentTrackingTimeMs", Integer.MAX_VALUE)
            .indexing("invertedIndexColumns", List.of("id", "ts"))
            .open(directory);
    send(table, "id", "a", "ts", 1);
    send(table, "id", "b", "ts", 2);
    first = table.commit();
  }

  @AfterEach
  void close() {
    table.close();
  }

  private List<Object> times() {
    try (Picked query = new Picked(table)) {
      return query.values("ts");
    }
  }

  @Test
  void aViewOutlastsEventsCommitsAndOtherQueries() {
    send(table, "id", "c", "ts", 3);
    try (Picked slow = new Picked(table)) {
      for (String filter :
          List.of(
              "id = 'a' AND ts = 2",
              "id <> 'a' AND ts <> 3",
              "ts IN (1, 3) OR id = 'a'",
              "ts > 1")) {
        table.query("SELECT COUNT(*) FROM t WHERE " + filter);
        table.query(
            "SELECT id, SUM(ts) FILTER (WHERE ts = 1) FROM t WHERE " + filter + " GROUP BY id");
      }
      send(table, "id", "a", "ts", 4);
      send(table, "id", "c", "ts", 5);
      assertThat(times()).containsExactlyInAnyOrder(4L, 2L, 5L);
      table.commit();
      table.reload(first);
      assertThat(slow.values("ts")).containsExactlyInAnyOrder(1L, 2L, 3L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5000})
  void aSegmentThatHasNotChangedIsNotCopied(int events) {
    try (Picked before = new Picked(table)) {
      IntStream.range(0, events).forEach(i -> send(table, "id", "c", "ts", i));
      try (Picked after = new Picked(table)) {
        assertThat(after.docsOf(first)).isSameAs(before.docsOf(first));
        assertThat(after.values("ts")).containsExactlyInAnyOrder(1L, 2L, events - 1L);
      }
    }
  }

  /** The load is held just before its last step, by a query that has picked its segments. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLoadIsSeenWholeOrNotAtAllAndEventsGoOnBesideIt(boolean replaces)
      throws InterruptedException {
    String name = replaces ? first : table.uploadedName("u");
    CompletableFuture<IndexSegment> reading = new CompletableFuture<>();
    CompletableFuture<Void> picked = new CompletableFuture<>();
    table
        .mishaps()
        .beforeEachLoad(
            segment ->
                WatchedReads.watch(
                    segment,
                    "ts",
                    rows -> {
                      reading.complete(segment);
                      picked.join();
                    }));
    IndexSegment old = table.segments().get(0);
    Thread loader =
        new Thread(
            () ->
                table.upload(
                    name,
                    List.of(
                        row("id", "a", "ts", 10),
                        row("id", "b", "ts", 20),
                        row("id", "c", "ts", 30)),
                    table.creationTimeMs(0)));
    loader.start();
    IndexSegment loading = reading.join();
    table.tableManager().lockForSegmentContexts();
    try {
      picked.complete(null);
      Awaitility.await()
          .until(() -> loading.getValidDocIds().getMutableRoaringBitmap().getCardinality() == 3);
      assertThat(times()).containsExactlyInAnyOrder(1L, 2L);
      // Pinot's compaction tasks may still ask a segment that is being replaced.
      assertThat(old.getValidDocIds().contains(0)).isEqualTo(replaces);
      send(table, "id", "a", "ts", 11);
      send(table, "id", "c", "ts", 3);
      assertThat(times()).containsExactlyInAnyOrder(11L, 2L, 3L);
      IntStream.range(0, 5000).forEach(i -> send(table, "id", "c", "ts", 4));
      try (Picked query = new Picked(table)) {
        assertThat(query.values("ts")).containsExactlyInAnyOrder(11L, 2L, 4L);
        assertThat(query.candidates("ts", "id IN ('b', 'c')")).containsExactlyInAnyOrder(2L, 4L);
      }
    } finally {
      table.tableManager().unlockForSegmentContexts();
      loader.join();
    }
    assertThat(times()).containsExactlyInAnyOrder(11L, 20L, 30L);
  }

  @Test
  void keysAreBackAsSoonAsPinotHasTakenTheConsumingSegmentAway()
      throws ReflectiveOperationException {
    send(table, "id", "a", "ts", 3);
    send(table, "id", "c", "ts", 4);
    assertThat(times()).containsExactlyInAnyOrder(3L, 2L, 4L);
    TableDataManager server = table.tableManager().getContext().getTableDataManager();
    // The first of the steps by which Pinot offloads it.
    SegmentDataManager taken =
        (SegmentDataManager)
            MethodUtils.invokeMethod(
                server, true, "unregisterSegment", table.consuming().getSegmentName());
    assertThat(times()).containsExactlyInAnyOrder(1L, 2L);
    taken.offload();
    server.releaseSegment(taken);
    assertThat(times()).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void aNewSegmentJoinsOnlyTheQueriesThatAskThisServerForItsPartition() {
    String ofAnotherPartition = first.replace("t__0__", "t__1__");
    table.upload(ofAnotherPartition, List.of(row("id", "z", "ts", 9)), table.creationTimeMs(0));
    // After a restart, the committed segment is no news to a broker.
    table.restart();
    send(table, "id", "a", "ts", 3);
    table.upload(
        table.uploadedName("u"), List.of(row("id", "b", "ts", 4)), table.creationTimeMs(0));
    try (Picked both = new Picked(table, List.of(first, ofAnotherPartition));
        Picked other = new Picked(table, List.of(ofAnotherPartition))) {
      assertThat(both.values("ts")).containsExactlyInAnyOrder(3L, 4L, 9L);
      assertThat(other.values("ts")).containsExactly(9L);
    }
  }
}
