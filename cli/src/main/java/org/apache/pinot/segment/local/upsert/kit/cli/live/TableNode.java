package org.apache.pinot.segment.local.upsert.kit.cli.live;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pinot.common.metadata.ZKMetadataProvider;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Controller;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableRecords;

/** One of the kit's records of a table in ZooKeeper, which the controller reads and writes. */
public final class TableNode {
  /** The version of a record that is not there. */
  private static final int ABSENT = -1;

  /**
   * What it held at one moment.
   *
   * @param changedAt by ZooKeeper's clock
   */
  public record Reading(Map<String, String> fields, int version, long changedAt) {}

  private final RunningTable table;
  private final String path;
  private final String tableCreationTime;

  /** The name begins with a slash. */
  public TableNode(RunningTable table, String name) {
    this.table = table;
    String store = "/" + table.get("/cluster/info").path("clusterName").asText() + "/PROPERTYSTORE";
    path = "?path=" + Controller.encode(store + TableRecords.ROOT + table.fullName() + name);
    tableCreationTime =
        table
            .get(
                "/zk/stat?path="
                    + Controller.encode(
                        store
                            + ZKMetadataProvider.constructPropertyStorePathForResourceConfig(
                                table.fullName())))
            .path("ctime")
            .asText();
  }

  /** What an earlier table of the name has left counts as empty. */
  public Reading read() {
    // In this order, a write that rests on the reading fails if the fields are newer.
    JsonNode stat = table.find("/zk/stat" + path).orElse(null);
    if (stat == null) {
      return new Reading(new TreeMap<>(), ABSENT, 0);
    }
    Map<String, String> fields = new TreeMap<>();
    table
        .get("/zk/get" + path)
        .path("simpleFields")
        .forEachEntry((name, value) -> fields.put(name, value.asText()));
    if (!tableCreationTime.equals(fields.remove(TableRecords.BORN))) {
      fields.clear();
    }
    return new Reading(fields, stat.path("version").asInt(), stat.path("mtime").asLong());
  }

  /** Writes the reading's fields, unless the record has changed since. */
  public void write(Reading changed) {
    ObjectNode record = JsonText.MAPPER.createObjectNode().put("id", table.fullName());
    ObjectNode fields = record.putObject("simpleFields").put(TableRecords.BORN, tableCreationTime);
    changed.fields.forEach(fields::put);
    if (changed.version == ABSENT) {
      table.send("POST", "/zk/create" + path, record);
    } else {
      table.send("PUT", "/zk/put" + path + "&expectedVersion=" + changed.version, record);
    }
  }
}
