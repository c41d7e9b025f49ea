package org.apache.pinot.segment.local.upsert.kit.merge.schema;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;
import org.apache.pinot.segment.local.upsert.kit.transform.EvaluationException;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.segment.local.utils.SpecialValueTransformerUtils;
import org.apache.pinot.spi.data.DateTimeFormatSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.FieldSpec.MaxLengthExceedStrategy;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.MapUtils;
import org.apache.pinot.spi.utils.TimeUtils;
import org.jspecify.annotations.Nullable;

/** A physical column of one schema, and what it takes for a computed value to be stored in it. */
public final class Column {
  private static final Map<DataType, Class<?>> STORED_CLASSES =
      Map.of(
          DataType.INT, Integer.class,
          DataType.LONG, Long.class,
          DataType.FLOAT, Float.class,
          DataType.DOUBLE, Double.class,
          DataType.BIG_DECIMAL, BigDecimal.class,
          DataType.STRING, String.class,
          DataType.BYTES, byte[].class,
          DataType.MAP, Map.class);

  public final int position;
  public final String name;
  public final FieldSpec field;
  public final DataType type;
  public final boolean array;
  public final boolean nullable;

  /** What Pinot writes in place of NULL. */
  public final Object standIn;

  /** The longest text or bytes that Pinot's ingestion lets into the column. */
  public final int maxLength;

  private final @Nullable DateTimeFormatSpec timeFormat;
  private final Class<?> storedClass;
  private final boolean hasSpecialValues;
  private final JsonColumn json;

  Column(
      int position,
      FieldSpec field,
      boolean nullable,
      Object standIn,
      @Nullable DateTimeFormatSpec timeFormat) {
    this.position = position;
    this.field = field;
    this.nullable = nullable;
    this.standIn = standIn;
    this.timeFormat = timeFormat;
    name = field.getName();
    type = field.getDataType();
    array = FieldTypes.isArray(field);
    storedClass = STORED_CLASSES.getOrDefault(type.getStoredType(), Object.class);
    maxLength =
        field.getEffectiveMaxLengthExceedStrategy() == MaxLengthExceedStrategy.NO_ACTION
            ? Integer.MAX_VALUE
            : field.getEffectiveMaxLength();
    hasSpecialValues = SpecialValueTransformerUtils.needsTransformation(field);
    json = new JsonColumn(field);
  }

