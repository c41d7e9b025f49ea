package org.apache.pinot.segment.local.upsert.kit.bench;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.utils.RoaringBitmapUtils;
import org.apache.pinot.core.common.ObjectSerDeUtils;
import org.apache.pinot.core.function.scalar.SketchFunctions;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.ComplexFieldSpec;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.roaringbitmap.RoaringBitmap;

/** One rule or transform on column x, with the values that events give it. */
public enum RuleCase {
  OVERWRITE("LONG", "overwrite"),
  FORCE_OVERWRITE("LONG", "force_overwrite"),
  IGNORE("LONG", "ignore"),
  INCREMENT("LONG", "increment"),
  MAX("LONG", "max"),
  MIN("LONG", "min"),
  APPEND("INT[]", "append"),
  UNION("INT[]", "union"),
  PRODUCT("DOUBLE", "product"),
  BOOL_AND("BOOLEAN", "bool_and"),
  BOOL_OR("BOOLEAN", "bool_or"),
  CONCAT("STRING", "concat(distinct=true)"),
  JSON_PATCH("JSON", "json_patch"),
  JSON_UPSERT("JSON", "json_upsert(key=sku)"),
  MAP_MERGE("MAP", "map_merge"),
  BITMAP_UNION("BYTES", "bitmap_union"),
  HLL_UNION("BYTES", "hll_union"),
  THETA_UNION("BYTES", "theta_union"),
  TOP("INT[]", "top(limit=3)"),
  EXPRESSION("LONG", "expr: prev.x + x"),
  TRANSFORM("LONG", "ts * 2 + 1");

  private final String type;
  final String rule;

  RuleCase(String type, String rule) {
    this.type = type;
    this.rule = rule;
  }

  boolean stockHasIt() {
    return compareTo(UNION) <= 0;
  }

  BenchTable open(Manager manager) {
    Schema schema = Workload.LONG.schema();
    schema.addField(field());
    TableConfig config = Workload.LONG.config(manager);
    config.getIndexingConfig().setNullHandlingEnabled(true);
    config.getIndexingConfig().setNoDictionaryColumns(List.of("x"));
    return new BenchTable(
        Workload.LONG,
        schema,
        config,
        manager,
        upsert -> {
          upsert.setMode(UpsertConfig.Mode.PARTIAL);
          if (stockHasIt()) {
            upsert.setPartialUpsertStrategies(Map.of("x", UpsertConfig.Strategy.valueOf(name())));
          } else {
            upsert.setMetadataManagerConfigs(
                Map.of(this == TRANSFORM ? "transform.x" : "merge.x", rule));
          }
        });
  }

  private FieldSpec field() {
    if (this == MAP_MERGE) {
      return new ComplexFieldSpec(
          "x",
          DataType.MAP,
          true,
          Map.of(
              "key",
              new DimensionFieldSpec("key", DataType.STRING, true),
              "value",
              new DimensionFieldSpec("value", DataType.INT, true)));
    }
    return new DimensionFieldSpec(
        "x", DataType.valueOf(type.replace("[]", "")), !type.endsWith("[]"));
  }

  /** A value for one of a few variants, so that stored values stay small. */
  Object value(int variant) {
    return switch (this) {
      case APPEND, UNION, TOP -> List.of(variant);
      case PRODUCT -> 1 + variant / 1000.0;
      case BOOL_AND, BOOL_OR -> variant > 0;
      case CONCAT -> "v" + variant;
      case JSON_PATCH -> "{\"f" + variant + "\":1}";
      case JSON_UPSERT -> "[{\"sku\":" + variant + ",\"n\":1}]";
      case MAP_MERGE -> Map.of("f" + variant, 1);
      case BITMAP_UNION -> RoaringBitmapUtils.serialize(RoaringBitmap.bitmapOf(variant));
      case HLL_UNION -> {
        HyperLogLog sketch = new HyperLogLog(8);
        sketch.offer(variant);
        yield ObjectSerDeUtils.HYPER_LOG_LOG_SER_DE.serialize(sketch);
      }
      case THETA_UNION -> SketchFunctions.toThetaSketch(variant);
      default -> (long) variant;
    };
  }
}
