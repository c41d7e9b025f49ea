package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A query sees each key once, while its row moves between segments. */
class ConsistentReadsIT extends ClusterSuite {
  private static final int KEYS = 500;
  private static final int COMMITS = 6;
  private static final int QUERIES = 300;

  @Execution(CONCURRENT)
  @ParameterizedTest
  @CsvSource({"SYNC, FULL", "SNAPSHOT, FULL", "SYNC, RULES", "SNAPSHOT, RULES"})
  void theCountNeverMoves(String mode, Merging merging) {
    Topic topic = topic("reads_" + mode.toLowerCase(Locale.ROOT) + merging.ordinal());
    Table table =
        topic
            .table("t", merging)
            .upsert("consistencyMode", mode)
            .upsert("upsertViewRefreshIntervalMs", 200)
            .commitEvery(700)
            .create();
    Events events = new Events(30, KEYS).withoutDeletes();
    topic.send(events.update(0, KEYS));
    table.awaitModel();

    List<Long> counts = new CopyOnWriteArrayList<>();
    try (Repeating stream =
            new Repeating(Duration.ofMillis(50), () -> topic.send(events.next(10)));
        Repeating reader =
            new Repeating(
                Duration.ofMillis(20),
                () -> counts.add(cluster.count("SELECT COUNT(*) FROM " + table)))) {
      Patience.until("enough commits and queries")
          .until(() -> counts.size() >= QUERIES && table.segments().committed().size() >= COMMITS);
    }

    assertThat(new TreeSet<>(counts))
        .as("the counts of %d queries", counts.size())
        .containsExactly((long) KEYS);
    table.awaitModel();
  }
}
