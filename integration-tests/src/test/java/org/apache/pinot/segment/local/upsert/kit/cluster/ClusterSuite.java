package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Cluster;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.PinotSource;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.SharedCluster;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** What the cluster tests share. Each class finds running servers and no tables. */
@ExtendWith({PinotSource.class, SharedCluster.class})
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ClusterSuite {
  Cluster cluster;

  @BeforeAll
  void join(Cluster shared) {
    cluster = shared;
  }

  @AfterAll
  void leaveTheClusterAsItWas() {
    cluster.startStoppedServers();
    cluster.consumingSegmentMode("RESTRICTED");
    cluster.dropTables();
  }

  Topic topic(String name) {
    return new Topic(cluster, name, 1);
  }

  Topic topic(String name, int partitions) {
    return new Topic(cluster, name, partitions);
  }

  /** Sends a few events at a time, until it is closed. */
  static Repeating streaming(Events events, Topic... topics) {
    return new Repeating(
        Duration.ofMillis(200),
        () -> {
          List<Event> some = events.next(5);
          Stream.of(topics).forEach(topic -> topic.send(some));
        });
  }

  static boolean readsThetaSketches(Server server) {
    return Integer.parseInt(server.jmx().property("java.specification.version")) <= 21
        || server.release().has(Feature.THETA_ON_NEW_JAVA);
  }

  /** Reads the log, because Pinot's debug API leaves out a replica whose consumer has stopped. */
  static void awaitStoppedConsumer(Server server, Table table, String error) {
    eventually(
        server.name() + " reports on " + table,
        () -> {
          assertThat(server.log().linesWith(table + "__", "Exception while in work")).isNotEmpty();
          assertThat(server.log().linesWith(error)).isNotEmpty();
        });
  }

  /** Makes the table on the kit and on stock, and returns the first. */
  static Table besideStock(Topic topic, Merging merging, Consumer<TableSpec> options) {
    String name = merging.name().toLowerCase(Locale.ROOT);
    topic.table(name + "_stock", merging).onStock().with(options).create();
    return topic.table(name, merging).with(options).create();
  }
}
