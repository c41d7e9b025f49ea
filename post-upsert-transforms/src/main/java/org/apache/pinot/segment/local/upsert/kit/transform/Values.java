package org.apache.pinot.segment.local.upsert.kit.transform;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.BytesUtils;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.TimestampUtils;
import org.jspecify.annotations.Nullable;

/**
 * Converts and compares the values of expressions. Unlike Java's casts and Pinot's, a conversion
 * never wraps around: a number that does not fit throws {@link EvaluationException}.
 */
public final class Values {
  /** Every whole number up to this has an exact double. */
  private static final double EXACT_DOUBLES = 0x1p53;

  private static final int UUID_BYTES = 16;
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){4}\\p{XDigit}{8}");

  private Values() {}

  /** Converts to a scalar type; BOOLEAN gives a Boolean, TIMESTAMP a Long and UUID a UUID. */
  public static Object convert(Object value, DataType type) {
    switch (type) {
      case INT:
        return toInt(value);
      case LONG:
        return toLong(value);
      case FLOAT:
        return toNumber(value).floatValue();
      case DOUBLE:
        return toNumber(value).doubleValue();
      case BIG_DECIMAL:
        return toDecimal(value);
      case BOOLEAN:
        return toBoolean(value);
      case TIMESTAMP:
        return toMillis(value);
      case STRING:
      case JSON:
        return toText(value);
      case BYTES:
        return toBytes(value);
      default:
        if (NewerTypes.isUuid(type)) {
          return toUuid(value);
        }
        throw cannotConvert(value, type.name(), null);
    }
  }

  /** Orders numbers by value, text by UTF-16 code unit and bytes as unsigned, as Pinot does. */
  public static int compare(Object left, Object right) {
    if (left instanceof String && right instanceof String) {
      return ((String) left).compareTo((String) right);
    }
    if (left instanceof byte[] && right instanceof byte[]) {
      return Arrays.compareUnsigned((byte[]) left, (byte[]) right);
    }
    if (left instanceof UUID || right instanceof UUID) {
      return Arrays.compareUnsigned(toBytes(toUuid(left)), toBytes(toUuid(right)));
    }
    Number a = toNumber(left);
    Number b = toNumber(right);
    if (isWhole(a) && isWhole(b)) {
      return Long.compare(a.longValue(), b.longValue());
    }
    if ((fitsDouble(a) && fitsDouble(b)) || !isFinite(a) || !isFinite(b)) {
      // Adding zero makes -0.0 equal to 0.0.
      return Double.compare(a.doubleValue() + 0.0, b.doubleValue() + 0.0);
    }
    return toDecimal(a).compareTo(toDecimal(b));
  }

  /** The elements of an array or a collection; null for anything else, BYTES included. */
  public static Object @Nullable [] elementsOf(Object value) {
    if (value instanceof Object[]) {
      return (Object[]) value;
    }
    if (value instanceof Collection) {
      return ((Collection<?>) value).toArray();
    }
    if (!value.getClass().isArray() || value instanceof byte[]) {
      return null;
    }
    Object[] elements = new Object[Array.getLength(value)];
    Arrays.setAll(elements, i -> Array.get(value, i));
    return elements;
  }

  /** Pinot's ingestion takes NaN for NULL. */
  public static @Nullable Object nullIfNaN(@Nullable Object value) {
    return value instanceof Number && isNaN((Number) value) ? null : value;
  }

  private static boolean isNaN(Number number) {
    return isFloating(number) && Double.isNaN(number.doubleValue());
  }

  static boolean isWhole(Number number) {
    return number instanceof Long || number instanceof Integer;
  }

  static boolean isFloating(Number number) {
    return number instanceof Double || number instanceof Float;
  }

  static boolean isFinite(Number number) {
    return !isFloating(number) || Double.isFinite(number.doubleValue());
  }

  private static boolean fitsDouble(Number number) {
    return isFloating(number)
        || (isWhole(number) && Math.abs(number.doubleValue()) < EXACT_DOUBLES);
  }

  static Number toNumber(Object value) {
    if (value instanceof Number) {
      return (Number) value;
    }
    if (value instanceof Boolean) {
      return (Boolean) value ? 1 : 0;
    }
    if (value instanceof Timestamp) {
      return ((Timestamp) value).getTime();
    }
    if (!(value instanceof String)) {
      throw cannotConvert(value, "a number", null);
    }
    String text = ((String) value).strip();
    if (text.length() > 2 * Arithmetic.MAX_DIGITS) {
      throw EvaluationException.overflow(show(text) + " is too long for a number");
    }
    try {
      return new BigDecimal(text);
    } catch (NumberFormatException e) {
      throw cannotConvert(value, "a number", e);
    }
  }

  static BigDecimal toDecimal(Object value) {
    Number number = toNumber(value);
    if (isWhole(number)) {
      return BigDecimal.valueOf(number.longValue());
    }
    if (!isFinite(number)) {
      throw EvaluationException.overflow(number + " has no exact value");
    }
    BigDecimal decimal =
        number instanceof BigDecimal ? (BigDecimal) number : new BigDecimal(number.toString());
    // Pinot stores the scale in two bytes, and 1e999999999 + 1 would take minutes to work out.
    if (decimal.scale() != (short) decimal.scale()) {
      throw EvaluationException.overflow(show(decimal) + " is outside the range of BIG_DECIMAL");
    }
    return decimal;
  }

  static long toLong(Object value) {
    Number number = toNumber(value);
    if (isWhole(number)) {
      return number.longValue();
    }
    BigInteger whole = toDecimal(number).toBigInteger();
    if (whole.bitLength() >= Long.SIZE) {
      throw EvaluationException.overflow(show(number) + " does not fit a LONG");
    }
    return whole.longValue();
  }

  static int toInt(Object value) {
    long whole = toLong(value);
    if (whole != (int) whole) {
      throw EvaluationException.overflow(whole + " does not fit an INT");
    }
    return (int) whole;
  }

  static boolean toBoolean(Object value) {
    if (value instanceof Boolean) {
      return (Boolean) value;
    }
    if (value instanceof Number) {
      return ((Number) value).doubleValue() != 0;
    }
    switch (toText(value).strip().toLowerCase(Locale.ROOT)) {
      case "true":
      case "1":
        return true;
      case "false":
      case "0":
        return false;
      default:
        throw cannotConvert(value, "BOOLEAN", null);
    }
  }

  static String toText(Object value) {
    if (value instanceof BigDecimal) {
      return toDecimal(value).toPlainString();
    }
    if (value instanceof byte[]) {
      return BytesUtils.toHexString((byte[]) value);
    }
    if (!(value instanceof Map) && elementsOf(value) == null) {
      return value.toString();
    }
    try {
      return JsonUtils.objectToString(value);
    } catch (JsonProcessingException e) {
      throw EvaluationException.failure("the value cannot be written as JSON", e);
    }
  }

  private static long toMillis(Object value) {
    try {
      return value instanceof String
          ? TimestampUtils.toMillisSinceEpoch(((String) value).strip())
          : toLong(value);
    } catch (IllegalArgumentException e) {
      throw cannotConvert(value, "TIMESTAMP", e);
    }
  }

  /** Takes 16 bytes, or their hex digits with or without the dashes. */
  static UUID toUuid(Object value) {
    if (value instanceof UUID) {
      return (UUID) value;
    }
    boolean isText = value instanceof String && UUID_TEXT.matcher((String) value).matches();
    Object bytes = isText ? BytesUtils.toBytes(((String) value).replace("-", "")) : value;
    if (!(bytes instanceof byte[]) || ((byte[]) bytes).length != UUID_BYTES) {
      throw cannotConvert(value, NewerTypes.UUID, null);
    }
    ByteBuffer words = ByteBuffer.wrap((byte[]) bytes);
    return new UUID(words.getLong(), words.getLong());
  }

  private static byte[] toBytes(Object value) {
    if (value instanceof UUID) {
      UUID uuid = (UUID) value;
      return ByteBuffer.allocate(UUID_BYTES)
          .putLong(uuid.getMostSignificantBits())
          .putLong(uuid.getLeastSignificantBits())
          .array();
    }
    if (value instanceof byte[]) {
      return (byte[]) value;
    }
    if (!(value instanceof String)) {
      throw cannotConvert(value, "BYTES", null);
    }
    try {
      return BytesUtils.toBytes((String) value);
    } catch (IllegalArgumentException e) {
      throw cannotConvert(value, "BYTES", e);
    }
  }

  private static EvaluationException cannotConvert(
      Object value, String target, @Nullable Throwable cause) {
    return EvaluationException.failure(show(value) + " cannot be read as " + target, cause);
  }

  private static String show(Object value) {
    return value.getClass().isArray()
        ? "an array"
        : "'" + StringUtils.abbreviate(value.toString(), 60) + "'";
  }
}
