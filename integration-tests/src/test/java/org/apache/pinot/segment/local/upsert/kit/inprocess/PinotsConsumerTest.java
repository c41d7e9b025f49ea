package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pinot.core.data.manager.realtime.RealtimeSegmentDataManager;
import org.apache.pinot.segment.local.upsert.kit.inprocess.function.TestFunctions;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The wait for segments that are away, and faults in catching up, under Pinot's own consumer. */
class PinotsConsumerTest {
  @TempDir Path directory;

  @BeforeEach
  void fillTheStream() {
    MemoryStream.starved = "";
    MemoryStream.HAS_STARVED.set(false);
    MemoryStream.EVENTS.clear();
    MemoryStream.EVENTS.addAll(
        List.of(row("id", "k", "ts", 1, "n", 100), row("id", "k", "ts", 2, "n", 1)));
  }

  private StreamingServer start(TestTable definition) {
    return new StreamingServer(definition.kit(), definition.schema(), directory);
  }

  private StreamingServer waitingForSegmentZero() throws Exception {
    StreamingServer server = start(TestTable.totals());
    server.committedElsewhere(0, 1, MemoryStream.EVENTS.subList(0, 1));
    server.consume(1, 1);
    awaitWaiting(server);
    assertThat(server.totals()).isEmpty();
    return server;
  }

  static void awaitWaiting(StreamingServer server) {
    await().atMost(Duration.ofMinutes(1)).until(() -> server.stats().awaitedSegments() == 1);
  }

