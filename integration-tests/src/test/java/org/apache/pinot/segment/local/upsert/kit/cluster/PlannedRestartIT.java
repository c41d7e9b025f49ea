package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;

/** A server that is stopped and started takes its index from an image. */
class PlannedRestartIT extends ClusterSuite {
  @Test
  void aReplicaStartsFromItsImagesAndTakesInWhatWasCommittedMeanwhile() throws IOException {
    Topic topic = topic("planned", 2);
    topic
        .table("full", Merging.FULL)
        .setting("index.layout", "compact")
        .upsert("preload", "ENABLE")
        .upsert("snapshot", "ENABLE")
        .create();
    topic.table("rules", Merging.RULES).upsert("enableCommitTimeCompaction", true).create();
    Events events = new Events(24, 400);
    topic.send(events.next(2000));
    topic.awaitModels();
    topic.tables().forEach(table -> table.segments().awaitCommitted(4));

    for (Server server : cluster.servers()) {
      server.stop();
      assertThat(server.images("planned_")).hasSize(4);
      int committed = topic.tables().get(0).segments().committed().size();
      topic.send(events.next(1000));
      eventually(
          "the other replica commits",
          () ->
              assertThat(topic.tables().get(0).segments().committed())
                  .hasSizeGreaterThan(committed));

      cluster.startStoppedServers();
      topic.send(events.next(300));

      topic.awaitModels();
      assertThat(server.log().linesWith("Read the index image")).hasSize(4);
      assertThat(server.log().linesWith("by the index image")).hasSizeGreaterThanOrEqualTo(8);
      assertThat(server.images("planned_")).isEmpty();
    }
  }
}
