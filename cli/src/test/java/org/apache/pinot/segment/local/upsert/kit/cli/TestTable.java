package org.apache.pinot.segment.local.upsert.kit.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.pinot.segment.local.upsert.ConcurrentMapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;

/** An example's table, for a test to alter and save. */
final class TestTable {
  static final String STOCK_MANAGER = ConcurrentMapTableUpsertMetadataManager.class.getName();

  final ObjectNode config;
  final ObjectNode schema;

  /** The upsertConfig, or a dedup table's dedupConfig. */
  final ObjectNode upsert;

  /** The orders example as a FULL table with no settings. */
  TestTable() {
    this("orders");
    upsert.put("mode", "FULL").remove("metadataManagerConfigs");
  }

  private TestTable(String example) {
    config = JsonText.readObject(Tool.example(example).resolve("table.json"));
    schema = JsonText.readObject(Tool.example(example).resolve("schema.json"));
    upsert = config.withObjectProperty(config.has("dedupConfig") ? "dedupConfig" : "upsertConfig");
  }

  static TestTable example(String name) {
    return new TestTable(name);
  }

  TestTable partial(String... settings) {
    upsert.put("mode", "PARTIAL");
    for (int i = 0; i < settings.length; i += 2) {
      upsert.withObjectProperty("metadataManagerConfigs").put(settings[i], settings[i + 1]);
    }
    return this;
  }

  TestTable column(String name, String type) {
    schema
        .withArrayProperty("dimensionFieldSpecs")
        .addObject()
        .put("name", name)
        .put("dataType", type.replace("[]", ""))
        .put("singleValueField", !type.endsWith("[]"));
    return this;
  }

  TestTable key(String... columns) {
    Arrays.stream(columns).forEach(schema.putArray("primaryKeyColumns")::add);
    return this;
  }

  ObjectNode stream() {
    return config.withObject("/ingestionConfig/streamIngestionConfig/streamConfigMaps/0");
  }

  TestTable flushEvery(int rows) {
    stream().put("realtime.segment.flush.threshold.rows", Integer.toString(rows));
    return this;
  }

  Path save(Path directory) {
    try {
      Files.createDirectories(directory);
      Files.writeString(directory.resolve("table.json"), config.toPrettyString());
      Files.writeString(directory.resolve("schema.json"), schema.toPrettyString());
      return directory;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An event line; the fields are JSON with single quotes. */
  static String event(String key, int minute, String fields) {
    return "{'order_id':'%s','updated_at':%d,%s}\n"
        .formatted(key, 1_767_261_600_000L + minute * 60_000L, fields)
        .replace('\'', '"');
  }
}
