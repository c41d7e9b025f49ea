package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Steps of a pipeline that may run twice. */
class PipelinesIT extends ClusterSuite {
  @Execution(CONCURRENT)
  @Test
  void resendingAWholeTopicChangesNothing() {
    Topic topic = topic("resent", 2);
    besideStock(topic, Merging.FULL, spec -> {});
    topic.table("rules", Merging.RULES).upsert("enableCommitTimeCompaction", true).create();
    Events events = new Events(70, 150).withoutDeletes();
    topic.send(events.next(900));
    topic.awaitModels();

    // The models are not told, so they hold the rows from before.
    cluster.kafka().send(topic.history().stream().map(event -> event.toRecord(topic.name())));

    // New keys, so that their rows show that each partition has been read to its end.
    topic.send(events.update(150, 170));
    topic.awaitModels();
  }

  @Execution(CONCURRENT)
  @Test
  void uploadingABackfillTwiceGivesTheRowsOfOnce() throws Exception {
    Topic topic = topic("backfilled");
    besideStock(topic, Merging.FULL, spec -> {});
    Events events = new Events(71, 100).inOrder();
    topic.send(events.next(350));
    topic.awaitModels();
    List<Event> backfill = events.update(50, 150);

    for (Table table : topic.tables()) {
      File segment = table.segments().build(backfillName(table), backfill);
      table.segments().upload(segment);
      backfill.forEach(table.model()::apply);
      table.awaitModel();
      table.segments().upload(segment);
      table.awaitModel();
    }
    topic.send(events.update(40, 60));
    topic.awaitModels();
    for (Table table : topic.tables()) {
      // A job that runs again builds the segment anew; here it also has one more row.
      List<Event> again =
          Stream.concat(backfill.stream(), events.update(200, 201).stream()).toList();
      table.segments().upload(table.segments().build(backfillName(table), again));
      again.forEach(table.model()::apply);

      table.awaitModel();
      assertThat(table.storedRows()).isEqualTo(350 + 20 + again.size());
    }
  }

  /** The third part of the name is the Kafka partition of the segment's keys. */
  private static String backfillName(Table table) {
    return "backfill__" + table + "__0__20251009T0000Z__1";
  }

  @Execution(CONCURRENT)
  @Test
  void aPollFindsTheRowThatALateEventChangedAndNotARepeatsRow() {
    Topic topic = topic("polled");
    Table table =
        topic
            .table("rules", Merging.RULES)
            .column("changed_at", "LONG")
            .setting("merge.changed_at", "max")
            .stream("stream.kafka.metadata.populate", "true")
            .set(
                "/ingestionConfig",
                "transformConfigs",
                List.of(
                    Map.of(
                        "columnName",
                        "changed_at",
                        "transformFunction",
                        "\"__metadata$recordTimestamp\"")))
            .create();
    Event repeated = new Event("b", Events.START, "x", 1, false, "e2");
    topic.send(List.of(new Event("a", Events.START + 9, "x", 1, false, "e1"), repeated));
    topic.awaitModels();
    long mark = cluster.count("SELECT CAST(MAX(changed_at) AS LONG) FROM " + table);

    topic.send(List.of(repeated, new Event("a", Events.START, "x", 5, false, "e3")));

    topic.awaitModels();
    assertThat(cluster.query("SELECT id, amount, ts FROM " + table + " WHERE changed_at > " + mark))
        .containsExactly(List.of("a", "6", "" + (Events.START + 9)));
  }

  @Execution(CONCURRENT)
  @Test
  void abortedTransactionsStayInvisible() {
    Topic topic = topic("transactional");
    Consumer<TableSpec> readCommitted =
        spec -> spec.stream("stream.kafka.isolation.level", "read_committed");
    besideStock(topic, Merging.FULL, readCommitted);
    topic.table("rules", Merging.RULES).with(readCommitted).create();
    Events events = new Events(73, 100);

    try (KafkaProducer<String, String> producer =
        cluster.kafka().newProducer(Map.of("transactional.id", topic.name()))) {
      producer.initTransactions();
      for (int transaction = 0; transaction < 7; transaction++) {
        List<Event> batch = events.next(120);
        producer.beginTransaction();
        batch.forEach(event -> producer.send(event.toRecord(topic.name())));
        producer.flush();
        if (transaction % 2 == 0) {
          producer.commitTransaction();
          topic.sent(batch);
        } else {
          producer.abortTransaction();
        }
      }
    }

    topic.awaitModels();
    assertThat(topic.tables())
        .allSatisfy(table -> assertThat(table.storedRows()).isEqualTo(4 * 120));
  }
}
