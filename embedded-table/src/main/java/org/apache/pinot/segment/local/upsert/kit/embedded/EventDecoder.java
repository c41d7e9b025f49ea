package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.pinot.segment.local.utils.IngestionUtils;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.BaseRecordExtractor;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.RecordExtractorConfig;
import org.jspecify.annotations.Nullable;

/** Turns a parsed JSON event into a row with the fields that the table reads, as decoders do. */
final class EventDecoder extends BaseRecordExtractor<Map<String, ?>> {
  private Set<String> fields;

  EventDecoder(TableConfig tableConfig, Schema schema) {
    fields = IngestionUtils.getFieldsForRecordExtractor(tableConfig, schema);
  }

  GenericRow decode(Map<String, ?> event) {
    return extract(event, new GenericRow());
  }

  @Override
  public void init(@Nullable Set<String> wanted, @Nullable RecordExtractorConfig config) {
    fields = Objects.requireNonNullElse(wanted, Set.of());
  }

  @Override
  public GenericRow extract(Map<String, ?> event, GenericRow row) {
    for (String field : fields.isEmpty() ? event.keySet() : fields) {
      Object value = event.get(field);
      row.putValue(field, value == null ? null : convert(value));
    }
    return row;
  }
}
