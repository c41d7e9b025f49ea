package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.JsonColumn;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** {@code json_upsert}: an array of objects, where an object replaces the one with its key. */
final class JsonUpsertRule implements MergeRule, RuleTraits {
  private static final String KEY = "key";

  @Override
  public String name() {
    return "json_upsert";
  }

  @Override
  public Set<String> options() {
    return Set.of(KEY);
  }

  @Override
  public Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(DataType.JSON, DataType.STRING);
    String key =
        options
            .text(KEY)
            .orElseThrow(
                () ->
                    options.problem(
                        "json_upsert needs the member that identifies an object",
                        "Name it, as in json_upsert(key=sku)"));
    JsonColumn json = new JsonColumn(column);
    return new Combiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        return upsert(json, key, stored, incoming);
      }

      @Override
      public Object first(Object incoming) {
        return upsert(json, key, incoming);
      }
    };
  }

  private static String upsert(JsonColumn json, String key, Object... oldestFirst) {
    Map<Object, JsonNode> byKey = new LinkedHashMap<>();
    for (Object text : oldestFirst) {
      JsonNode value = json.parse(text);
      Iterable<JsonNode> elements = value.isArray() ? value : List.of(value);
      for (JsonNode element : elements) {
        JsonNode id = element.get(key);
        if (id == null || id.isNull()) {
          throw json.bad("expected an array of objects that each have '" + key + "'");
        }
        byKey.put(id.isNumber() ? id.decimalValue().stripTrailingZeros() : id, element);
      }
    }
    return JsonNodeFactory.instance.arrayNode().addAll(byKey.values()).toString();
  }
}
