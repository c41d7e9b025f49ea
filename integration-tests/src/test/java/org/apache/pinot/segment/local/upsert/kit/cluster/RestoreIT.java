package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Interceptor;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Model;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables go back in time, and consume their streams again. */
class RestoreIT extends ClusterSuite {
  @TempDir Path folder;

  @Test
  void aWrongRuleAndABadBatchAreMendedThroughAKillAtEachStepAndThatIsUndone() {
    cluster.consumingSegmentMode("PROTECTED");
    Topic topic = topic("restored", 2);
    Table table =
        topic.table("rules", Merging.RULES).upsert("enableCommitTimeCompaction", true).create();
    Events events = new Events(110, 100).withHotKeys();
    topic.send(events.next(900));
    table.awaitModel();
    table.reconfigure(
        spec -> spec.upsert("metadataManagerConfigs", Merging.OTHER_RULES.settings()));
    table.segments().forceCommit();
    Instant time = Instant.now();
    table.model().continueWith(Merging.OTHER_RULES);
    topic.send(events.next(700));
    topic.send(new Events(111, 150).fromElsewhere(100, "bad"));
    table.awaitModel();
    table.reconfigure(spec -> spec.upsert("metadataManagerConfigs", Merging.RULES.settings()));
    table.segments().forceCommit();
    table.model().continueWith(Merging.RULES);
    cluster.consumingSegmentMode("RESTRICTED");
    Path saved = folder.resolve("saved");
    Object[] restore = {
      table, "--to", time, "--skip", "startsWith(event_id, 'bad')", "--save", saved, "--yes"
    };

    try (Repeating stream =
        new Repeating(Duration.ofMillis(200), () -> topic.send(events.update(200, 205)))) {
      for (String step :
          List.of(
              "pauseConsumption",
              "POST /v2/segments",
              "POST /segments/.*/reload",
              "PUT /zk/put.*\"finished")) {
        Interceptor.killAfter(step, cluster, "restore", restore);
        assertThat(table.rows())
            .extracting(row -> row.get(0))
            .doesNotHaveDuplicates()
            .hasSizeGreaterThan(80);
      }
      assertThat(Command.on(cluster, "restore", restore).expect(0)).contains("nothing is changed");
    }
    Model right = new Model(Merging.RULES);
    topic.history().stream()
        .filter(event -> !event.eventId().startsWith("bad"))
        .forEach(right::apply);
    table.awaitRows(Table.COLUMNS, right.rows());
    assertThat(Command.on(cluster, "refused", table, "--format", "csv").expect(0))
        .contains("LEFT_OUT,*,100");
    cluster.restartServersTogether();
    table.awaitRows(Table.COLUMNS, right.rows());

    Interceptor.killAfter("POST /v2/segments", cluster, "restore", table, "--undo", saved, "--yes");
    assertThat(Command.on(cluster, "sql", "DELETE FROM " + table, "--yes").err())
        .contains("a restore of", "has not finished");
    Command.on(cluster, "restore", table, "--undo", saved, "--yes").expect(0);
    table.awaitModel();
    topic.send(topic.history().subList(0, 1600));
    topic.send(events.update(0, 100));
    cluster.restartServersTogether();
    table.awaitModel();
  }

  @Test
  void itNamesTheEarliestTimeThatTheTopicStillAllows() {
    Topic topic = topic("trimmed");
    Table table = topic.table("full", Merging.FULL).create();
    Events events = new Events(112, 50);
    topic.send(events.next(100));
    table.awaitModel();
    Instant time = Instant.now();
    topic.send(events.next(900));
    table.awaitModel();
    cluster.kafka().deleteBefore(topic.name(), 0, 450);

    Command refused = Command.on(cluster, "restore", table, "--to", time, "--yes");
    refused.expect(1);
    assertThat(refused.err()).contains("the topic no longer has offset 0");
    String earliest =
        StringUtils.substringAfter(refused.err(), "The earliest time that works is ").strip();
    assertThat(
            Command.on(
                    cluster,
                    "restore",
                    table,
                    "--to",
                    earliest,
                    "--save",
                    folder.resolve("old"),
                    "--yes")
                .expect(0))
        .contains("offsets {0=600}");
    table.awaitModel();
  }
}
