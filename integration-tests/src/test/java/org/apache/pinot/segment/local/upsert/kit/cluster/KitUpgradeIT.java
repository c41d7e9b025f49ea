package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The changelog's steps from 0.2.0, whose archive KIT_PREVIOUS_ARCHIVE names. */
@EnabledIfEnvironmentVariable(named = "PINOT_HOME", matches = ".+")
@EnabledIfEnvironmentVariable(named = "KIT_PREVIOUS_ARCHIVE", matches = ".+")
class KitUpgradeIT extends ClusterSuite {
  @AfterEach
  void leaveTheClusterOnThisKit() {
    cluster.dropTables();
    cluster.servers().stream()
        .filter(Server::runsOtherKit)
        .forEach(server -> server.changeKit(null));
  }

  @Test
  void aPausedTableKeepsItsRowsAndIdsThroughARollingUpgrade() {
    cluster.dropTables();
    cluster.consumingSegmentMode("PROTECTED");
    cluster
        .servers()
        .forEach(server -> server.changeKit(Path.of(System.getenv("KIT_PREVIOUS_ARCHIVE"))));
    Topic topic = topic("kit_upgrade");
    Table table =
        topic.table("t", Merging.BY_TIME).upsert("enableCommitTimeCompaction", true).create();
    Events events = new Events(80, 30).withoutDeletes().inOrder().withHotKeys();
    topic.send(events.next(2000));
    table.awaitModel();

    table.segments().pause();
    List<Event> old = List.copyOf(topic.history());
    for (Server server : cluster.servers()) {
      assertThat(server.log().linesWith("Pinot Upsert Kit 0.2.0 runs table")).isNotEmpty();
      server.changeKit(null);
      table.awaitRows(Table.COLUMNS, table.model().rows());
    }
    table.segments().resume();

    for (int round = 0; round < 2; round++) {
      topic.send(events.next(700));
      topic.send(List.copyOf(topic.history()));
      topic.send(events.update(0, 30));
      table.awaitModel();
    }
    long forgotten =
        old.stream()
            .collect(Collectors.groupingBy(Event::id, Collectors.counting()))
            .values()
            .stream()
            .mapToLong(count -> Math.max(0, count - 100))
            .sum();
    for (Server server : cluster.servers()) {
      assertThat(server.jmx().gauges("upsertKitLateEventsUnverifiable." + table.nameWithType()))
          .as("repeats whose ids 0.2.0 had forgotten are set aside")
          .singleElement()
          .matches(count -> forgotten > 0 && count >= forgotten);
    }
  }
}