  /** The type of column whose stored form this is, if any. */
  public static Optional<DataType> typeHolding(Object value) {
    return STORED_CLASSES.entrySet().stream()
        .filter(entry -> entry.getValue().isInstance(value))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** A stored value, converted if its segment dates from when the column had another type. */
  public @Nullable Object fromSegment(@Nullable Object value) {
    if (value instanceof Object[]) {
      Object[] elements = (Object[]) value;
      return array && (elements.length == 0 || storedClass.isInstance(elements[0]))
          ? value
          : toStored(value);
    }
    return !array && storedClass.isInstance(value) ? value : toStored(value);
  }

  /** Converts any value to Pinot's stored form. NaN and empty arrays are NULL, as at ingestion. */
  public @Nullable Object toStored(@Nullable Object value) {
    if (value == null || Values.nullIfNaN(value) == null) {
      return null;
    }
    if (type == DataType.JSON && !array) {
      try {
        return element(json.format(value));
      } catch (EvaluationException e) {
        throw refusal(e, RefusalCause.BAD_VALUE);
      }
    }
    Object[] elements = Values.elementsOf(value);
    if (!array) {
      return elements == null || type == DataType.MAP ? element(value) : onlyElement(elements);
    }
    List<Object> stored = new ArrayList<>();
    for (Object each : elements == null ? new Object[] {value} : elements) {
      Object converted = each == null || Values.nullIfNaN(each) == null ? null : element(each);
      if (converted != null) {
        stored.add(converted);
      }
    }
    return stored.isEmpty() ? null : stored.toArray();
  }

  /** As {@link #toStored}, for a built-in rule: its elements and its JSON need no second look. */
  public @Nullable Object toStoredFromRule(Object value) {
    return array ? value : element(value);
  }

  /** Converts one value, or one element of an array. */
  public @Nullable Object element(Object value) {
    Object stored;
    try {
      stored = type == DataType.MAP ? map(value) : Values.convert(value, type);
    } catch (EvaluationException e) {
      throw refusal(e, RefusalCause.BAD_VALUE);
    }
    if (hasSpecialValues) {
      stored = SpecialValueTransformerUtils.transformValue(stored);
    } else if (stored instanceof Boolean) {
      stored = BooleanUtils.toInt((Boolean) stored);
    } else if (stored instanceof UUID) {
      stored = Values.convert(stored, DataType.BYTES);
    } else if (stored instanceof String) {
      stored = text((String) stored);
    } else if (stored instanceof byte[]) {
      requireLength(((byte[]) stored).length, "bytes");
    }
    if (timeFormat != null && stored != null) {
      requireValidTime(timeFormat, stored);
    }
    return stored;
  }

  public EventRefusedException refusal(RefusalCause cause, String reason) {
    return new EventRefusedException(name, cause, reason, null);
  }

  public EventRefusedException refusal(EvaluationException e, RefusalCause otherwise) {
    return refusal(name, e, otherwise);
  }

  /** The refusal for a column or a setting whose expression failed. */
  public static EventRefusedException refusal(
      String name, EvaluationException e, RefusalCause otherwise) {
    RefusalCause cause =
        e.isOverflow() ? RefusalCause.OVERFLOW : e.isTooLong() ? RefusalCause.TOO_LONG : otherwise;
    return new EventRefusedException(name, cause, e.reason(), e);
  }

  /** Whether its values can serve as versions or times. */
  public boolean isOrdered() {
    return !array && type != DataType.JSON && type != DataType.MAP && type != DataType.BOOLEAN;
  }

  private @Nullable Object onlyElement(Object[] elements) {
    if (elements.length > 1) {
      throw refusal(RefusalCause.BAD_VALUE, elements.length + " values do not fit a single value");
    }
    return elements.length == 0 || elements[0] == null ? null : element(elements[0]);
  }

  private String text(String text) {
    requireLength(text.length(), "characters");
    if (text.indexOf('\0') >= 0) {
      throw refusal(RefusalCause.BAD_VALUE, "Pinot cannot store text with a NUL character");
    }
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        // Half of a pair would turn into '?' only when the segment is written.
        return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
      }
    }
    return text;
  }

  private Object map(Object value) {
    json.requireShallow(value);
    JsonNode parsed = value instanceof String ? json.parse(value) : null;
    if (parsed == null ? !(value instanceof Map) : !parsed.isObject()) {
      throw refusal(RefusalCause.BAD_VALUE, "the value is not a map");
    }
    try {
      Map<?, ?> entries = parsed == null ? (Map<?, ?>) value : JsonUtils.jsonNodeToMap(parsed);
      Map<String, Object> map = new HashMap<>();
      entries.forEach((key, each) -> map.put(String.valueOf(key), each));
      // Pinot does the same once the key has moved, when failing is too late.
      MapUtils.serializeMap(map);
      return map;
    } catch (IOException | RuntimeException e) {
      throw new EventRefusedException(
          name, RefusalCause.BAD_VALUE, "the map cannot be written as JSON", e);
    }
  }

  private void requireLength(int length, String unit) {
    if (length > maxLength) {
      throw refusal(
          RefusalCause.TOO_LONG,
          "the result has " + length + " " + unit + ", and the column's maxLength is " + maxLength);
    }
  }

  /** Pinot cannot seal a segment whose time column is out of range. */
  private void requireValidTime(DateTimeFormatSpec format, Object time) {
    boolean valid;
    try {
      valid = TimeUtils.timeValueInValidRange(format.fromFormatToMillis(time.toString()));
    } catch (IllegalArgumentException e) {
      valid = false;
    }
    if (!valid) {
      throw refusal(RefusalCause.BAD_VALUE, "'" + time + "' is not a time that Pinot accepts");
    }
  }
}
