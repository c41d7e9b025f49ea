package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.statsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A table is stopped, as by its deletion or its server's, in the middle of each job that reads
 * segments. Pinot unmaps them next, and a read after that would end the JVM.
 */
class StopTest {
  private static final int ROWS = 600;

  private enum Job {
    ADD(full(), table -> upload(table, "new", 5000)),
    COMMIT(full(), EmbeddedTable::commit),
    RELOAD(expiring(), table -> table.reload(table.segmentName(0))),
    MERGE(TestTable.totals().layout(1), table -> table.ingest(row("id", "k1", "ts", 0, "n", 1))),
    GO_AWAY(full().layout(1), table -> table.mishaps().takeOffline(table.segmentName(0))),
    UNCOUNT(
        withTombstones().upsert("enableDeletedKeysCompactionConsistency", true),
        table -> table.drop(table.segmentName(0))),
    SWEEP(withTombstones().layout(1), EmbeddedTable::sweep),
    DEDUP_ADD(dedup(), table -> upload(table, "new", 5000)),
    DEDUP_COMMIT(dedup(), EmbeddedTable::commit),
    DEDUP_SWEEP(dedup().layout(1).upsert("metadataTTL", 1_000_000), EmbeddedTable::sweep);

    final TestTable definition;
    final Consumer<EmbeddedTable> work;

    Job(TestTable definition, Consumer<EmbeddedTable> work) {
      this.definition = definition;
      this.work = work;
    }
  }

  @TempDir Path directory;

  private final AtomicReference<Runnable> atNextRead = new AtomicReference<>();
  private final AtomicInteger readsAfterTheStop = new AtomicInteger();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private volatile boolean isClosed;

  private static TestTable full() {
    return new TestTable("FULL", "id STRING", "ts LONG", "n LONG", "gone BOOLEAN");
  }

  private static TestTable expiring() {
    return full().upsert("metadataTTL", 1000).upsert("snapshot", "ENABLE");
  }

  private static TestTable withTombstones() {
    return full()
        .upsert("deleteRecordColumn", "gone")
        .upsert("deletedKeysTTL", 1_000_000)
        .upsert("snapshot", "ENABLE");
  }

  private static TestTable dedup() {
    return TestTable.dedup("id STRING", "ts LONG", "n LONG");
  }

  private static List<Map<String, Object>> rows(String prefix, long time) {
    return IntStream.range(0, ROWS)
        .mapToObj(key -> row("id", prefix + key, "ts", time + key % 7, "n", 1, "gone", key == 0))
        .toList();
  }

  private static void upload(EmbeddedTable table, String name, long time) {
    table.upload(table.uploadedName(name), rows("k", time), 1);
  }

  /** With three committed segments, of which the first is far older, and a consuming one. */
  private EmbeddedTable filled(TestTable definition) {
    EmbeddedTable table = definition.open(directory);
    table
        .mishaps()
        .beforeEachLoad(
            segment -> {
              WatchedReads.watch(segment, "id", rows -> beforeRead());
              WatchedReads.watch(segment, "ts", rows -> beforeRead());
            });
    rows("k", 10).forEach(table::ingest);
    for (String prefix : List.of("a", "b", "c")) {
      table.commit();
      rows(prefix, 5000).forEach(table::ingest);
    }
    return table;
  }

  private void beforeRead() {
    Optional.ofNullable(atNextRead.getAndSet(null)).ifPresent(Runnable::run);
    if (isClosed) {
      readsAfterTheStop.incrementAndGet();
      throw new IllegalStateException("The segment may be unmapped");
    }
  }

  /** Returns once the work is done or has to wait. Whatever it throws after the stop is fine. */
  private void begin(Runnable work) {
    Thread thread = new Thread(() -> catchThrowable(work::run));
    threads.add(thread);
    thread.start();
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMinutes(1))
        .until(() -> thread.getState() != Thread.State.RUNNABLE);
  }

  private void beginClosing(EmbeddedTable table) {
    begin(
        () -> {
          table.close();
          isClosed = true;
        });
  }

  private void assertACleanEnd(TableStats stats) {
    threads.forEach(Uninterruptibles::joinUninterruptibly);
    assertThat(isClosed).as("the job has read a row, and the table was closed then").isTrue();
    assertThat(readsAfterTheStop).hasValue(0);
    assertThat(stats.indexBytes()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void theStopWaitsForAJobThatIsReading(Job job) {
    EmbeddedTable table = filled(job.definition);
    atNextRead.set(() -> beginClosing(table));
    catchThrowable(() -> job.work.accept(table));
    assertACleanEnd(statsOf(table));
  }

  @Test
  void aJobThatQueuedBeforeTheStopDoesNotBegin() {
    EmbeddedTable table = filled(expiring());
    // Old rows without a snapshot are checked against the expired keys, by one thread at a time.
    Runnable onceInTheCheck =
        new Runnable() {
          @Override
          public void run() {
            if (!isInTheCheck()) {
              atNextRead.set(this);
              return;
            }
            begin(table::sweep);
            beginClosing(table);
          }
        };
    atNextRead.set(onceInTheCheck);
    upload(table, "old", 1);
    assertACleanEnd(statsOf(table));
  }

  private static boolean isInTheCheck() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith("ForgottenRivals")));
  }

  @ParameterizedTest
  @EnumSource(names = {"ADD", "RELOAD", "DEDUP_ADD"})
  void noSegmentIsReadThatComesAfterTheStop(Job job) {
    EmbeddedTable table = filled(job.definition);
    TestTable.lifecycleOf(table).stop();
    isClosed = true;
    catchThrowable(() -> job.work.accept(table));
    table.close();
    assertACleanEnd(statsOf(table));
  }
}
