package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.TableStats;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Count;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Json;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDocument;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlanTest {
  private static final int MEASURED_KEYS = 1_500_000;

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
    return Json.MAPPER.readTree(run.out());
  }

  @ParameterizedTest
  @CsvSource({"LONG, NONE, 8", "STRING, NONE, uuid", "STRING, NONE, 20", "STRING, MURMUR3, 20"})
  void theKitsFigureIsWithinATenthOfWhatItsIndexTakes(String type, String hash, String keyBytes)
      throws IOException {
    TestTable table = table(type, hash);
    long planned =
        plan(table, "--keys", MEASURED_KEYS, "--key-bytes", keyBytes).at("/1/native").asLong();

    TableDefinition definition =
        new TableDocument(directory.resolve("table.json"))
            .withSchema(directory.resolve("schema.json"))
            .get(0);
    try (EmbeddedTable running =
        EmbeddedTable.open(definition.config(), definition.schema(), directory.resolve("data"))) {
      // Straight into the index: writing the rows would take ten times as long and add nothing.
      MutableSegment segment = running.consuming().getSegment();
      for (int i = 0; i < MEASURED_KEYS; i++) {
        Object key =
            switch (keyBytes) {
              case "8" -> (long) i;
              case "uuid" -> new UUID(i, i).toString();
              default -> "customer-" + (10_000_000_000L + i);
            };
        running
            .partitionManager()
            .addRecord(segment, new RecordInfo(new PrimaryKey(new Object[] {key}), i, 1L, false));
      }
      TableStats measured = ((OffHeapTableUpsertMetadataManager) running.tableManager()).stats();
      assertThat(measured.keys()).isEqualTo(MEASURED_KEYS);
      assertThat(planned).isCloseTo(measured.indexBytes(), withinPercentage(10));
    }
  }

  /** The expected figures are measurements of Pinot 1.5.1 with five million keys. */
  @ParameterizedTest
  @CsvSource({"STRING, NONE, 210", "STRING, MURMUR3, 144", "LONG, NONE, 153"})
  void stocksFigureMatchesItsMeasuredHeap(String type, String hash, long measured)
      throws IOException {
    assertThat(
            plan(table(type, hash), "--keys", "5M", "--key-bytes", "uuid")
                .at("/0/bytes_per_key")
                .asLong())
        .isCloseTo(measured, withinPercentage(3));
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
