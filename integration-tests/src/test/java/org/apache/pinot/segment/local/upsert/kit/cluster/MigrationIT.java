package org.apache.pinot.segment.local.upsert.kit.cluster;

import java.time.Duration;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;

/** The steps of docs/migrating.md, docs/changing-rules.md and docs/upgrading.md. */
class MigrationIT extends ClusterSuite {
  private final Events events = new Events(60, 200);
  private Topic topic;

  @Test
  void tablesMoveToTheKitChangeTheirRulesAndGoBack() {
    cluster.consumingSegmentMode("PROTECTED");
    topic = topic("moving");
    List<Table> plain =
        List.of(
            topic
                .table("full", Merging.FULL)
                .onStock()
                .upsert("snapshot", "ENABLE")
                .upsert("preload", "ENABLE")
                .create(),
            topic.table("partial", Merging.PARTIAL).onStock().create());
    Table ruled = topic.table("rules", Merging.RULES).create();
    sendAndCompare(700);

    plain.forEach(
        table -> table.reconfigure(spec -> spec.upsert("metadataManagerClass", Server.KIT)));
    ruled.segments().pause();
    ruled.changeMerging(Merging.OTHER_RULES);
    restartOneByOneWithTheSameRowsThroughout();
    ruled.segments().resume();
    sendAndCompare(400);

    plain.forEach(table -> table.reconfigure(TableSpec::onStock));
    ruled.segments().pause();
    ruled.changeMerging(Merging.PARTIAL);
    ruled.reconfigure(TableSpec::onStock);
    restartOneByOneWithTheSameRowsThroughout();
    ruled.segments().resume();
    sendAndCompare(400);
  }

  private void sendAndCompare(int count) {
    topic.send(events.next(count));
    topic.awaitModels();
  }

  private void restartOneByOneWithTheSameRowsThroughout() {
    try (Repeating reader =
        new Repeating(
            Duration.ofMillis(300),
            () ->
                topic
                    .tables()
                    .forEach(
                        table ->
                            Table.assertSameRows(
                                table + " during the restart",
                                cluster.query(
                                    "SELECT " + Table.COLUMNS + " FROM " + table + " LIMIT 1000"),
                                table.model().rows())))) {
      for (Server server : cluster.servers()) {
        server.restart();
        topic.tables().forEach(table -> table.awaitRows(Table.COLUMNS, table.model().rows()));
      }
    }
    topic.awaitModels();
  }
}
