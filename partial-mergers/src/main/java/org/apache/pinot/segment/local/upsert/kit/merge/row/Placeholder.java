package org.apache.pinot.segment.local.upsert.kit.merge.row;

import com.fasterxml.jackson.databind.node.TextNode;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** The text that stands for "unchanged", in each form that it takes on its way into a column. */
public final class Placeholder {
  private final String text;
  private final String json;
  private final byte[] bytes;

  public Placeholder(String text) {
    this.text = text;
    json = TextNode.valueOf(text).toString();
    bytes = text.getBytes(StandardCharsets.UTF_8);
  }

  boolean matches(Column column, @Nullable Object value, GenericRow event) {
    if (value instanceof String) {
      String given = (String) value;
      // Pinot cuts the placeholder like any text that is too long for its column.
      return given.equals(text)
          || (column.type == DataType.JSON && given.equals(json))
          || (given.length() == column.maxLength && event.isSanitized() && text.startsWith(given));
    }
    if (value instanceof byte[]) {
      return Arrays.equals((byte[]) value, bytes);
    }
    if (value instanceof Object[]) {
      Object[] elements = (Object[]) value;
      return elements.length == 1 && matches(column, elements[0], event);
    }
    return value instanceof Map
        && ((Map<?, ?>) value).size() == 1
        && text.equals(((Map<?, ?>) value).get(text));
  }
}
