package org.apache.pinot.segment.local.upsert.kit.upsert;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.apache.pinot.spi.utils.BytesUtils;

/** An event's columns in the forms that Pinot's JSON decoder turns into the same values again. */
public final class EventValues {
  private EventValues() {}

  /** NULL columns are left out. */
  public static Map<String, Object> of(GenericRow event, Schema schema) {
    Map<String, Object> values = new TreeMap<>();
    for (String column : schema.getPhysicalColumnNames()) {
      Object value = event.getValue(column);
      if (value != null && !event.isNullValue(column)) {
        values.put(column, plain(value, schema.getFieldSpecFor(column).getDataType()));
      }
    }
    return values;
  }

  /** The stored form of a single value that {@link #of} has given, or of one that it left out. */
  static Object stored(JsonNode value, FieldSpec field) {
    return value.isMissingNode()
        ? field.getDefaultNullValue()
        : Values.convert(
            Values.convert(value.asText(), field.getDataType()),
            field.getDataType().getStoredType());
  }

  private static Object plain(Object value, DataType type) {
    if (value instanceof Object[]) {
      return Arrays.stream((Object[]) value)
          .map(each -> plain(each, type))
          .collect(Collectors.toList());
    } else if (value instanceof byte[]) {
      return NewerTypes.isUuid(type)
          ? Values.convert(value, type).toString()
          : BytesUtils.toHexString((byte[]) value);
    } else if (value instanceof BigDecimal || type == DataType.TIMESTAMP) {
      // As JSON numbers, a decimal would pass through a double, and an early time be refused.
      return value.toString();
    }
    return type == DataType.BOOLEAN ? BooleanUtils.toBoolean(value) : value;
  }
}
