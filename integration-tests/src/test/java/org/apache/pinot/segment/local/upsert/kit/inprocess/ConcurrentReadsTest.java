package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every answer is the model's after some event, while events and segments come and go. */
class ConcurrentReadsTest {
  private static final int EVENTS = Integer.getInteger("reads.events", 24_000);
  private static final int EVENTS_AN_ANSWER = 200;
  private static final int KEYS = 600;
  private static final int BUSY_KEYS = 2;
  private static final int UPLOADED_KEYS = 100;

  @TempDir Path directory;

  private final List<Map<String, Object>> events = new ArrayList<>();

  // The model after each count of events.
  private final List<List<Long>> totals = new ArrayList<>();
  private final List<List<Long>> busyRows = new ArrayList<>();

  private volatile int begun;
  private volatile int applied;
  private volatile int committed;

  /** Odd while events are taken back and consumed again. */
  private final AtomicInteger rewinds = new AtomicInteger();

  private volatile long lastUpload;

  /** The stream needs one for every few events, so that it cannot outrun the readers. */
  private final Semaphore answered = new Semaphore(0);

  enum Variant {
    FULL,
    FULL_COMPACT_LAYOUT,
    PARTIAL,
    DROPS_LATE,
    MARKS_LATE,
    COMPACTS_AT_COMMIT;

