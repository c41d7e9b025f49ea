package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TierConfig;
import org.apache.pinot.spi.utils.CommonConstants.Segment.Realtime.Status;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Under Pinot's own consumer, events wait only for what is going to happen. */
class EndlessWaitsTest {
  private static final Map<String, Object> FIRST = row("id", "a", "ts", 1, "n", 1);
  private static final Map<String, Object> SECOND = row("id", "b", "ts", 2, "n", 2);

  @TempDir Path directory;

  private StreamingServer start(boolean dedup, String... fields) {
    MemoryStream.starved = "";
    MemoryStream.EVENTS.clear();
    MemoryStream.EVENTS.addAll(List.of(FIRST, SECOND));
    TestTable table =
        dedup ? TestTable.dedup("id STRING", "ts LONG", "n LONG") : TestTable.totals();
    Stream.of(fields).forEach(field -> table.upsert(field, "ENABLE"));
    TableConfig config = table.kit();
    config.setTierConfigsList(
        List.of(
            new TierConfig(
                "cold", "time", "2d", null, "pinot_server", "cold_OFFLINE", null, null)));
    return new StreamingServer(config, table.schema(), directory);
  }

  private static void endAt(StreamingServer server, long timeMs) {
    server.recordOf(0).setEndTime(timeMs);
    server.recordOf(0).setTimeUnit(TimeUnit.MILLISECONDS);
  }

  private static void awaitTotals(StreamingServer server, Object... totals) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInSameThread()
        .untilAsserted(() -> assertThat(server.totals()).containsExactlyInAnyOrder(totals));
  }

  /** A rebalance moves a segment to its tier's servers without recording the tier. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDedupTableDoesNotWaitForASegmentOnAnotherTiersServers(boolean isRecorded) throws Exception {
    try (StreamingServer server = start(true)) {
      server.committedElsewhere(0, 1, List.of(FIRST));
      server.recordOf(0).setTier(isRecorded ? "cold" : null);
      endAt(server, isRecorded ? System.currentTimeMillis() : 1000);
      server.moveAway(0, "ONLINE");
      server.consume(1, 1);
      awaitTotals(server, 2L);
    }
  }

  /** Pinot 1.5 starts a consumer where the partition's first segment is, be that a tier. */
  @Test
  void aDedupTableWaitsForARecentSegmentOnOtherServers() throws Exception {
    try (StreamingServer server = start(true)) {
      server.committedElsewhere(0, 1, List.of(FIRST));
      endAt(server, System.currentTimeMillis());
      server.moveAway(0, "ONLINE");
      server.consume(1, 1);
      PinotsConsumerTest.awaitWaiting(server);
      assertThat(server.totals()).isEmpty();
    }
  }

  @Test
  void aDedupTableDoesNotWaitForASegmentThatPinotKeepsFromIt() throws Exception {
    try (StreamingServer server = start(true, "ignoreNonDefaultTiers")) {
      server.committedElsewhere(0, 1, List.of(FIRST));
      server.recordOf(0).setTier("cold");
      server.addOnlineSegment(server.name(0));
      server.consume(1, 1);
      awaitTotals(server, 1L, 2L);
      assertThat(server.stats().keys()).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aConsumerThatIsMovingAwayWithItsSegmentsTakesNoEvent(boolean dedup) throws Exception {
    try (StreamingServer server = start(dedup)) {
      server.committedElsewhere(0, 1, List.of(FIRST));
      server.moveAway(0, "ONLINE");
      server.moveAway(1, "CONSUMING");
      server.consume(1, 1);
      PinotsConsumerTest.awaitWaiting(server);
      assertThat(server.totals()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUploadWithAHigherSequenceNumberIsWaitedForLikeAnyOther(boolean dedup) throws Exception {
    try (StreamingServer server = start(dedup)) {
      server.committedElsewhere(41, 0, List.of(row("id", "a", "ts", 0, "n", 100)));
      server.recordOf(41).setStatus(Status.UPLOADED);
      server.consume(0, 0);
      PinotsConsumerTest.awaitWaiting(server);
      server.addOnlineSegment(server.name(41));
      awaitTotals(server, dedup ? 100L : 101L, 2L);
    }
  }

  @Test
  void aConsumerWhoseEventsALaterSegmentHoldsWaitsToBeSwappedOut() throws Exception {
    try (StreamingServer server = start(false)) {
      MemoryStream.EVENTS.clear();
      server.consume(0, 0);
      server.committedElsewhere(0, 1, List.of(FIRST));
      server.committedElsewhere(1, 2, List.of(row("id", "a", "ts", 1, "n", 3)));
      server.addOnlineSegment(server.name(1));
      MemoryStream.EVENTS.add(FIRST);
      PinotsConsumerTest.awaitWaiting(server);
      server.addOnlineSegment(server.name(0));
      awaitTotals(server, 3L);
    }
  }
}
