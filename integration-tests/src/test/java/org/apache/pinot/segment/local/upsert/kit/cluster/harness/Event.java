package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A change to one key, in the columns that most tables of the suite have. */
public record Event(String id, long ts, String name, long amount, boolean deleted, String eventId) {
  public Map<String, Object> columns() {
    Map<String, Object> columns =
        new HashMap<>(
            Map.of("id", id, "ts", ts, "amount", amount, "deleted", deleted, "event_id", eventId));
    columns.put("name", name);
    return columns;
  }

  public ProducerRecord<String, String> toRecord(String topic) {
    return new ProducerRecord<>(topic, id, Json.of(columns()).toString());
  }
}