    TestTable table() {
      TestTable table =
          new TestTable(
                  this == PARTIAL ? "PARTIAL" : "FULL",
                  "id STRING",
                  "ts LONG",
                  "n LONG",
                  "upload LONG",
                  "gone BOOLEAN",
                  "late BOOLEAN")
              .upsert("deleteRecordColumn", "gone");
      return switch (this) {
        case FULL -> table;
        case FULL_COMPACT_LAYOUT -> table.layout(2);
        case PARTIAL -> table.upsert("partialUpsertStrategies", Map.of("n", "INCREMENT"));
        case DROPS_LATE -> table.upsert("dropOutOfOrderRecord", true);
        case MARKS_LATE -> table.upsert("outOfOrderRecordColumn", "late");
        case COMPACTS_AT_COMMIT -> table.upsert("enableCommitTimeCompaction", true);
      };
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyAnswerIsOfOneMomentAndNoOlderThanItsQuery(Variant variant) {
    drawEvents(variant);
    ExecutorService threads = Executors.newCachedThreadPool();
    try (EmbeddedTable table = variant.table().open(directory)) {
      upload(table, 1);
      table.commit();
      CompletableFuture<Void> stream =
          CompletableFuture.runAsync(() -> consume(table, variant, threads), threads);
      CompletableFuture<Void> upkeep =
          CompletableFuture.runAsync(() -> reloadAndUpload(table, stream), threads);
      CompletableFuture<Void> second =
          CompletableFuture.runAsync(() -> read(table, stream), threads);
      try {
        read(table, stream);
      } finally {
        CompletableFuture.allOf(stream, upkeep, second).join();
      }
    } finally {
      threads.shutdown();
    }
  }

  private void drawEvents(Variant variant) {
    Random random = new Random(variant.ordinal());
    Map<Integer, Integer> times = new HashMap<>();
    Map<Integer, Long> amounts = new HashMap<>();
    long sum = 0;
    for (int i = 0; i <= EVENTS; i++) {
      totals.add(List.of((long) amounts.size(), sum));
      busyRows.add(
          IntStream.range(0, BUSY_KEYS).mapToObj(amounts::get).filter(Objects::nonNull).toList());
      int key = random.nextInt(random.nextInt(3) == 0 ? BUSY_KEYS : KEYS);
      int time = i / 2 - (random.nextInt(10) == 0 ? random.nextInt(KEYS) : 0);
      boolean deletes = key >= BUSY_KEYS && random.nextInt(20) == 0;
      long amount = 1 + random.nextInt(1 << 30);
      events.add(
          row("id", "k" + key, "ts", KEYS + time, "n", amount, "upload", 0, "gone", deletes));
      if (time >= times.getOrDefault(key, Integer.MIN_VALUE)) {
        times.put(key, time);
        long before = Objects.requireNonNullElse(amounts.remove(key), 0L);
        sum -= before;
        if (!deletes) {
          amounts.put(key, amount + (variant == Variant.PARTIAL ? before : 0));
          sum += amounts.get(key);
        }
      }
    }
  }

  private void consume(EmbeddedTable table, Variant variant, Executor threads) {
    Random random = new Random(variant.ordinal());
    CompletableFuture<Void> swap = CompletableFuture.completedFuture(null);
    for (int i = 1; i <= EVENTS; i++) {
      answered.acquireUninterruptibly();
      begun = i;
      assertThat(table.ingest(events.get(i - 1)).reason()).isEmpty();
      applied = i;
      if (i % 2000 == 0) {
        swap.join();
        switch (variant == Variant.COMPACTS_AT_COMMIT ? 0 : (i / 2000 + variant.ordinal()) % 4) {
          case 0 -> table.commit();
          case 1 -> swap = CompletableFuture.runAsync(table.beginCommit()::finish, threads);
          case 2 -> rewind(() -> table.commitFirst(1 + random.nextInt(table.uncommittedEvents())));
          default ->
              rewind(
                  () -> {
                    table.abort();
                    table.commit();
                  });
        }
        committed = i - table.uncommittedEvents();
      }
    }
    swap.join();
  }

  private void rewind(Runnable step) {
    rewinds.incrementAndGet();
    step.run();
    rewinds.incrementAndGet();
  }

  private void reloadAndUpload(EmbeddedTable table, Future<?> stream) {
    Random random = new Random(0);
    for (int round = 2; !stream.isDone(); round++) {
      List<String> finished = table.finishedSegments();
      table.reload(finished.get(random.nextInt(finished.size())));
      upload(table, round);
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
    }
  }

  /** Every other upload is a new segment, and the rest refresh the last. */
  private void upload(EmbeddedTable table, int round) {
    table.upload(
        table.uploadedName("u" + round / 2),
        IntStream.range(0, UPLOADED_KEYS)
            .mapToObj(key -> row("id", "u" + key, "ts", round, "upload", round))
            .toList(),
        table.creationTimeMs(0));
    lastUpload = round;
  }

  private void read(EmbeddedTable table, Future<?> stream) {
    try {
      while (!stream.isDone()) {
        judgeEachKind(table);
        answered.release(EVENTS_AN_ANSWER);
      }
    } finally {
      answered.release(EVENTS);
    }
  }

  private void judgeEachKind(EmbeddedTable table) {
    judge(table, "SELECT COUNT(*), SUM(n) FROM t WHERE upload = 0", totals);
    judge(table, "SELECT n FROM t WHERE id IN ('k0', 'k1') ORDER BY id", busyRows);
    long uploadedBefore = lastUpload;
    ask(table, "SELECT COUNT(*), MAX(upload) - MIN(upload), MIN(upload) FROM t WHERE upload > 0")
        .ifPresent(
            answer -> {
              assertThat(answer).startsWith((long) UPLOADED_KEYS, 0L);
              assertThat(answer.get(2)).isGreaterThanOrEqualTo(uploadedBefore);
            });
  }

  private void judge(EmbeddedTable table, String sql, List<List<Long>> model) {
    int rewindsBefore = rewinds.get();
    int lasting = committed;
    int seen = applied;
    Optional<List<Long>> answer = ask(table, sql);
    int earliest = rewindsBefore % 2 == 0 && rewinds.get() == rewindsBefore ? seen : lasting;
    int latest = begun;
    answer.ifPresent(
        values ->
            assertThat(model.subList(earliest, latest + 1).contains(values))
                .as(
                    "%s gave %s between events %d and %d; it fits event %d",
                    sql, values, earliest, latest, model.indexOf(values))
                .isTrue());
  }

  /** A query may fail for a consuming segment that is being started again, and says so. */
  private Optional<List<Long>> ask(EmbeddedTable table, String sql) {
    int rewindsBefore = rewinds.get();
    try {
      return Optional.of(
          table.query(sql).getRows().stream()
              .flatMap(Arrays::stream)
              .map(value -> ((Number) value).longValue())
              .toList());
    } catch (IllegalArgumentException e) {
      assertThat(e).hasMessageContaining("missing on server");
      assertThat(rewindsBefore % 2 == 1 || rewinds.get() != rewindsBefore).isTrue();
      return Optional.empty();
    }
  }
}
