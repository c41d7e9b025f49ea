package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.JsonColumn;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** {@code json_patch}: RFC 7396 merge patch. */
final class JsonPatchRule implements MergeRule, RuleTraits {
  @Override
  public String name() {
    return "json_patch";
  }

  @Override
  public boolean storesWholeValue() {
    return true;
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(DataType.JSON, DataType.STRING);
    JsonColumn json = new JsonColumn(column);
    return new Combiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        return apply(json.parse(stored), json.parse(incoming)).toString();
      }

      @Override
      public Object mergeOlder(Object stored, Object older) {
        JsonNode document = json.parse(stored);
        fillGaps(document, json.parse(older));
        return document.toString();
      }

      @Override
      public Object first(Object incoming) {
        // A broken first value would make every later patch fail.
        json.parse(incoming);
        return incoming;
      }
    };
  }

  private static JsonNode apply(@Nullable JsonNode target, JsonNode patch) {
    if (!patch.isObject()) {
      return patch;
    }
    ObjectNode result =
        target instanceof ObjectNode ? (ObjectNode) target : JsonNodeFactory.instance.objectNode();
    for (Map.Entry<String, JsonNode> member : patch.properties()) {
      if (member.getValue().isNull()) {
        result.remove(member.getKey());
      } else {
        result.set(member.getKey(), apply(result.get(member.getKey()), member.getValue()));
      }
    }
    return result;
  }

  /** An older patch adds members; it neither replaces nor removes one. */
  private static void fillGaps(JsonNode document, JsonNode older) {
    if (!document.isObject()) {
      return;
    }
    for (Map.Entry<String, JsonNode> member : older.properties()) {
      JsonNode present = document.get(member.getKey());
      if (present != null) {
        fillGaps(present, member.getValue());
      } else if (!member.getValue().isNull()) {
        ((ObjectNode) document).set(member.getKey(), apply(null, member.getValue()));
      }
    }
  }
}
