package org.apache.pinot.segment.local.upsert.kit.merge.row;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.transform.Debezium;
import org.apache.pinot.segment.local.upsert.kit.transform.EvaluationException;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.BytesUtils;
import org.jspecify.annotations.Nullable;

/**
 * The text that stands for "unchanged", in each form that Debezium's PostgreSQL source gives it and
 * that it then takes on its way into a column.
 */
public final class Placeholder {
  /** Debezium's way to name a placeholder that is not text. */
  private static final Pattern HEX = Pattern.compile("hex:((?:\\p{XDigit}{2})++)");

  /** Sent for an array of numbers, one byte to an element. */
  private final byte[] bytes;

  private final Set<String> texts = new HashSet<>();
  private final List<byte[]> binaries = new ArrayList<>();
  private final String text;
  private final int longestText;

  public Placeholder(String setting) {
    Matcher hex = HEX.matcher(setting);
    bytes = hex.matches() ? BytesUtils.toBytes(hex.group(1)) : utf8(setting);
    text = new String(bytes, StandardCharsets.UTF_8);
    String base64 = Base64.getEncoder().encodeToString(bytes);
    UUID uuid = UUID.nameUUIDFromBytes(bytes);
    JsonNodeFactory json = JsonNodeFactory.instance;
    for (String form : List.of(setting, text, base64, uuid.toString())) {
      texts.add(form);
      texts.add(json.textNode(form).toString());
      texts.add(json.arrayNode().add(form).toString());
      binaries.add(utf8(form));
    }
    ArrayNode wholes = json.arrayNode();
    ArrayNode fractions = json.arrayNode();
    for (byte each : bytes) {
      wholes.add(each);
      fractions.add((double) each);
    }
    texts.add(wholes.toString());
    texts.add(fractions.toString());
    texts.add(json.objectNode().put(text, text).toString());
    // Pinot writes bytes into a text column as hex.
    texts.add(BytesUtils.toHexString(bytes));
    texts.add(json.textNode(BytesUtils.toHexString(bytes)).toString());
    binaries.add(bytes);
    binaries.add((byte[]) Values.convert(uuid, DataType.BYTES));
    longestText = texts.stream().mapToInt(String::length).max().orElseThrow();
  }

  boolean matches(Column column, @Nullable Object value, GenericRow event) {
    if (value instanceof String) {
      return matchesText((String) value, column, event);
    }
    if (value instanceof byte[]) {
      return binaries.stream().anyMatch(form -> Arrays.equals((byte[]) value, form));
    }
    if (value instanceof Object[]) {
      Object[] elements = (Object[]) value;
      return (elements.length == 1 && matches(column, elements[0], event))
          || (elements.length == bytes.length && spellsBytes(elements));
    }
    return value instanceof Map
        && ((Map<?, ?>) value).size() == 1
        && text.equals(((Map<?, ?>) value).get(text));
  }

  private boolean matchesText(String given, Column column, GenericRow event) {
    if (given.length() > longestText) {
      return false;
    }
    // Pinot cuts the placeholder like any text that is too long for its column.
    return texts.contains(given)
        || (given.length() == column.maxLength
            && event.isSanitized()
            && texts.stream().anyMatch(form -> form.startsWith(given)));
  }

  private boolean spellsBytes(Object[] elements) {
    for (int i = 0; i < bytes.length; i++) {
      if (!isNumber(elements[i], bytes[i])) {
        return false;
      }
    }
    return true;
  }

  /** In a text column the number is its digits, or a decimal of some scale in base64. */
  private static boolean isNumber(Object element, byte number) {
    if (!(element instanceof String)) {
      return element instanceof Number && Values.compare(element, (int) number) == 0;
    }
    String given = (String) element;
    if (given.equals(Integer.toString(number)) || given.equals(number + ".0")) {
      return true;
    }
    try {
      BigDecimal digits = Debezium.decimal(given, 0).stripTrailingZeros();
      return digits
          .unscaledValue()
          .equals(BigDecimal.valueOf(number).stripTrailingZeros().unscaledValue());
    } catch (EvaluationException notBase64) {
      return false;
    }
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
