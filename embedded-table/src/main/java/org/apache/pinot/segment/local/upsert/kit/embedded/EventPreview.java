package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.segment.creator.TransformPipeline;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;

/** Shows what Pinot's ingestion transforms make of events, before any merge. For one thread. */
public final class EventPreview {
  private final Schema schema;
  private final EventDecoder decoder;
  private final TransformPipeline pipeline;

  public EventPreview(TableConfig config, Schema schema) {
    this.schema = schema;
    decoder = new EventDecoder(config, schema);
    pipeline = new TransformPipeline(config, schema);
  }

  /** An event's rows, as {@link EmbeddedTable#rows()} gives them. Throws if Pinot refuses it. */
  public List<Map<String, Object>> rowsOf(Map<String, ?> event) {
    return pipeline.processRow(decoder.decode(event)).getTransformedRows().stream()
        .map(row -> RowReader.plain(row, schema))
        .toList();
  }
}
