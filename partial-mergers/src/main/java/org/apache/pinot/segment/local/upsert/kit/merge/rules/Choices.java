package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.jspecify.annotations.Nullable;

/** One order over all values of a column, in which no two that differ are equal. */
final class Choices {
  private static final ObjectWriter SORTED_JSON =
      new ObjectMapper().writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  private Choices() {}

  static int compare(Object left, Object right) {
    if (left instanceof Object[]) {
      return Arrays.compare((Object[]) left, (Object[]) right, Choices::compare);
    }
    if (left instanceof Map) {
      return compareAsJson(left, right);
    }
    int order = Values.compare(left, right);
    return order == 0 && left instanceof BigDecimal
        ? Integer.compare(((BigDecimal) left).scale(), ((BigDecimal) right).scale())
        : order;
  }

  /** A segment gives a map's numbers back in other classes than an event brings them in. */
  static int compareAsJson(@Nullable Object left, @Nullable Object right) {
    try {
      return SORTED_JSON.writeValueAsString(left).compareTo(SORTED_JSON.writeValueAsString(right));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
