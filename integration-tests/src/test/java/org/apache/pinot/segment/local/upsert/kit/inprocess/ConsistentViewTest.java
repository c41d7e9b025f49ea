package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queries that run while rows move from one segment to another. */
class ConsistentViewTest {
  @TempDir Path directory;

  private static TestTable definition(String consistencyMode) {
    return new TestTable("FULL", "id STRING", "ts LONG").upsert("consistencyMode", consistencyMode);
  }

  /** A query can pick its segments after Pinot tracks a new one and before it registers it. */
  @ParameterizedTest
  @CsvSource({"SYNC,true", "SYNC,false", "SNAPSHOT,true", "SNAPSHOT,false"})
  void rowsStayPutWhileAQueryHoldsOnlyTheOldSegment(String mode, boolean replaces)
      throws InterruptedException {
    TestTable definition = definition(mode);
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 1);
      String name = table.commit();
      IndexSegment old = table.segments().get(0);
      ImmutableSegment copy =
          new SegmentFactory(definition.kit(), definition.schema(), directory).load(name);
      PartitionUpsertMetadataManager partition = table.partitionManager();
      partition.trackSegmentForUpsertView(copy);
      Thread loader =
          new Thread(
              replaces
                  ? () -> partition.replaceSegment(copy, old)
                  : () -> partition.addSegment(copy));

      table.tableManager().lockForSegmentContexts();
      try {
        loader.start();
        while (loader.isAlive() && loader.getState() != Thread.State.WAITING) {
          Thread.yield();
        }
        assertThat(old.getValidDocIds().contains(0)).isTrue();
      } finally {
        table.tableManager().unlockForSegmentContexts();
        loader.join();
      }

      assertThat(old.getValidDocIds().contains(0)).isFalse();
      assertThat(copy.getValidDocIds().contains(0)).isTrue();
      copy.offload();
      copy.destroy();
    }
  }

  @Test
  void theCountHoldsWhileOtherThreadsConsumeAndReload() {
    try (EmbeddedTable table = definition("SYNC").open(directory)) {
      IntStream.range(0, 50).forEach(key -> send(table, "id", "k" + key, "ts", 0));
      String first = table.commit();
      CompletableFuture<Void> work =
          CompletableFuture.allOf(
              CompletableFuture.runAsync(
                  () ->
                      IntStream.range(1, 2000)
                          .forEach(i -> send(table, "id", "k" + i % 25, "ts", i))),
              CompletableFuture.runAsync(
                  () -> IntStream.range(0, 200).forEach(i -> table.reload(first))));
      Set<Integer> counts = new HashSet<>();
      do {
        counts.add(table.rows().size());
      } while (!work.isDone());
      work.join();
      assertThat(counts).containsExactly(50);
    }
  }
}
