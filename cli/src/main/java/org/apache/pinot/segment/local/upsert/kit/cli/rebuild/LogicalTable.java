package org.apache.pinot.segment.local.upsert.kit.cli.rebuild;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Controller;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;

/** A name for queries that stands for one physical table at a time. */
final class LogicalTable {
  private LogicalTable() {}

  /** Makes it if it is not there. Each query reads one table or the other. */
  static void pointTo(
      String name, RunningTable table, TableDefinition definition, String oldTable) {
    String path = "/logicalTables/" + Controller.encode(name);
    Optional<JsonNode> known = table.find(path);
    if (known.isPresent()
        && !known
            .get()
            .path("physicalTableConfigMap")
            .propertyStream()
            .allMatch(each -> List.of(oldTable, table.fullName()).contains(each.getKey()))) {
      throw new Refusal(
          "the logical table "
              + name
              + " stands for other tables than "
              + oldTable
              + ", and is left as it is");
    }
    ObjectNode logical =
        known
            .map(ObjectNode.class::cast)
            .orElseGet(
                () ->
                    JsonText.MAPPER
                        .createObjectNode()
                        .put("tableName", name)
                        .put(
                            "brokerTenant",
                            definition.json().at("/tenants/broker").asText("DefaultTenant")));
    logical.putObject("physicalTableConfigMap").putObject(table.fullName());
    logical.put("refRealtimeTableName", table.fullName());
    ObjectNode schema = definition.schema().toJsonObject().put("schemaName", name);
    if (known.isEmpty()) {
      table.send("POST", "/schemas?override=true&force=true", schema);
      table.send("POST", "/logicalTables", logical);
    } else {
      table.send("PUT", path, logical);
      // Queries learn of new columns only once the table that has them answers.
      table.send("POST", "/schemas?override=true&force=true", schema);
    }
  }
}
