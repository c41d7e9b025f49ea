package org.apache.pinot.segment.local.upsert.kit.cli.rebuild;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.spi.stream.StreamConfigProperties;

/**
 * Makes the table that a rebuild fills. Pinot cannot make one paused or at given offsets, so it
 * starts at the stream's end, and what it takes until its pause is thrown away.
 */
final class NewTable {
  private static final String ORIGIN = "upsertKit.rebuiltFrom";

  private NewTable() {}

  /** Refuses a table of that name that no rebuild of the old one has made. */
  static boolean exists(RunningTable table, String oldTable) {
    if (table.exists()
        && !table
            .definition()
            .json()
            .at("/metadata/customConfigs")
            .path(ORIGIN)
            .asText()
            .equals(oldTable)) {
      throw new Refusal(
          "there is a table " + table.nameWithType() + " already; give the new table another name");
    }
    return table.exists();
  }

  static void create(RunningTable table, TableDefinition wanted, String oldTable) {
    ObjectNode config = configOf(wanted, oldTable);
    for (JsonNode stream : config.findParents("streamType")) {
      ((ObjectNode) stream)
          .put(
              StreamConfigProperties.constructStreamProperty(
                  stream.path("streamType").asText(),
                  StreamConfigProperties.STREAM_CONSUMER_OFFSET_CRITERIA),
              "largest");
    }
    table.send("POST", "/schemas", wanted.schema().toJsonObject());
    table.send("POST", "/tables", config);
  }

  /** Gives it the config as it was written. */
  static void settle(RunningTable table, TableDefinition wanted, String oldTable) {
    table.update(
        new TableDefinition(
            wanted.source(), configOf(wanted, oldTable), wanted.schemaFile(), wanted.release()));
  }

  private static ObjectNode configOf(TableDefinition wanted, String oldTable) {
    ObjectNode config = wanted.json().deepCopy();
    config.withObject("/metadata/customConfigs").put(ORIGIN, oldTable);
    return config;
  }
}
