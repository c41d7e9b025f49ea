package org.apache.pinot.segment.local.upsert.kit.transform;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.JsonUtils;

/** Reads values as Debezium's JSON has them. */
public final class Debezium {
  static final String DECIMAL_FUNCTION = "debeziumdecimal";

  /** More than any number of {@link Arithmetic#MAX_DIGITS} digits takes, also in base64. */
  private static final int LONGEST = 600;

  private Debezium() {}

  /** A NUMERIC that declares no scale comes as an object, whose own scale then counts. */
  private static BigDecimal decimalOfEitherForm(Object value, int scale) {
    if (!(value instanceof String)
        || !((String) value).startsWith("{")
        || Limits.sizeOf(value) > LONGEST) {
      return decimal(value, scale);
    }
    try {
      JsonNode object = JsonUtils.stringToJsonNode((String) value);
      if (object.path("value").isTextual() && object.path("scale").isInt()) {
        return decimal(object.get("value").asText(), object.get("scale").asInt());
      }
      throw EvaluationException.failure("'" + value + "' has no scale and value", null);
    } catch (IOException e) {
      throw EvaluationException.failure("'" + value + "' is not JSON", e);
    }
  }

  /** A decimal's digits are a two's-complement number, as bytes or in base64. */
  public static BigDecimal decimal(Object digits, int scale) {
    if (Limits.sizeOf(digits) > LONGEST) {
      throw EvaluationException.overflow(
          "the decimal has more than " + Arithmetic.MAX_DIGITS + " digits");
    }
    try {
      byte[] bytes =
          digits instanceof byte[]
              ? (byte[]) digits
              : Base64.getDecoder().decode(Values.toText(digits).strip());
      return Values.toDecimal(
          Arithmetic.requireDigits(new BigDecimal(new BigInteger(bytes), scale)));
    } catch (IllegalArgumentException e) {
      throw EvaluationException.failure(
          "'" + StringUtils.abbreviate(Values.toText(digits), 60) + "' is not a decimal in base64",
          e);
    }
  }

  static <R> Term<R> decimal(List<Term<R>> arguments) {
    ColumnDataType digits = arguments.get(0).type();
    ColumnDataType scale = arguments.get(1).type();
    if (!(Types.isText(digits) || digits == ColumnDataType.BYTES || Types.isOpen(digits))
        || !(Types.isNumeric(scale) || Types.isOpen(scale))) {
      throw new InvalidExpressionException(
          "debeziumDecimal is given " + digits + " and " + scale,
          "Pass the base64 text or the bytes, and the scale as a number");
    }
    return arguments
        .get(0)
        .combine(
            arguments.get(1),
            ColumnDataType.BIG_DECIMAL,
            (a, b) -> decimalOfEitherForm(a, Values.toInt(b)));
  }
}
