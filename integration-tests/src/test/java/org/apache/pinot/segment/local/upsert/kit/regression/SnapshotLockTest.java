package org.apache.pinot.segment.local.upsert.kit.regression;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.spi.V1Constants;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.Enablement;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The next consumer takes its snapshot while the segment before it is still locked. */
class SnapshotLockTest {
  private EmbeddedTable table;
  private ReentrantLock lock;

  @BeforeEach
  void swapASegmentInAndKeepItsLock(@TempDir Path directory) {
    UpsertConfig upsert = new UpsertConfig(UpsertConfig.Mode.PARTIAL);
    upsert.setMetadataManagerClass(OffHeapTableUpsertMetadataManager.class.getName());
    upsert.setSnapshot(Enablement.ENABLE);
    TableConfig config =
        new TableConfigBuilder(TableType.REALTIME)
            .setTableName("t")
            .setTimeColumnName("ts")
            .setNullHandlingEnabled(true)
            .setStreamConfigs(
                Map.of(
                    "streamType",
                    "kafka",
                    "stream.kafka.topic.name",
                    "t",
                    "stream.kafka.decoder.class.name",
                    "unused"))
            .setUpsertConfig(upsert)
            .build();
    Schema schema =
        new Schema.SchemaBuilder()
            .setSchemaName("t")
            .addSingleValueDimension("id", DataType.STRING)
            .addDateTime("ts", DataType.LONG, "EPOCH|MILLISECONDS", "1:MILLISECONDS")
            .setPrimaryKeyColumns(List.of("id"))
            .build();
    table = EmbeddedTable.open(config, schema, directory);
    table.ingest(Map.of("id", "a", "ts", 1_700_000_000_000L));
    EmbeddedTable.PendingCommit commit = table.beginCommit();
    commit.finish();
    lock =
        (ReentrantLock)
            table
                .tableManager()
                .getContext()
                .getTableDataManager()
                .getSegmentLock(commit.segmentName());
    lock.lock();
  }

  @AfterEach
  void close() {
    table.close();
  }

  @Test
  void theSnapshotWaitsForTheLock() {
    CompletableFuture<Void> snapshot =
        CompletableFuture.runAsync(table.partitionManager()::takeSnapshot);
    while (!lock.hasQueuedThreads() && !snapshot.isDone()) {
      Thread.yield();
    }
    lock.unlock();
    snapshot.join();

    assertThat(hasSnapshot()).isTrue();
  }

  @Test
  void aLockThatStaysHeldCostsTheSnapshotAndDoesNotBlockTheConsumer() {
    CompletableFuture.runAsync(table.partitionManager()::takeSnapshot).join();
    lock.unlock();

    assertThat(hasSnapshot()).isFalse();
  }

  private boolean hasSnapshot() {
    return table.segments().stream()
        .anyMatch(
            segment ->
                segment instanceof ImmutableSegmentImpl sealed
                    && sealed.hasSnapshotFile(V1Constants.VALID_DOC_IDS_SNAPSHOT_FILE_NAME));
  }
}
