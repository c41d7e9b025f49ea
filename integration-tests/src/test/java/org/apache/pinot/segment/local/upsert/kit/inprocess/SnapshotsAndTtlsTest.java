package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.assertRows;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.spi.V1Constants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When snapshots are written, and what a start does with them. */
class SnapshotsAndTtlsTest {
  @TempDir Path directory;

  private static TestTable expiring() {
    return new TestTable("FULL", "id STRING", "ts LONG")
        .upsert("snapshot", "ENABLE")
        .upsert("metadataTTL", 100);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ENABLE", "DISABLE"})
  void aStartReadsNoRowOfAnExpiredSegment(String preload) {
    try (EmbeddedTable table = expiring().upsert("preload", preload).open(directory)) {
      send(table, "id", "a", "ts", 1);
      send(table, "id", "a", "ts", 2);
      String expired = table.commit();
      send(table, "id", "b", "ts", 1000);
      table.commit();
      FailingReads unreadable =
          new FailingReads(9, rows -> 0, () -> new IllegalStateException("read"));
      table
          .mishaps()
          .beforeEachLoad(
              segment -> {
                if (segment.getSegmentName().equals(expired)) {
                  unreadable.accept(segment);
                }
              });
      table.restart();
      assertRows(table, row("id", "a", "ts", 2), row("id", "b", "ts", 1000));
      assertThat(table.keyCount()).isOne();
    }
  }

  @Test
  void aLockedSegmentPutsOffItsSnapshotAndTheSweepButNotTheConsumer() {
    try (EmbeddedTable table = expiring().open(directory)) {
      send(table, "id", "a", "ts", 1);
      String first = table.commit();
      send(table, "id", "a", "ts", 2);
      send(table, "id", "b", "ts", 1000);
      Lock lock = table.tableManager().getContext().getTableDataManager().getSegmentLock(first);
      lock.lock();
      CompletableFuture.runAsync(table::commit).join();
      lock.unlock();
      assertThat(snapshotOf(table, 0)).containsExactly(0);
      assertThat(table.keyCount()).isEqualTo(2);
      table.commit();
      assertThat(snapshotOf(table, 0)).isEmpty();
      assertThat(table.keyCount()).isOne();
    }
  }

  @Test
  void aLockThatIsHeldForAMomentPutsNothingOff() {
    try (EmbeddedTable table = expiring().open(directory)) {
      send(table, "id", "a", "ts", 1);
      String first = table.commit();
      send(table, "id", "a", "ts", 2);
      send(table, "id", "b", "ts", 1000);
      ReentrantLock lock =
          (ReentrantLock)
              table.tableManager().getContext().getTableDataManager().getSegmentLock(first);
      lock.lock();
      CompletableFuture<Void> commit = CompletableFuture.runAsync(table::commit);
      while (!commit.isDone() && !lock.hasQueuedThreads()) {
        Thread.yield();
      }
      lock.unlock();
      commit.join();
      assertThat(snapshotOf(table, 0)).isEmpty();
      assertThat(table.keyCount()).isOne();
    }
  }

  @Test
  void aSegmentThatIsSwappedInAfterTheNextHasStartedGetsItsSnapshot() {
    try (EmbeddedTable table = expiring().open(directory)) {
      send(table, "id", "a", "ts", 1);
      send(table, "id", "a", "ts", 2);
      EmbeddedTable.PendingCommit commit = table.beginCommit();
      send(table, "id", "a", "ts", 3);
      commit.finish();
      // The newest row is not committed, so a restart must still find the one before it.
      assertThat(snapshotOf(table, 0)).containsExactly(1);
    }
  }

  /** Only the old copy knows that the row has lost: its rival is in no index and no segment. */
  @Test
  void aReloadRevivesNoRowThatLostToAKeyNowGone() {
    try (EmbeddedTable table = expiring().open(directory)) {
      send(table, "id", "a", "ts", 1);
      String loser = table.commit();
      send(table, "id", "a", "ts", 2);
      String winner = table.commit();
      send(table, "id", "b", "ts", 1000);
      table.commit();
      table.drop(winner);

      table.reload(loser);

      assertRows(table, row("id", "b", "ts", 1000));
    }
  }

  private static int[] snapshotOf(EmbeddedTable table, int segment) {
    return ((ImmutableSegmentImpl) table.segments().get(segment))
        .loadDocIdsFromSnapshot(V1Constants.VALID_DOC_IDS_SNAPSHOT_FILE_NAME)
        .toArray();
  }
}
