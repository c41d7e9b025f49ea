package org.apache.pinot.segment.local.upsert.kit.embedded;

import com.google.common.collect.Maps;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.segment.local.utils.IngestionUtils;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Turns a parsed JSON event into a row with the fields that the table reads, as decoders do. */
final class EventDecoder {
  private final Set<String> fields;

  EventDecoder(TableConfig tableConfig, Schema schema) {
    fields = IngestionUtils.getFieldsForRecordExtractor(tableConfig, schema);
  }

  GenericRow decode(Map<String, ?> event) {
    GenericRow row = new GenericRow();
    for (String field : fields.isEmpty() ? event.keySet() : fields) {
      row.putValue(field, convert(event.get(field)));
    }
    return row;
  }

  private static @Nullable Object convert(@Nullable Object value) {
    Object[] elements = value == null ? null : Values.elementsOf(value);
    if (elements != null) {
      return Arrays.stream(elements).map(EventDecoder::convert).toArray();
    } else if (value instanceof Map<?, ?> entries) {
      Map<@Nullable Object, @Nullable Object> converted =
          Maps.newHashMapWithExpectedSize(entries.size());
      entries.forEach((key, each) -> converted.put(convert(key), convert(each)));
      converted.remove(null);
      return converted;
    } else if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.slice().get(bytes);
      return bytes;
    } else if (value instanceof Short small) {
      return small.intValue();
    }
    boolean kept =
        value instanceof Number
            || value instanceof byte[]
            || (value instanceof Boolean && Feature.DECODES_BOOLEANS.isPresent());
    return kept ? value : Objects.toString(value, null);
  }
}
