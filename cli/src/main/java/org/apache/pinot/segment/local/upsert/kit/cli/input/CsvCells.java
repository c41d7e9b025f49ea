package org.apache.pinot.segment.local.upsert.kit.cli.input;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Splitter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** What the names and texts of a CSV file mean to one table. */
public final class CsvCells {
  private static final Pattern DECIMAL_COMMA = Pattern.compile("[+-]?\\d+,\\d+([eE][+-]?\\d+)?");
  private static final Pattern THOUSANDS = Pattern.compile("[+-]?[1-9]\\d{0,2},\\d{3}");
  private static final Pattern ROUNDED = Pattern.compile("[+-]?\\d([.,]\\d+)?E\\+\\d+");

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
          .map(each -> single(column.getDataType(), each, separator))
          .toList();
    }
    return single(column.getDataType(), cell, separator);
  }

  private static @Nullable Object single(DataType type, String cell, char separator) {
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
    } else if (type.getStoredType() == DataType.LONG && ROUNDED.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "was rounded by a spreadsheet; format the column as a whole number and save it again");
    } else if (THOUSANDS.matcher(text).matches() || (separator == ',' && text.contains(","))) {
      throw new IllegalArgumentException(
          "has a comma that may mark decimals or thousands; write numbers with a decimal point"
              + " only");
    }
    return DECIMAL_COMMA.matcher(text).matches() ? text.replace(',', '.') : text;
  }
}
