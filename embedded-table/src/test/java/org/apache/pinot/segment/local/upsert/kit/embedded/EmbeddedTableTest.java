package org.apache.pinot.segment.local.upsert.kit.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.Enablement;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class EmbeddedTableTest {
  private static final long T0 = 1_700_000_000_000L;

  @TempDir Path directory;

  private static Schema.SchemaBuilder schema() {
    return new Schema.SchemaBuilder()
        .setSchemaName("t")
        .addSingleValueDimension("id", DataType.STRING)
        .addSingleValueDimension("gone", DataType.BOOLEAN)
        .addMultiValueDimension("tags", DataType.STRING)
        .addMetric("n", DataType.LONG)
        .addDateTime("ts", DataType.LONG, "EPOCH|MILLISECONDS", "1:MILLISECONDS")
        .setPrimaryKeyColumns(List.of("id"));
  }

  private static TableConfig config(TableType type, UpsertConfig upsert) {
    TableConfigBuilder builder =
        new TableConfigBuilder(type)
            .setTableName("t")
            .setTimeColumnName("ts")
            .setNullHandlingEnabled(true);
    if (type == TableType.REALTIME) {
      builder.setStreamConfigs(
          Map.of(
              "streamType", "kafka",
              "stream.kafka.topic.name", "t",
              "stream.kafka.decoder.class.name", "unused",
              "realtime.segment.flush.threshold.rows", "3"));
    }
    return builder.setUpsertConfig(upsert).build();
  }

  private static UpsertConfig full() {
    UpsertConfig upsert = new UpsertConfig(UpsertConfig.Mode.FULL);
    upsert.setDeleteRecordColumn("gone");
    return upsert;
  }

  private static UpsertConfig summing() {
    UpsertConfig upsert = new UpsertConfig(UpsertConfig.Mode.PARTIAL);
    upsert.setPartialUpsertStrategies(Map.of("n", UpsertConfig.Strategy.INCREMENT));
    return upsert;
  }

  private EmbeddedTable open(UpsertConfig upsert) {
    return EmbeddedTable.open(config(TableType.REALTIME, upsert), schema().build(), directory);
  }

  private static Map<String, Object> row(String id, long time, long n) {
    return Map.of("id", id, "ts", T0 + time, "n", n);
  }

  private static Map<String, Object> delete(String id, long time) {
    return Map.of("id", id, "ts", T0 + time, "gone", true);
  }

  @ParameterizedTest
  @EnumSource(UpsertConfig.ConsistencyMode.class)
  void rowsSurviveCommitsReloadsAndRestarts(UpsertConfig.ConsistencyMode mode) {
    UpsertConfig upsert = full();
    upsert.setConsistencyMode(mode);
    try (EmbeddedTable table = open(upsert)) {
      table.ingest(row("a", 1, 1));
      table.ingest(row("b", 1, 2));
      table.ingest(row("c", 1, 3));
      String first = table.commit();
      table.ingest(row("a", 2, 4));
      table.ingest(delete("c", 2));
      String second = table.commit();
      table.commit();
      table.ingest(row("d", 1, 5));
      table.reload(first);
      table.restart(List.of(second, EmbeddedTable.SWEEP, first));

      assertThat(table.rows()).containsExactly(row("b", 1, 2), row("a", 2, 4), row("d", 1, 5));
      assertThat(table.rows(Map.of("skipUpsert", "true"))).hasSize(6);
      assertThat(table.validRowsWith(Map.of("id", "c"))).containsExactly(delete("c", 2));
      assertThat(table.keyCount()).isEqualTo(4);
      assertThat(table.query("select count(*), SUM(N) from T").getRows().get(0))
          .containsExactly(3L, 11.0);

      table.drop(first);
      assertThat(table.rows()).containsExactly(row("a", 2, 4), row("d", 1, 5));
    }
  }

  @Test
  void aBadEventIsRefusedWithItsReason() {
    try (EmbeddedTable table = open(full())) {
      IngestResult result = table.ingest(Map.of("id", "a", "ts", T0, "n", "many"));
      assertThat(result.reason()).contains("column: n", "many");
      assertThat(table.rows()).isEmpty();
    }
  }

  @Test
  void anErrorStopsTheConsumerAndCostsNoEvent() {
    AtomicBoolean failing = new AtomicBoolean(true);
    Object id =
        new Object() {
          @Override
          public String toString() {
            if (failing.getAndSet(false)) {
              throw new OutOfMemoryError("test");
            }
            return "b";
          }
        };
    try (EmbeddedTable table = open(full())) {
      table.ingest(row("a", 1, 1));
      assertThatThrownBy(() -> table.ingest(Map.of("id", id, "ts", T0 + 1, "n", 2)))
          .isInstanceOf(OutOfMemoryError.class);
      assertThatThrownBy(() -> table.ingest(row("c", 1, 1))).hasMessageContaining("abort");
      table.abort();
      assertThat(table.rows()).containsExactly(row("a", 1, 1), row("b", 1, 2));
    }
  }

  @Test
  void commitsAtTheFlushThresholdAndCountsWhatCompactionRemoved() {
    UpsertConfig upsert = summing();
    upsert.setEnableCommitTimeCompaction(true);
    try (EmbeddedTable table =
        EmbeddedTable.open(
            config(TableType.REALTIME, upsert),
            schema().build(),
            directory,
            TableOptions.defaults().withAutoCommit())) {
      IntStream.range(0, 7).forEach(time -> table.ingest(row("a", time, 1)));
      assertThat(table.finishedSegments())
          .containsExactly(table.segmentName(0), table.segmentName(1));
      assertThat(table.rowsRemovedByCompaction()).isEqualTo(4);
      assertThat(table.rows()).containsExactly(row("a", 6, 7));
    }
  }

  @Test
  void theNextSegmentConsumesWhileThisOneIsBuilt() {
    UpsertConfig upsert = full();
    upsert.setEnableCommitTimeCompaction(true);
    try (EmbeddedTable table = open(upsert)) {
      table.ingest(row("a", 1, 1));
      EmbeddedTable.PendingCommit emptied = table.beginCommit();
      table.ingest(row("a", 2, 2));
      table.ingest(row("b", 2, 2));
      emptied.finish();
      EmbeddedTable.PendingCommit commit = table.beginCommit();
      commit.build();
      table.ingest(row("b", 3, 3));
      commit.finish();
      assertThat(table.rows()).containsExactly(row("a", 2, 2), row("b", 3, 3));
      assertThat(table.rowsRemovedByCompaction()).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anotherReplicasShorterSegmentIsSwappedIn(boolean compaction) {
    UpsertConfig upsert = summing();
    upsert.setEnableCommitTimeCompaction(compaction);
    try (EmbeddedTable table = open(upsert)) {
      table.ingest(row("a", 1, 1));
      table.ingest(row("a", 2, 1));
      table.ingest(row("b", 3, 1));
      table.commitFirst(2);
      assertThat(table.segments().get(0).getSegmentMetadata().getTotalDocs())
          .isEqualTo(compaction ? 1 : 2);
      assertThat(table.uncommittedEvents()).isEqualTo(1);
      assertThat(table.rows()).containsExactly(row("a", 2, 2), row("b", 3, 1));
    }
  }

  @ParameterizedTest
  @EnumSource(TableType.class)
  void uploadsAddAndReplaceAndTieByCreationTime(TableType type) {
    try (EmbeddedTable table =
        EmbeddedTable.open(config(type, full()), schema().build(), directory)) {
      table.upload("plain", List.of(row("a", 1, 1), row("b", 1, 1)), T0 + 20);
      table.upload(table.uploadedName("x"), List.of(row("a", 1, 2)), T0 + 10);
      assertThat(table.rows()).containsExactly(row("a", 1, 1), row("b", 1, 1));
      table.upload(table.uploadedName("x"), List.of(row("a", 1, 3)), T0 + 30);
      table.restart();
      assertThat(table.rows()).containsExactly(row("b", 1, 1), row("a", 1, 3));
    }
  }

  @Test
  void preloadReadsTheSnapshots() {
    UpsertConfig upsert = full();
    upsert.setSnapshot(Enablement.ENABLE);
    upsert.setPreload(Enablement.ENABLE);
    try (EmbeddedTable table = open(upsert)) {
      table.ingest(row("a", 1, 1));
      table.ingest(row("b", 1, 1));
      table.commit();
      table.ingest(row("a", 2, 2));
      table.drop(table.commit());

      // Only the snapshot remembers that the first row of "a" had lost.
      table.restart();
      assertThat(table.rows()).containsExactly(row("b", 1, 1));
      table.restart(List.of(), config(TableType.REALTIME, full()));
      assertThat(table.rows()).containsExactly(row("a", 1, 1), row("b", 1, 1));
    }
  }

  @Test
  void aNewColumnReachesLaterSegmentsAndReloads() {
    try (EmbeddedTable table = open(full())) {
      table.ingest(row("a", 1, 1));
      table.updateSchema(schema().addSingleValueDimension("city", DataType.STRING).build());
      table.reload(table.commit());
      table.ingest(Map.of("id", "b", "ts", T0, "city", "Oslo", "tags", List.of("x", "y")));
      assertThat(table.segments().get(0).getColumnNames()).contains("city");
      assertThat(table.rows().get(1))
          .containsEntry("city", "Oslo")
          .containsEntry("tags", List.of("x", "y"));
    }
  }

  @Test
  void aWrongQueryNamesItsMistake() {
    try (EmbeddedTable table = open(full())) {
      assertThatThrownBy(() -> table.query("SELECT m FROM t")).hasMessageContaining("'m'");
      assertThatThrownBy(() -> table.query("SELECT n FROM u")).hasMessageContaining("FROM t");
    }
  }

  @Test
  void consistentReadsHoldWhileAnotherThreadConsumes() {
    UpsertConfig upsert = full();
    upsert.setConsistencyMode(UpsertConfig.ConsistencyMode.SYNC);
    try (EmbeddedTable table = open(upsert)) {
      IntStream.range(0, 50).forEach(key -> table.ingest(row("k" + key, 0, 0)));
      table.commit();
      CompletableFuture<Void> work =
          CompletableFuture.runAsync(
              () -> IntStream.range(1, 2000).forEach(i -> table.ingest(row("k" + i % 25, i, i))));
      Set<Integer> sizes = new HashSet<>();
      do {
        sizes.add(table.rows().size());
      } while (!work.isDone());
      work.join();
      assertThat(sizes).containsExactly(50);
    }
  }
}
