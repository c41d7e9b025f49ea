package org.apache.pinot.segment.local.upsert.kit.cli.input;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Splitter;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** What the names and texts of a CSV file mean to one table. */
public final class CsvCells {
  private static final Pattern DECIMAL_COMMA = Pattern.compile("[+-]?\\d+,\\d+([eE][+-]?\\d+)?");
  private static final Pattern THOUSANDS = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final int LONGEST_NUMBER = 2000;

  private final Collection<String> fields;
  private final Function<String, @Nullable FieldSpec> columns;

  /** Takes the fields that are read, and the column, if any, that each goes to as it is. */
  public CsvCells(Collection<String> fields, Function<String, @Nullable FieldSpec> columns) {
    this.fields = fields;
    this.columns = columns;
  }

  /** Letter case matters only where two fields differ in nothing else. */
  public String fieldNamed(String typed) {
    List<String> alike = fields.stream().filter(typed::equalsIgnoreCase).toList();
    return alike.size() == 1 ? alike.get(0) : typed;
  }

  /** A point in time in the form of its column, and otherwise in milliseconds. */
  Object timeOf(String field, long millis) {
    return columns.apply(field) instanceof DateTimeFieldSpec time
            && time.getDataType() != DataType.TIMESTAMP
        ? time.getFormatSpec().fromMillisToFormat(millis)
        : (Object) millis;
  }

  boolean reads(String field) {
    return fields.contains(field);
  }

  /** Throws an IllegalArgumentException whose message goes on from the cell's text. */
  @Nullable Object valueOf(String field, String cell, char separator) {
    FieldSpec column = columns.apply(field);
    if (column == null) {
      return cell;
    } else if (column.getDataType() == DataType.MAP
        || (!column.isSingleValueField() && cell.startsWith("["))) {
      try {
        return JsonText.MAPPER.readValue(cell, Object.class);
      } catch (JsonProcessingException e) {
        throw new IllegalArgumentException("is not JSON: " + JsonText.reason(e), e);
      }
    } else if (!column.isSingleValueField()) {
      return Splitter.on(';').trimResults().omitEmptyStrings().splitToList(cell).stream()
          .map(each -> single(column, each, separator))
          .toList();
    }
    return single(column, cell, separator);
  }

  private static @Nullable Object single(FieldSpec column, String cell, char separator) {
    DataType type = column.getDataType();
    String text = cell.strip();
    if (type != DataType.BOOLEAN && !type.getStoredType().isNumeric()) {
      return cell;
    } else if (text.isEmpty()) {
      return null;
    } else if (type == DataType.BOOLEAN) {
      // Pinot would take any other word for false.
      return switch (text.toLowerCase(Locale.ROOT)) {
        case "true", "1", "yes" -> true;
        case "false", "0", "no" -> false;
        default -> throw new IllegalArgumentException("is neither true nor false");
      };
    }
    if (type == DataType.TIMESTAMP && CsvDates.mayBeDate(text)) {
      return Long.toString(CsvDates.millisOf(text));
    } else if (column instanceof DateTimeFieldSpec time && CsvDates.mayBeDate(text)) {
      return time.getFormatSpec().fromMillisToFormat(CsvDates.millisOf(text));
    }
    return number(type.getStoredType(), text, separator);
  }

  private static String number(DataType type, String typed, char separator) {
    boolean isWhole = type == DataType.INT || type == DataType.LONG;
    boolean mayMarkThousands = typed.contains(",") || separator == ';' || isWhole;
    if ((mayMarkThousands && THOUSANDS.matcher(typed).matches())
        || (separator == ',' && typed.contains(","))) {
      throw new IllegalArgumentException(
          "has a mark that may stand for decimals or for thousands; save numbers without thousands"
              + " marks");
    }
    String text = DECIMAL_COMMA.matcher(typed).matches() ? typed.replace(',', '.') : typed;
    if (!isWhole) {
      return text;
    }
    try {
      BigDecimal number = new BigDecimal(StringUtils.abbreviate(text, LONGEST_NUMBER));
      if (number.scale() < 0) {
        throw new IllegalArgumentException(
            "may have been rounded by a spreadsheet; format the column as a whole number and save"
                + " it again");
      }
      return Long.toString(number.longValueExact());
    } catch (NumberFormatException | ArithmeticException e) {
      throw new IllegalArgumentException("is not a whole number that fits " + type, e);
    }
  }
}