  private static void awaitTotal(StreamingServer server, long total) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInSameThread()
        .untilAsserted(() -> assertThat(server.totals()).containsExactly(total));
    assertThat(server.stats().awaitedSegments()).isZero();
  }

  @Test
  void anEventWaitsForTheLoadOfAnEarlierSegment() throws Exception {
    try (StreamingServer server = waitingForSegmentZero()) {
      server.addOnlineSegment(server.name(0));
      awaitTotal(server, 101);
    }
  }

  @Test
  void aDropEndsTheWait() throws Exception {
    try (StreamingServer server = waitingForSegmentZero()) {
      server.drop(0);
      awaitTotal(server, 1);
    }
  }

  @Test
  void aShutdownEndsTheWait() throws Exception {
    StreamingServer server = waitingForSegmentZero();
    server.close();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().equals(server.name(1)));
  }

  @Test
  void helixCanSwapOutAConsumerThatWaits() throws Exception {
    try (StreamingServer server = waitingForSegmentZero()) {
      server.committedElsewhere(1, 2, List.of(row("id", "k", "ts", 2, "n", 101)));
      server.addOnlineSegment(server.name(1));
      server.addOnlineSegment(server.name(0));
      awaitTotal(server, 101);
    }
  }

  @Test
  void catchingUpDownloadsInsteadOfWaitingOnHelixsThread() throws Exception {
    try (StreamingServer server = start(TestTable.totals())) {
      server.committedElsewhere(0, 1, MemoryStream.EVENTS.subList(0, 1));
      fallBehindAndCatchUp(server, 1, 1);
      server.addOnlineSegment(server.name(0));
      assertThatTheNextSegmentConsumes(server, 2);
    }
  }

  @Test
  void aFaultWhileCatchingUpLeadsToTheDownload() throws Exception {
    try (StreamingServer server =
        start(TestTable.totals().setting("mergeIf", "needsALibrary(n) > 0"))) {
      TestFunctions.failOnce();
      fallBehindAndCatchUp(server, 0, 0);
      assertThatTheNextSegmentConsumes(server, 1);
    }
  }

  private static void fallBehindAndCatchUp(StreamingServer server, int sequence, int startOffset)
      throws Exception {
    AtomicInteger downloads = new AtomicInteger();
    server.downloading = downloads::incrementAndGet;
    MemoryStream.starved = server.name(sequence);
    server.consume(sequence, startOffset);
    await().atMost(Duration.ofMinutes(1)).until(MemoryStream.HAS_STARVED::get);
    server.committedElsewhere(sequence, 2, List.of(row("id", "k", "ts", 2, "n", 101)));
    server.addOnlineSegment(server.name(sequence));
    assertThat(downloads).hasValue(1);
  }

  private static void assertThatTheNextSegmentConsumes(StreamingServer server, int sequence)
      throws Exception {
    MemoryStream.EVENTS.add(row("id", "k", "ts", 3, "n", 10));
    server.consume(sequence, 2);
    awaitTotal(server, 111);
  }

  @Test
  void aReplicaThatIsAheadCountsNothingTwiceUnderParallelConsumption() throws Exception {
    try (StreamingServer server =
        start(TestTable.totals().upsert("allowPartialUpsertConsumptionDuringCommit", true))) {
      server.consume(0, 0);
      awaitTotal(server, 101);
      server.committedElsewhere(0, 1, MemoryStream.EVENTS.subList(0, 1));
      server.consume(1, 1);
      server.downloading = () -> awaitWaiting(server);
      server.addOnlineSegment(server.name(0));
      MemoryStream.EVENTS.add(row("id", "k", "ts", 3, "n", 10));
      awaitTotal(server, 111);
    }
  }

  @Test
  void aKeyThatThePartitionFunctionCannotParseIsRefusedBeforeItMoves() throws Exception {
    MemoryStream.EVENTS.add(row("id", "7", "ts", 3, "n", 10));
    TestTable definition =
        TestTable.totals()
            .indexing(
                "segmentPartitionConfig",
                Map.of(
                    "columnPartitionMap",
                    Map.of("id", Map.of("functionName", "Modulo", "numPartitions", 1))));
    try (StreamingServer server = start(definition)) {
      server.consume(0, 0);
      awaitTotal(server, 10);
      // From 1.6 on Pinot asks the function first, and the kit never sees these events.
      assertThat(server.stats().refused(RefusalCause.BAD_VALUE))
          .isEqualTo(PinotRelease.running() == PinotRelease.V1_5 ? 2 : 0);
      assertThat(server.stats().keys()).isOne();
    }
  }

  @Test
  void aDedupTableWaitsForTheSegmentThatHasItsKey() throws Exception {
    try (StreamingServer server = start(TestTable.dedup("id STRING", "ts LONG", "n LONG"))) {
      server.committedElsewhere(0, 1, MemoryStream.EVENTS.subList(0, 1));
      server.consume(1, 1);
      awaitWaiting(server);

      server.addOnlineSegment(server.name(0));

      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> server.stats().outcomes(MergeOutcome.DUPLICATE) == 1);
      awaitTotal(server, 100);
    }
  }

  @Test
  void aDedupTableThatCannotJudgeWhileCatchingUpDownloads() throws Exception {
    try (StreamingServer server = start(TestTable.dedup("id STRING", "ts LONG", "n LONG"))) {
      server.committedElsewhere(0, 1, List.of(row("id", "other", "ts", 1, "n", 7)));
      fallBehindAndCatchUp(server, 1, 1);
      server.addOnlineSegment(server.name(0));

      assertThat(server.totals()).containsExactlyInAnyOrder(7L, 101L);
    }
  }

  @Test
  void aShutdownEndsADedupTablesWaitAndStoresNothing() throws Exception {
    StreamingServer server = start(TestTable.dedup("id STRING", "ts LONG", "n LONG"));
    server.committedElsewhere(0, 1, MemoryStream.EVENTS.subList(0, 1));
    server.consume(1, 1);
    awaitWaiting(server);

    server.close();

    assertThat(
            server.stats().outcomes(MergeOutcome.APPLIED)
                + server.stats().outcomes(MergeOutcome.DUPLICATE))
        .isZero();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().equals(server.name(1)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEventThatComesWhileTheTableShutsDownIsNeitherWrittenNorSkipped(boolean dedup)
      throws Exception {
    MemoryStream.EVENTS.remove(1);
    try (StreamingServer server =
        start(dedup ? TestTable.dedup("id STRING", "ts LONG", "n LONG") : TestTable.totals())) {
      server.consume(0, 0);
      awaitTotal(server, 100);
      Thread consumer =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().equals(server.name(0)))
              .findAny()
              .orElseThrow();
      if (dedup) {
        server.getTableDedupMetadataManager().stop();
      } else {
        server.getTableUpsertMetadataManager().stop();
      }

      MemoryStream.EVENTS.add(row("id", "other", "ts", 2, "n", 1));

      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  Arrays.stream(consumer.getStackTrace())
                      .anyMatch(frame -> frame.getMethodName().equals("awaitShutdown")));
      RealtimeSegmentDataManager segment =
          (RealtimeSegmentDataManager) server.acquireSegment(server.name(0));
      assertThat(segment.getCurrentOffset()).hasToString("1");
      assertThat(segment.getSegment().getNumDocsIndexed()).isOne();
      server.releaseSegment(segment);
    }
  }
}
