package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Json;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Pinot allows on a PARTIAL table only in its PROTECTED mode. */
class ProtectedModeIT extends ClusterSuite {
  @BeforeAll
  void protect() {
    cluster.consumingSegmentMode("PROTECTED");
  }

  /** The replicas stop at different offsets, so one of them catches up or takes rows back. */
  @Execution(CONCURRENT)
  @ParameterizedTest
  @ValueSource(strings = {"DEFAULT", "DOWNLOAD"})
  void forceCommitsWhileEventsStreamLoseAndRepeatNothing(String completion) {
    Topic topic = topic("forced_" + completion.toLowerCase(Locale.ROOT));
    for (Merging merging : List.of(Merging.PARTIAL, Merging.RULES)) {
      topic
          .table("m" + merging.ordinal(), merging)
          .commitEvery(100_000)
          .set("/segmentsConfig/completionConfig", "completionMode", completion)
          .create();
    }
    Events events = new Events(20, 300);
    topic.send(events.next(300));
    topic.awaitModels();

    try (Repeating stream =
        new Repeating(Duration.ofMillis(10), () -> topic.send(events.next(2)))) {
      for (int round = 0; round < 2; round++) {
        topic.tables().forEach(table -> table.segments().forceCommit());
      }
    }

    topic.awaitModels();
  }

  @Execution(CONCURRENT)
  @Test
  void aColumnAddedToTheSchemaMergesAfterAReload() {
    Topic topic = topic("evolving");
    Table table = topic.table("rules", Merging.RULES).create();
    Events events = new Events(21, 100).withoutDeletes();
    topic.send(events.update(0, 100));
    topic.send(events.next(300));
    table.awaitModel();

    cluster
        .controller()
        .put("/schemas/" + table.name(), table.spec().column("city", "STRING").schema());
    Set<String> consuming = table.segments().inState("CONSUMING");
    table.segments().reload();
    eventually(
        "the reload commits the consuming segment",
        () -> assertThat(table.segments().committed()).containsAll(consuming));
    table.segments().awaitSettled();
    table.awaitModel();

    List<Event> moved = events.update(0, 10);
    cluster
        .kafka()
        .send(
            moved.stream()
                .map(
                    event ->
                        new ProducerRecord<>(
                            topic.name(),
                            ((ObjectNode) Json.of(event.columns()))
                                .put("city", "Oslo")
                                .toString())));
    topic.sent(moved);
    topic.send(events.update(0, 100));
    table.awaitModel();
    table.awaitRows(
        "id, city",
        IntStream.range(0, 100)
            .mapToObj(key -> List.of(Events.key(key), key < 10 ? "Oslo" : "null"))
            .collect(Collectors.toSet()));
  }
}
