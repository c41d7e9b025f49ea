package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replay runs a table with each of Pinot's indexes, through commits and restarts, beside stock. */
class IndexTypesTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "STRING | 'one two' | `{'fieldConfigList': [{'name': 'c', 'encodingType': 'RAW',"
            + " 'indexTypes': ['TEXT']}]}` | TEXT_MATCH(c, 'two')",
        "STRING | 'one two' | `{'tableIndexConfig': {'multiColumnTextIndexConfig': {'columns':"
            + " ['c']}}}` | TEXT_MATCH(c, 'two')",
        "STRING | 'one' | `{'fieldConfigList': [{'name': 'c', 'indexTypes': ['FST']}]}` |"
            + " REGEXP_LIKE(c, 'o.*')",
        "STRING | 'One' | `{'fieldConfigList': [{'name': 'c', 'indexTypes': ['IFST']}]}` |"
            + " REGEXP_LIKE(c, 'o.*', 'i')",
        "JSON | `{'a': 1}` | `{'tableIndexConfig': {'jsonIndexColumns': ['c']}}` | JSON_MATCH(c,"
            + " '\"$.a\" = 1')",
        "FLOAT[] | `[1, 2]` | `{'fieldConfigList': [{'name': 'c', 'encodingType': 'RAW',"
            + " 'indexTypes': ['VECTOR'], 'properties': {'vectorIndexType': 'HNSW',"
            + " 'vectorDimension': '2', 'vectorDistanceFunction': 'COSINE', 'version': '1'}}]}` |"
            + " paid > 0",
        "BYTES | '803ff00000000000004000000000000000' | `{'fieldConfigList': [{'name': 'c',"
            + " 'encodingType': 'RAW', 'indexTypes': ['H3'], 'properties': {'resolutions': '5'}}]}`"
            + " | ST_Distance(c, ST_Point(1, 2, 1)) < 5000",
        "TIMESTAMP | 1767261600000 | `{'fieldConfigList': [{'name': 'c', 'indexTypes':"
            + " ['TIMESTAMP'], 'timestampConfig': {'granularities': ['DAY']}}]}` | c > 0",
        "INT | 5 | `{'tableIndexConfig': {'invertedIndexColumns': ['c'], 'rangeIndexColumns':"
            + " ['c'], 'bloomFilterColumns': ['c']}}` | c = 5",
        "INT | 5 | `{'tableIndexConfig': {'sortedColumn': ['c']}}` | c = 5",
        "STRING | 'x' | `{'tableIndexConfig': {'onHeapDictionaryColumns': ['c'],"
            + " 'varLengthDictionaryColumns': ['c']}}` | c = 'x'",
        "STRING | 'at 5' | `{'fieldConfigList': [{'name': 'c', 'encodingType': 'RAW',"
            + " 'compressionCodec': 'CLPV2'}]}` | c = 'at 5'"
      })
  void aTableWithThisIndexRuns(String type, String value, String config, String filter)
      throws IOException {
    TestTable table = new TestTable().column("c", type).flushEvery(2);
    table.config.remove("fieldConfigList");
    table.upsert.remove("enableCommitTimeCompaction");
    JsonText.MAPPER.readerForUpdating(table.config).readValue(config.replace('\'', '"'));
    String events =
        IntStream.range(0, 5)
            .mapToObj(i -> TestTable.event("k" + i % 3, i, "'paid':" + (i + 1) + ",'c':" + value))
            .collect(Collectors.joining());

    Tool queried =
        Tool.runWith(
            events,
            "replay",
            table.save(directory),
            "--restart-every",
            3,
            "--format",
            "csv",
            "--query",
            "SELECT SUM(paid) FROM orders WHERE " + filter);
    Tool compared = Tool.runWith(events, "replay", directory, "--compare");

    assertThat(queried.lines()).as(queried.err()).containsExactly("sum(paid)", "12");
    assertThat(compared.err()).contains("Stock and the kit agree", "3 keys");
  }

  @Test
  void aDedupTableWithAStarTreeRuns() throws IOException {
    TestTable table = TestTable.example("clicks").flushEvery(2);
    table
        .config
        .withObjectProperty("tableIndexConfig")
        .put("nullHandlingEnabled", false)
        .withArrayProperty("starTreeIndexConfigs")
        .add(
            JsonText.MAPPER.readTree(
                "{\"dimensionsSplitOrder\": [\"page\"], \"functionColumnPairs\": [\"COUNT__*\"]}"));

    Tool run =
        Tool.run(
            "replay",
            table.save(directory),
            "--events",
            Tool.example("clicks").resolve("events.jsonl"),
            "--format",
            "csv",
            "--query",
            "SELECT COUNT(*) FROM clicks WHERE page = '/home'");

    assertThat(run.lines()).as(run.err()).endsWith("2");
  }
}
