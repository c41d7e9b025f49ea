package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.apache.pinot.spi.config.table.HashFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Pinot's upsert features, in its default RESTRICTED mode. */
class FeaturesIT extends ClusterSuite {
  private static final long DAY = Duration.ofDays(1).toMillis();

  @Execution(CONCURRENT)
  @ParameterizedTest
  @EnumSource(names = {"FULL", "PARTIAL", "RULES"})
  void updatesDeletesAndLateEventsGiveTheModelsRowsOnBothEngines(Merging merging) {
    Topic topic = topic("engines_" + merging.ordinal(), 2);
    Table table =
        merging.needsKit()
            ? topic.table("rules", merging).create()
            : besideStock(topic, merging, spec -> {});
    topic.send(new Events(10, 200).next(1500));

    topic.awaitModels();

    table.segments().awaitCommitted(4);
    for (Table each : topic.tables()) {
      eventually(
          "skipUpsert shows every event", () -> assertThat(each.storedRows()).isEqualTo(1500));
      String multiStage = "SET useMultistageEngine=true; ";
      Table.assertSameRows(
          "The multi-stage engine",
          cluster.query(multiStage + "SELECT " + Table.COLUMNS + " FROM " + each + " LIMIT 1000"),
          each.model().rows());
      assertThat(
              cluster.count(
                  multiStage
                      + "SELECT COUNT(*) FROM %s a JOIN %<s b ON a.id = b.id".formatted(each)))
          .isEqualTo(each.model().rows().size());
    }
  }

  @Execution(CONCURRENT)
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
  void hashFunctionKeepsKeysApart(HashFunction function) {
    Topic topic = topic("hash_" + function.name().toLowerCase(Locale.ROOT));
    besideStock(topic, Merging.FULL, spec -> spec.upsert("hashFunction", function));
    topic.send(new Events(11, 200).next(500));

    topic.awaitModels();
  }

  @Execution(CONCURRENT)
  @Test
  void aSortedColumnDoesNotDecideBetweenEqualTimes() {
    Topic topic = topic("sorted");
    Table table =
        topic
            .table("t", Merging.FULL)
            .set("/tableIndexConfig", "sortedColumn", List.of("name"))
            .commitEvery(100)
            .create();
    topic.send(
        IntStream.range(0, 100)
            .mapToObj(
                i ->
                    new Event(
                        Events.key(i % 10), Events.START, "name-" + (999 - i), i, false, "e" + i))
            .toList());
    table.segments().awaitCommitted(1);
    table.awaitModel();
  }

  @Execution(CONCURRENT)
  @Test
  void pauselessConsumptionGivesTheModelsRows() {
    Topic topic = topic("pauseless");
    Consumer<TableSpec> pauseless =
        spec ->
            spec.set("/ingestionConfig/streamIngestionConfig", "pauselessConsumptionEnabled", true)
                .set("/segmentsConfig", "peerSegmentDownloadScheme", "http");
    besideStock(topic, Merging.FULL, pauseless);
    topic
        .table("compacted", Merging.FULL)
        .with(pauseless)
        .upsert("enableCommitTimeCompaction", true)
        .create();
    topic.table("rules", Merging.RULES).with(pauseless).create();
    topic.send(new Events(12, 200).next(1000));

    topic.awaitModels();
    topic.tables().forEach(table -> table.segments().awaitCommitted(3));
    topic.awaitModels();
  }

  @Execution(CONCURRENT)
  @Test
  void anOfflineTableKeepsTheNewestRowOfItsSegments() throws Exception {
    for (String manager : List.of(Server.KIT, Server.STOCK)) {
      Table table =
          new TableSpec(
                  cluster, manager.equals(Server.KIT) ? "offline" : "offline_stock", Merging.FULL)
              .upsert("metadataManagerClass", manager)
              .set(
                  "/tableIndexConfig/segmentPartitionConfig/columnPartitionMap",
                  "id",
                  Map.of("functionName", "Murmur", "numPartitions", 1))
              .create();
      Events events = new Events(13, 100).inOrder();
      List<List<Event>> batches = List.of(events.next(150), events.next(150), events.next(50));
      for (int batch : new int[] {1, 0, 2}) {
        table.segments().upload(table.segments().build("batch_" + batch, batches.get(batch)));
        batches.get(batch).forEach(table.model()::apply);
      }

      table.awaitModel();
    }
  }

  @Execution(CONCURRENT)
  @Test
  void aHybridTableJoinsItsOfflineHistoryToItsUpserts() throws Exception {
    Topic topic = topic("hybrid");
    Table realtime = topic.table("orders", Merging.FULL).create();
    Table offline =
        new TableSpec(cluster, realtime.name(), Merging.FULL)
            .with(spec -> spec.config().remove("upsertConfig"))
            .create();
    Event history = new Event("history", Events.START - 9 * DAY, "old", 1, false, "h1");
    // Pinot puts the time boundary a day before the last offline row, and so hides that row.
    Event pastTheBoundary = new Event("boundary", Events.START - 5 * DAY, "old", 2, false, "h2");
    offline
        .segments()
        .upload(offline.segments().build("history", List.of(history, pastTheBoundary)));
    topic.send(new Events(14, 100).next(500));

    realtime.model().apply(history);
    eventually(
        "both halves answer",
        () ->
            Table.assertSameRows(
                "The hybrid table",
                cluster.query("SELECT " + Table.COLUMNS + " FROM " + realtime + " LIMIT 1000"),
                realtime.model().rows()));
    assertThat(cluster.servers()).allMatch(server -> server.runsOnKit(realtime.nameWithType()));
  }
}
