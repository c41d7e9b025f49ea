package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.statsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.apache.pinot.segment.local.upsert.kit.partition.ConsumptionStoppedError;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Consuming, loading, replacing and dropping at once. A read of freed memory would end the JVM. */
class ConcurrencyTest {
  private static final int KEYS = 300;
  private static final int ROUNDS = 12;

  @TempDir Path directory;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicBoolean consuming = new AtomicBoolean(true);

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  /** Each with the time and the total that its keys end with. */
  static Stream<Arguments> tables() {
    return Stream.of(
        Arguments.of(snapshotting(TestTable.totals()), ROUNDS, ROUNDS),
        Arguments.of(
            TestTable.totals().upsert("consistencyMode", "SYNC").layout(2), ROUNDS, ROUNDS),
        Arguments.of(snapshotting(TestTable.totals()).upsert("metadataTTL", 20), ROUNDS, ROUNDS),
        Arguments.of(snapshotting(full()).upsert("enableCommitTimeCompaction", true), ROUNDS, 1),
        Arguments.of(full().upsert("consistencyMode", "SNAPSHOT").layout(1), ROUNDS, 1),
        Arguments.of(dedup(), 1, 1),
        Arguments.of(dedup().upsert("metadataTTL", 20).layout(2), 1, 1));
  }

  private static TestTable full() {
    return new TestTable("FULL", "id STRING", "ts LONG", "n LONG");
  }

  private static TestTable dedup() {
    return TestTable.dedup("id STRING", "ts LONG", "n LONG");
  }

  private static TestTable snapshotting(TestTable table) {
    return table.upsert("snapshot", "ENABLE");
  }

  @ParameterizedTest
  @MethodSource("tables")
  void everyEventCountsOnce(TestTable definition, int time, int total) throws Exception {
    try (EmbeddedTable table = definition.open(directory)) {
      List<String> committed = new CopyOnWriteArrayList<>();
      Random random = new Random(1);
      List<Future<?>> others =
          List.of(
              repeat(() -> uploadReplaceAndDrop(table)),
              repeat(
                  () ->
                      committed.stream()
                          .skip(random.nextInt(committed.size() + 1))
                          .limit(1)
                          .forEach(table::reload)));
      try {
        consume(table, committed);
      } finally {
        consuming.set(false);
        for (Future<?> other : others) {
          other.get();
        }
      }

      List<String> expected =
          TestTable.sorted(
              IntStream.range(0, KEYS)
                  .mapToObj(key -> row("id", "k" + key, "ts", time, "n", total))
                  .toList());
      assertThat(TestTable.sorted(table.rows())).isEqualTo(expected);
      assertThat(table.keyCount()).isEqualTo(KEYS);
      TestTable.lifecycleOf(table).checkInvariants();
      table.restart();
      assertThat(TestTable.sorted(table.rows())).isEqualTo(expected);
    }
  }

  private void consume(EmbeddedTable table, List<String> committed) throws Exception {
    Future<?> commit = CompletableFuture.completedFuture(null);
    for (int round = 1; round <= ROUNDS; round++) {
      for (int key = 0; key < KEYS; key++) {
        send(table, "id", "k" + key, "ts", round, "n", 1);
      }
      commit.get();
      EmbeddedTable.PendingCommit pending = table.beginCommit();
      commit =
          threads.submit(
              () -> {
                pending.finish();
                committed.add(pending.segmentName());
              });
    }
    commit.get();
  }

  /** Rows older than any event, for the consumer's keys and for others that grow the index. */
  private static void uploadReplaceAndDrop(EmbeddedTable table) {
    // On a dedup table they would make duplicates of the events.
    int first = table.dedupManager().isPresent() ? KEYS : 0;
    List<Map<String, Object>> rows =
        IntStream.range(first, 10 * KEYS)
            .mapToObj(key -> row("id", "k" + key, "ts", 0, "n", 0))
            .toList();
    String name = table.uploadedName("old");
    table.upload(name, rows, 1);
    table.upload(name, rows, 2);
    table.drop(name);
  }

  @Test
  void closingWhileEventsArriveReturnsAllMemory() throws Exception {
    EmbeddedTable table = new TestTable("FULL", "id LONG", "ts LONG").open(directory);
    TableStats stats = statsOf(table);
    PartitionUpsertMetadataManager manager = table.partitionManager();
    MutableSegment segment = table.consuming().getSegment();
    CountDownLatch started = new CountDownLatch(20_000);
    Future<?> consumer =
        threads.submit(
            () -> {
              for (int key = 0; ; key++) {
                RecordInfo info =
                    new RecordInfo(new PrimaryKey(new Object[] {(long) key}), key, 1L, false);
                manager.updateRecord(new GenericRow(), info);
                manager.addRecord(segment, info);
                started.countDown();
              }
            });
    started.await();
    assertThat(stats.indexBytes()).isPositive();
    table.close();
    assertThatThrownBy(consumer::get).hasCauseInstanceOf(ConsumptionStoppedError.class);
    assertThat(stats.indexBytes()).isZero();
  }

  private Future<?> repeat(Runnable work) {
    return threads.submit(
        () -> {
          while (consuming.get()) {
            work.run();
            LockSupport.parkNanos(1_000_000);
          }
        });
  }
}
