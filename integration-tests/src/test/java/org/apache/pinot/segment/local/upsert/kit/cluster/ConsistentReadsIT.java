package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Segments;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query sees each key once, as it was between two events, while rows move between segments. */
class ConsistentReadsIT extends ClusterSuite {
  private static final int KEYS = 500;
  private static final int COMMITS = 4;
  private static final int ANSWERS = 150;
  private static final String MULTI_STAGE = "SET useMultistageEngine=true; ";
  private static final String BUSY_KEY = Events.key(0);

  /**
   * By count of events, the sum of FULL's amounts, that of PARTIAL's, and the time of the busy
   * key's row.
   */
  private final List<long[]> moments = Collections.synchronizedList(new ArrayList<>());

  private final long[] amounts = new long[KEYS];
  private final Random random = new Random(30);
  private final List<String> wrong = new CopyOnWriteArrayList<>();
  private final AtomicInteger answers = new AtomicInteger();
  private final AtomicInteger refusals = new AtomicInteger();
  private long busyTime;

  @Test
  void everyAnswerIsOfOneMomentThroughCommitsReloadsAndKills() {
    Topic topic = topic("reads");
    Stream.of(
            topic.table("full", Merging.FULL),
            topic.table("partial", Merging.PARTIAL),
            topic
                .table("dropping", Merging.FULL)
                .upsert("dropOutOfOrderRecord", true)
                .setting("index.layout", "compact"),
            topic.table("compacted", Merging.FULL).upsert("enableCommitTimeCompaction", true),
            topic
                .table("snapshot", Merging.FULL)
                .upsert("consistencyMode", "SNAPSHOT")
                .upsert("upsertViewRefreshIntervalMs", 200))
        .forEach(spec -> spec.commitEvery(6000).create());
    topic.send(IntStream.range(0, KEYS).mapToObj(this::update).toList());
    topic.awaitModels();
    try (Repeating stream =
            new Repeating(
                Duration.ofMillis(50),
                () ->
                    topic.send(
                        random
                            .ints(50, -KEYS, KEYS)
                            .mapToObj(key -> update(Math.max(0, key)))
                            .toList()));
        Repeating reader =
            new Repeating(Duration.ofMillis(10), () -> topic.tables().forEach(this::judge))) {
      awaitCommitsAndAnswers(topic);
      assertThat(refusals).as("queries that failed while all servers ran").hasValue(0);
      for (Server victim : cluster.servers()) {
        victim.kill();
        cluster.startStoppedServers();
        awaitCommitsAndAnswers(topic);
      }
      Table full = topic.tables().get(0);
      String segment = full.segments().committed().iterator().next();
      for (int i = 0; i < 5; i++) {
        cluster
            .controller()
            .post(
                "/segments/" + full.nameWithType() + "/" + segment + "/reload?forceDownload=true",
                "");
      }
      awaitCommitsAndAnswers(topic);
    }
    System.out.printf(
        "%s answers judged, and %s queries failed, over %d events%n",
        answers, refusals, moments.size());
    assertThat(wrong).isEmpty();
    topic.awaitModels();
  }

  /** Times go up by one, so the highest names the last event that a query has seen. */
  private Event update(int key) {
    int number = moments.size();
    long amount = 1 + random.nextInt(1000);
    long[] last = number == 0 ? new long[3] : moments.get(number - 1);
    busyTime = key == 0 ? Events.START + number : busyTime;
    moments.add(new long[] {last[0] + amount - amounts[key], last[1] + amount, busyTime});
    amounts[key] = amount;
    return new Event(Events.key(key), Events.START + number, "x", amount, false, "e" + number);
  }

  private void awaitCommitsAndAnswers(Topic topic) {
    Segments segments = topic.tables().get(0).segments();
    int commits = segments.committed().size() + COMMITS;
    int enough = answers.get() + ANSWERS;
    Patience.until("enough commits and answers")
        .until(() -> answers.get() >= enough && segments.committed().size() >= commits);
  }

  private void judge(Table table) {
    int sum = table.name().endsWith("partial") ? 1 : 0;
    for (String engine : List.of("", MULTI_STAGE)) {
      judge(
          engine + "SELECT COUNT(*), SUM(amount), MAX(ts) FROM " + table,
          row -> row.get(0).asLong() == KEYS && row.get(1).asLong() == momentAt(row.get(2))[sum]);
      judge(
          engine + "SELECT ts FROM " + table + " WHERE id = '" + BUSY_KEY + "'",
          row -> row.get(0).asLong() == momentAt(row.get(0))[2]);
    }
  }

  private long[] momentAt(JsonNode time) {
    return moments.get((int) (time.asLong() - Events.START));
  }

  private void judge(String sql, Predicate<JsonNode> isRight) {
    JsonNode answer = cluster.answer("SET timeoutMs=10000; " + sql);
    JsonNode rows = answer.at("/resultTable/rows");
    if (!answer.path("exceptions").isEmpty()) {
      refusals.incrementAndGet();
    } else if (rows.size() == 1 && isRight.test(rows.get(0))) {
      answers.incrementAndGet();
    } else {
      wrong.add(Instant.now() + " " + sql + " gave " + rows);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", MULTI_STAGE})
  void aLookupReadsOneSegmentOnTheServerThatHasThePlanMaker(String engine) {
    Topic topic = topic("lookups" + engine.length());
    Table table = topic.table("t", Merging.FULL).create();
    Events events = new Events(31, 100).withoutDeletes();
    for (int round = 0; round < 10; round++) {
      topic.send(events.update(0, 100));
    }
    table.awaitModel();
    table.segments().awaitCommitted(3);
    Map<String, Integer> processed = new HashMap<>();
    for (int i = 0; i < 40; i++) {
      JsonNode answer =
          cluster.answer(
              engine + "SELECT $hostName, ts FROM " + table + " WHERE id = '" + BUSY_KEY + "'");
      assertThat(answer.at("/resultTable/rows")).as("%s", answer).hasSize(1);
      processed.put(
          answer.at("/resultTable/rows/0/0").asText(), answer.path("numSegmentsProcessed").asInt());
    }
    assertThat(processed).containsEntry(cluster.servers().get(0).name(), 1);
  }
}
