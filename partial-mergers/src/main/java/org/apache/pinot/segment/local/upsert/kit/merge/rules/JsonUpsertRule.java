package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RetractingCombiner;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.JsonColumn;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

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
  public boolean storesWholeValue() {
    return true;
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
    return new RetractingCombiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        return format(objects(json, key, stored, incoming));
      }

      @Override
      public Object first(Object incoming) {
        return format(objects(json, key, incoming));
      }

      @Override
      public @Nullable Object retract(@Nullable Object stored, Object taken) {
        return remove(stored, taken, (kept, object) -> kept.remove(object.getKey()));
      }

      @Override
      public @Nullable Object retractOlder(@Nullable Object stored, Object taken) {
        // An object that differs has been set again since.
        return remove(
            stored, taken, (kept, object) -> kept.remove(object.getKey(), object.getValue()));
      }

      private @Nullable Object remove(
          @Nullable Object stored,
          Object taken,
          BiConsumer<Map<Object, JsonNode>, Map.Entry<Object, JsonNode>> removal) {
        Map<Object, JsonNode> removed = objects(json, key, taken);
        if (stored == null) {
          return null;
        }
        Map<Object, JsonNode> kept = objects(json, key, stored);
        removed.entrySet().forEach(entry -> removal.accept(kept, entry));
        return format(kept);
      }
    };
  }

  private static Map<Object, JsonNode> objects(JsonColumn json, String key, Object... oldestFirst) {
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
    return byKey;
  }

  private static String format(Map<Object, JsonNode> byKey) {
    return JsonNodeFactory.instance.arrayNode().addAll(byKey.values()).toString();
  }
}
