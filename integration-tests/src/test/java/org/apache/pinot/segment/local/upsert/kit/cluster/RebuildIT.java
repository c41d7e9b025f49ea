package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Interceptor;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** New tables take over from old ones, while events stream. */
class RebuildIT extends ClusterSuite {
  @TempDir Path folder;

  @Test
  void twoPartitionsBecomeFourWithAKillAtEachStep() throws IOException {
    Topic two = topic("narrow", 2);
    Table old =
        two.table("rules", Merging.BY_TIME).upsert("enableCommitTimeCompaction", true).create();
    Events events = new Events(90, 150).withHotKeys();
    List<Event> history = events.next(3000);
    two.send(history);
    old.awaitModel();
    Topic four = topic("wide", 4);
    four.sent(history);
    TableSpec spec = four.table("rules", Merging.BY_TIME);
    Object[] arguments = {old, "--into", spec.save(folder), "--switch", "payments"};
    Table rebuilt = spec.adopt();

    try (Repeating stream = streaming(events, two, four)) {
      for (String step :
          List.of(
              "POST /tables ",
              "narrow_rules_REALTIME/pauseConsumption",
              "POST /v2/segments",
              "DELETE /segments",
              "PUT /zk/put.*words\\.rebuild\":\"\\w",
              "PUT /zk/put.*\"finished")) {
        Interceptor.killAfter(step, cluster, "rebuild", arguments);
      }
      assertThat(Command.on(cluster, "rebuild", arguments).expect(0))
          .contains(" 0 differ", "payments now stands for wide_rules_REALTIME");
    }
    four.send(history.subList(0, 1000));
    four.send(new Events(91, 150).withHotKeys().fromElsewhere(300, "late"));
    rebuilt.awaitModel();
    old.awaitModel();
    Table.assertSameRows(
        "The logical table",
        cluster.query("SELECT " + Table.COLUMNS + " FROM payments LIMIT 1000"),
        rebuilt.model().rows());
    Command.on(cluster, "verify", rebuilt).expect(0);
  }

  @Test
  void aStockTableMovesOntoRulesWithNoGapAndNoDoubleCount() throws IOException {
    Topic topic = topic("stock", 2);
    Table old = topic.table("before", Merging.PARTIAL).onStock().create();
    Events events = new Events(92, 100).inOrder();
    topic.send(events.next(1500));
    old.awaitModel();
    TableSpec spec = topic.table("after", Merging.RULES).column("region", "STRING");

    assertThat(
            Command.on(
                    cluster,
                    "rebuild",
                    old,
                    "--into",
                    topic.table("max", Merging.OTHER_RULES).save(folder.resolve("max")))
                .expect(1))
        .contains("needs --force: 'amount' was merged by increment");
    assertThat(
            Command.on(cluster, "rebuild", old, "--into", spec.save(folder), "--dry-run").expect(0))
        .contains("would get 100 keys");
    try (Repeating stream = streaming(events, topic)) {
      Command.on(cluster, "rebuild", old, "--into", folder).expect(0);
    }

    spec.adopt().awaitModel();
    old.awaitModel();
  }

  @Test
  void aNewTopicThatLacksEventsShowsInTheComparison() throws IOException {
    Topic first = topic("left", 1);
    Table old = first.table("full", Merging.FULL).create();
    Events events = new Events(93, 50).inOrder().withoutDeletes();
    first.send(events.next(200));
    old.awaitModel();
    TableSpec spec = topic("right", 3).table("full", Merging.FULL);

    Command run =
        Interceptor.after(
            "POST /v2/segments",
            tool -> first.send(events.update(0, 7)),
            cluster,
            "rebuild",
            old,
            "--into",
            spec.save(folder),
            "--switch",
            "never");

    assertThat(run.expect(1)).contains("7 differ").doesNotContain("now stands for");
  }
}
