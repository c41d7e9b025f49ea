package org.apache.pinot.segment.local.upsert.kit.cli.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;

/** A file of table configs, in any of the three shapes that a controller takes or returns. */
public final class TableDocument {
  private static final List<String> HALVES = List.of("REALTIME", "realtime", "OFFLINE", "offline");

  private final String file;
  private final ObjectNode root;
  private final PinotRelease release;

  public TableDocument(Path file, PinotRelease release) {
    this(file.toString(), JsonText.readObject(file), release);
  }

  public TableDocument(String source, ObjectNode root, PinotRelease release) {
    this.release = release;
    this.file = source;
    this.root = root;
  }

  public boolean hasSchema() {
    return root.path("schema").isObject();
  }

  public List<TableDefinition> withOwnSchema() {
    return withSchema(SchemaFile.of(root.get("schema"), file));
  }

  public List<TableDefinition> withSchema(Path schemaFile) {
    ObjectNode json = JsonText.readObject(schemaFile);
    return withSchema(
        SchemaFile.of(json.path("schema").isObject() ? json.get("schema") : json, schemaFile));
  }

  /** The tables with upsert or dedup or, if there is none, the first. */
  public List<TableDefinition> withSchema(SchemaFile schema) {
    List<JsonNode> halves = HALVES.stream().map(root::path).filter(JsonNode::isObject).toList();
    if (halves.isEmpty() && !root.has("tableName")) {
      throw new Mistake(
          file
              + " is not a table config: it has no tableName"
              + (root.has("schemaName") ? ", and looks like a schema" : ""));
    }
    List<TableDefinition> tables =
        (halves.isEmpty() ? List.<JsonNode>of(root) : halves)
            .stream().map(json -> new TableDefinition(file, json, schema, release)).toList();
    List<TableDefinition> upserts = tables.stream().filter(TableDefinition::isKeyed).toList();
    return upserts.isEmpty() ? tables.subList(0, 1) : upserts;
  }
}
