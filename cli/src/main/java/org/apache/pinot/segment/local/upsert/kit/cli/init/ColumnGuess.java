package org.apache.pinot.segment.local.upsert.kit.cli.init;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.input.CsvDates;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** The type that holds all of one field's values in a sample. */
final class ColumnGuess {
  private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d{0,17}");
  private static final Pattern FRACTION = Pattern.compile("-?(0|[1-9]\\d*)[.,]\\d+");

  /** Each holds the values of those before it. */
  private static final List<DataType> NUMBERS =
      List.of(DataType.LONG, DataType.DOUBLE, DataType.BIG_DECIMAL);

  private @Nullable DataType type;
  private @Nullable Object example;
  private boolean hasSeveral;
  private int longest;
  private long events;

  /** Text may stand for any type where it is {@code untyped}, as in CSV. */
  void add(@Nullable Object value, boolean untyped) {
    if (value == null || (untyped && value.equals(""))) {
      return;
    }
    events++;
    if (value instanceof List<?> values
        && values.stream().noneMatch(each -> each instanceof Map || each instanceof List)) {
      hasSeveral = true;
      values.stream().filter(Objects::nonNull).forEach(each -> addOne(each, false));
    } else {
      addOne(value, untyped);
    }
  }

  private void addOne(Object value, boolean untyped) {
    DataType its =
        untyped && value instanceof String text ? typeOfText(text.strip()) : typeOf(value);
    example = value;
    longest = Math.max(longest, value.toString().length());
    if (type == null || type == its) {
      type = its;
    } else if (NUMBERS.contains(type) && NUMBERS.contains(its)) {
      type = NUMBERS.get(Math.max(NUMBERS.indexOf(type), NUMBERS.indexOf(its)));
    } else {
      type = type == DataType.JSON || its == DataType.JSON ? DataType.JSON : DataType.STRING;
    }
  }

  private static DataType typeOf(Object value) {
    if (value instanceof Integer || value instanceof Long) {
      return DataType.LONG;
    } else if (value instanceof Number) {
      return value instanceof Double || value instanceof Float
          ? DataType.DOUBLE
          : DataType.BIG_DECIMAL;
    } else if (value instanceof Map || value instanceof List) {
      return DataType.JSON;
    } else if (value instanceof byte[] || value instanceof ByteBuffer) {
      return DataType.BYTES;
    }
    return value instanceof Boolean ? DataType.BOOLEAN : DataType.STRING;
  }

  private static DataType typeOfText(String text) {
    if (WHOLE.matcher(text).matches()) {
      return DataType.LONG;
    } else if (FRACTION.matcher(text).matches()) {
      return DataType.DOUBLE;
    } else if (StringUtils.equalsAnyIgnoreCase(text, "true", "false")) {
      return DataType.BOOLEAN;
    }
    return CsvDates.isDate(text) ? DataType.TIMESTAMP : DataType.STRING;
  }

  /** Text, if the sample has no value. */
  DataType type() {
    return type == null ? DataType.STRING : type;
  }

  boolean isNumber() {
    return NUMBERS.contains(type()) && !hasSeveral;
  }

  boolean hasSeveral() {
    return hasSeveral && type() != DataType.JSON;
  }

  Optional<Object> example() {
    return Optional.ofNullable(example);
  }

  int longest() {
    return longest;
  }

  /** How many events have a value. */
  long events() {
    return events;
  }
}
