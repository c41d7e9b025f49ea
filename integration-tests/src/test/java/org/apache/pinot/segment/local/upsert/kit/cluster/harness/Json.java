package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Unchecked.unchecked;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.stream.Stream;

/** JSON as the tests write it. */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  public static ObjectNode object(String template, Object... arguments) {
    return (ObjectNode) parse(template.formatted(arguments));
  }

  public static JsonNode parse(String text) {
    return unchecked(() -> MAPPER.readTree(text));
  }

  public static JsonNode of(Object value) {
    return MAPPER.valueToTree(value);
  }

  public static Stream<JsonNode> elements(JsonNode node) {
    return node.valueStream();
  }
}
