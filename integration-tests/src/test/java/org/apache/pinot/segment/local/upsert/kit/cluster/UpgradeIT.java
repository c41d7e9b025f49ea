package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Cluster;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Servers move from one release of Pinot to the next, one at a time, under the same kit. */
@EnabledIfEnvironmentVariable(named = "PINOT_HOME", matches = ".+")
@EnabledIfEnvironmentVariable(named = "PINOT_NEXT_HOME", matches = ".+")
class UpgradeIT {
  private static final int STILL_KEYS = 100;
  private static final int BUSY_KEYS = 2000;

  private final Path nextPinot = Path.of(System.getenv("PINOT_NEXT_HOME"));
  private final Path nextJava =
      Path.of(System.getProperty("cluster.nextJavaHome", System.getProperty("java.home")));

  @Test
  void aStreamingTableKeepsItsRowsAndSketches() throws IOException {
    try (Cluster cluster = Cluster.withServersToUpgrade(nextPinot, nextJava)) {
      Topic topic = new Topic(cluster, "upgraded", 1);
      Table table =
          topic
              .table("rules", Merging.RULES)
              .column("theta", "BYTES")
              .setting("merge.theta", "theta_union")
              .upsert("snapshot", "ENABLE")
              .upsert("preload", "ENABLE")
              .set("/tableIndexConfig", "noDictionaryColumns", List.of("theta"))
              .set(
                  "/ingestionConfig",
                  "transformConfigs",
                  List.of(
                      Map.of(
                          "columnName", "theta", "transformFunction", "toThetaSketch(event_id)")))
              .create();
      Events events = new Events(70, BUSY_KEYS).withoutDeletes();
      topic.send(events.update(BUSY_KEYS, BUSY_KEYS + STILL_KEYS));
      topic.send(events.update(BUSY_KEYS, BUSY_KEYS + STILL_KEYS));
      table.awaitModel();
      Set<List<String>> still = table.model().rows();
      topic.send(events.next(2000));
      awaitRowsAndSketches(topic, table);

      for (Server server : cluster.servers()) {
        PinotRelease before = server.release();
        try (Repeating stream =
                new Repeating(Duration.ofMillis(100), () -> topic.send(events.next(10)));
            Repeating reader =
                new Repeating(
                    Duration.ofMillis(300), () -> assertUnchanged(still, cluster, table))) {
          server.upgradeTo(nextPinot, nextJava);
        }
        assertThat(server.release()).isGreaterThan(before);
        topic.send(events.next(700));
        awaitRowsAndSketches(topic, table);
      }
    }
  }

  /** Only the rows of keys that get no events can be known while events stream. */
  private static void assertUnchanged(Set<List<String>> still, Cluster cluster, Table table) {
    String keys =
        still.stream().map(row -> "'" + row.get(0) + "'").collect(Collectors.joining(","));
    Table.assertSameRows(
        table + " during the upgrade",
        cluster.query(
            "SELECT "
                + Table.COLUMNS
                + " FROM "
                + table
                + " WHERE id IN ("
                + keys
                + ") LIMIT 1000"),
        still);
  }

  private static void awaitRowsAndSketches(Topic topic, Table table) {
    table.awaitModel();
    table.awaitRows(
        "id, DISTINCTCOUNTTHETASKETCH(theta)",
        "GROUP BY 1, 2",
        topic.history().stream()
            .collect(Collectors.groupingBy(Event::id, Collectors.counting()))
            .entrySet()
            .stream()
            .map(key -> List.of(key.getKey(), key.getValue().toString()))
            .collect(Collectors.toSet()));
  }
}
