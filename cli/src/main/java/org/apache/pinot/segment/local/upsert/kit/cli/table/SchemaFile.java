package org.apache.pinot.segment.local.upsert.kit.cli.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.spi.data.Schema;

/**
 * A schema, which may use types that the tool's own Pinot lacks. Such a column is given the type
 * that is most like its own.
 *
 * @param json as it was written
 * @param newerTypes by column, the types that Pinot 1.5 does not have
 */
public record SchemaFile(JsonNode json, Schema schema, Map<String, String> newerTypes) {
  private static final String DECIMALS = "multi-value BIG_DECIMAL";

  public static SchemaFile of(JsonNode given, Object source) {
    ObjectNode json = given.deepCopy();
    Map<String, String> newerTypes = new TreeMap<>();
    for (JsonNode field : json.findParents("dataType")) {
      String type = field.path("dataType").asText();
      boolean decimals =
          type.equals("BIG_DECIMAL") && !field.path("singleValueField").asBoolean(true);
      if (decimals || type.equals(NewerTypes.UUID) || type.equals(NewerTypes.OPEN_STRUCT)) {
        newerTypes.put(field.path("name").asText(), decimals ? DECIMALS : type);
        if (!Feature.NEWER_TYPES.isPresent()) {
          standIn((ObjectNode) field, type);
        }
      }
    }
    Schema schema = JsonText.bind(json, Schema.class, source);
    if (schema.size() == 0) {
      throw new Mistake(source + " is not a schema: it has no columns");
    }
    return new SchemaFile(given, schema, newerTypes);
  }

  private static void standIn(ObjectNode field, String type) {
    switch (type) {
      case NewerTypes.UUID -> field.put("dataType", "STRING");
      case NewerTypes.OPEN_STRUCT -> field.put("dataType", "MAP").remove("childFieldSpecs");
      default -> field.put("dataType", "DOUBLE");
    }
  }

  public boolean isUuid(String column) {
    return NewerTypes.UUID.equals(newerTypes.get(column));
  }
}
