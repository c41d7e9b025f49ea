package org.apache.pinot.segment.local.upsert.kit.merge.schema;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Reads the JSON in one column without rounding its numbers, and refuses what is not JSON. */
public final class JsonColumn {
  static final int MAX_DEPTH = 100;

  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private final String column;

  public JsonColumn(FieldSpec field) {
    column = field.getName();
  }

  public JsonNode parse(Object text) {
    JsonNode node;
    try {
      node = MAPPER.readTree((String) text);
    } catch (JsonProcessingException e) {
      if (e instanceof StreamConstraintsException && e.getOriginalMessage().contains("nesting")) {
        throw tooDeep();
      }
      throw bad("not valid JSON: " + StringUtils.abbreviate(e.getOriginalMessage(), 200));
    } catch (NumberFormatException e) {
      throw bad("the JSON holds a number that is out of range");
    }
    if (node.isMissingNode()) {
      throw bad("not valid JSON: the text is empty");
    }
    // Pinot turns a broken document into a JSON string, which as a patch would replace everything.
    if (node.isTextual() && opensDocument(node.textValue())) {
      throw bad("not valid JSON: '" + StringUtils.abbreviate(node.textValue(), 60) + "'");
    }
    return node;
  }

  /** Writes a computed value as Pinot's ingestion would: text that is no JSON becomes a string. */
  String format(Object value) {
    requireShallow(value);
    String text = (String) Values.convert(value, DataType.STRING);
    try {
      return parse(text).toString();
    } catch (EventRefusedException e) {
      if (opensDocument(text)) {
        throw e;
      }
      return TextNode.valueOf(text).toString();
    }
  }

  /** Checks nested maps, lists and arrays against the limit for JSON text. */
  void requireShallow(Object value) {
    requireShallow(value, 1);
  }

  public EventRefusedException bad(String reason) {
    return new EventRefusedException(column, RefusalCause.BAD_JSON, reason, null);
  }

  private void requireShallow(Object value, int depth) {
    Object[] children =
        Values.elementsOf(value instanceof Map ? ((Map<?, ?>) value).values() : value);
    if (children == null) {
      return;
    }
    if (depth > MAX_DEPTH) {
      throw tooDeep();
    }
    for (Object child : children) {
      if (child != null) {
        requireShallow(child, depth + 1);
      }
    }
  }

  private EventRefusedException tooDeep() {
    return new EventRefusedException(
        column,
        RefusalCause.TOO_DEEP,
        "the value is nested more than " + MAX_DEPTH + " deep",
        null);
  }

  private static boolean opensDocument(String text) {
    String start = text.stripLeading();
    return start.startsWith("{") || start.startsWith("[");
  }
}
