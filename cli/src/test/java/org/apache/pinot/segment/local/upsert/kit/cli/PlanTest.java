package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Count;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDocument;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlanTest {
  private static final int KIT_KEYS = 1_500_000;
  private static final int STOCK_KEYS = 700_000;

  @TempDir Path directory;

  private static TestTable table(String keyType, String hashFunction) {
    TestTable table = new TestTable().column("id", keyType).key("id");
    table.upsert.put("hashFunction", hashFunction);
    return table;
  }

  private JsonNode plan(TestTable table, Object... options) throws IOException {
    Tool run =
        Tool.run(
            Stream.concat(
                    Stream.of("plan", table.save(directory), "--format", "json"),
                    Stream.of(options))
                .toArray());
    assertThat(run.status()).as(run.err()).isZero();
    return JsonText.MAPPER.readTree(run.out());
  }

  private EmbeddedTable open() {
    TableDefinition definition =
        new TableDocument(directory.resolve("table.json"), PinotRelease.running())
            .withSchema(directory.resolve("schema.json"))
            .get(0);
    return EmbeddedTable.open(definition.config(), definition.schema(), directory.resolve("data"));
  }

  /** Straight into the index: writing the rows would take ten times as long and add nothing. */
  private static void addKeys(EmbeddedTable running, int count, String keyBytes) {
    MutableSegment segment = running.consuming().getSegment();
    for (int i = 0; i < count; i++) {
      Object key =
          switch (keyBytes) {
            case "8" -> (long) i;
            case "uuid" -> new UUID(i, i).toString();
            default -> "customer-" + (10_000_000_000L + i);
          };
      long time = 1_767_261_600_000L + i;
      // Few doc ids, as if earlier segments had committed: a consuming row takes room of its own.
      RecordInfo info = new RecordInfo(new PrimaryKey(new Object[] {key}), i % 1000, time, false);
      running.partitionManager().updateRecord(new GenericRow(), info);
      running.partitionManager().addRecord(segment, info);
    }
    assertThat(running.keyCount()).isEqualTo(count);
  }

  private static long liveHeap() {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed();
  }

  @ParameterizedTest
  @CsvSource({"LONG, NONE, 8", "STRING, NONE, uuid", "STRING, NONE, 20", "STRING, MURMUR3, 20"})
  void theKitsFigureIsWithinATenthOfWhatItsIndexTakes(String type, String hash, String keyBytes)
      throws IOException {
    JsonNode planned = plan(table(type, hash), "--keys", KIT_KEYS, "--key-bytes", keyBytes);
    try (EmbeddedTable running = open()) {
      addKeys(running, KIT_KEYS, keyBytes);
      TableStats measured = ((OffHeapTableUpsertMetadataManager) running.tableManager()).stats();
      assertThat(planned.at("/1/native").asLong())
          .isCloseTo(measured.indexBytes(), withinPercentage(10));
    }
  }

  @ParameterizedTest
  @CsvSource({"LONG, NONE, 8", "STRING, NONE, uuid", "STRING, MURMUR3, 20"})
  void stocksFigureIsWithinATenthOfTheHeapItTakes(String type, String hash, String keyBytes)
      throws IOException {
    TestTable table = table(type, hash);
    table.upsert.put("metadataManagerClass", TestTable.STOCK_MANAGER);
    JsonNode planned = plan(table, "--keys", STOCK_KEYS, "--key-bytes", keyBytes);
    try (EmbeddedTable running = open()) {
      long before = liveHeap();
      addKeys(running, STOCK_KEYS, keyBytes);
      assertThat(planned.at("/0/heap").asLong())
          .isCloseTo(liveHeap() - before, withinPercentage(10));
    }
  }

  @Test
  void aServerHoldsItsShareOfEveryReplica() throws IOException {
    TestTable table = table("LONG", "NONE");
    long onePartition = plan(table, "--keys", "1M").at("/1/native").asLong();
    assertThat(
            plan(table, "--keys", "10M", "--partitions", 10, "--servers", 8, "--replicas", 2)
                .at("/1/native")
                .asLong())
        .isEqualTo(3 * onePartition);
  }

  @Test
  void keysOfUnknownLengthAreNotGuessed() {
    assertThat(Tool.run("plan", new TestTable().save(directory), "--keys", "1M").err())
        .contains("give --key-bytes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2B",
        "2b",
        "2G",
        "2000m",
        "0.002T",
        "2,000,000,000",
        "2_000_000_000",
        "2e9",
        " 2 B "
      })
  void countsAreReadAsPeopleTypeThem(String text) {
    assertThat(new Count().convert(text)).isEqualTo(2_000_000_000L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-1", "1,5M", "2.000", "1e99", "many"})
  void anAmbiguousOrImpossibleCountIsRefused(String text) {
    assertThatThrownBy(() -> new Count().convert(text)).hasMessageContaining(text);
  }
}
