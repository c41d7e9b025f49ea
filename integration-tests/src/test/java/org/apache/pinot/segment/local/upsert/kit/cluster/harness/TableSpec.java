package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;

/** A table's schema and config, before it is created. */
public final class TableSpec {
  private final Cluster cluster;
  private final Merging merging;
  private final ObjectNode schema;
  private final ObjectNode config;
  private Topic topic;

  /** An OFFLINE upsert table with two replicas, on the kit's manager. */
  public TableSpec(Cluster cluster, String name, Merging merging) {
    this.cluster = cluster;
    this.merging = merging;
    schema =
        Json.object(
            """
            {"schemaName": "%s", "primaryKeyColumns": ["id"],
             "dimensionFieldSpecs": [
               {"name": "id", "dataType": "STRING"},
               {"name": "name", "dataType": "STRING"},
               {"name": "deleted", "dataType": "BOOLEAN"},
               {"name": "event_id", "dataType": "STRING"},
               {"name": "state", "dataType": "BYTES"}],
             "metricFieldSpecs": [
               {"name": "amount", "dataType": "LONG"}, {"name": "derived", "dataType": "LONG"}],
             "dateTimeFieldSpecs": [{"name": "ts", "dataType": "LONG",
               "format": "EPOCH|MILLISECONDS", "granularity": "1:MILLISECONDS"}]}
            """,
            name);
    config =
        Json.object(
            """
            {"tableName": "%s", "tableType": "OFFLINE", "tenants": {}, "metadata": {},
             "segmentsConfig": {"timeColumnName": "ts", "replication": "2"},
             "tableIndexConfig": {"nullHandlingEnabled": true},
             "fieldConfigList": [
               {"name": "state", "encodingType": "RAW", "compressionCodec": "PASS_THROUGH"}],
             "routing": {"instanceSelectorType": "strictReplicaGroup"},
             "upsertConfig": {"mode": "FULL", "deleteRecordColumn": "deleted"}}
            """,
            name);
    upsert("metadataManagerClass", Server.KIT).upsert("metadataManagerConfigs", merging.settings());
    if (merging != Merging.FULL) {
      upsert("mode", "PARTIAL").upsert("partialUpsertStrategies", Map.of("amount", "INCREMENT"));
    }
  }

  TableSpec consuming(Topic source) {
    topic = source;
    config.put("tableType", "REALTIME");
    config.withArray("/ingestionConfig/streamIngestionConfig/streamConfigMaps").addObject();

    return stream("streamType", "kafka").stream("stream.kafka.topic.name", source.name()).stream(
            "stream.kafka.broker.list", cluster.kafka().address())
        .stream(
            "stream.kafka.decoder.class.name",
            "org.apache.pinot.plugin.inputformat.json.JSONMessageDecoder")
        .stream(
            "stream.kafka.consumer.factory.class.name",
            "org.apache.pinot.plugin.stream.kafka30.KafkaConsumerFactory")
        .stream("stream.kafka.consumer.prop.auto.offset.reset", "smallest")
        .stream("stream.kafka.fetch.timeout.millis", "1000")
        .stream("realtime.segment.flush.threshold.rows", "0")
        .commitEvery(300);
  }

  public TableSpec onStock() {
    if (topic != null && merging != Merging.FULL) {
      // Or a replica that falls behind may merge before it has the earlier segments.
      set("/ingestionConfig/streamIngestionConfig", "enforceConsumptionInOrder", true);
    }
    return upsert("metadataManagerClass", Server.STOCK);
  }

  /** Makes it a dedup table on the kit's manager, keyed by event_id. */
  public TableSpec dedup() {
    config.remove("upsertConfig");
    schema.putArray("primaryKeyColumns").add("event_id");
    return set("/dedupConfig", "dedupEnabled", true)
        .set("/dedupConfig", "metadataManagerClass", ManagerNames.DEDUP);
  }

  public TableSpec commitEvery(int rows) {
    return stream("realtime.segment.flush.threshold.segment.rows", "" + rows);
  }

  public TableSpec stream(String key, String value) {
    return set("/ingestionConfig/streamIngestionConfig/streamConfigMaps/0", key, value);
  }

  public TableSpec upsert(String key, Object value) {
    return set("/upsertConfig", key, value);
  }

  public TableSpec setting(String key, String value) {
    return set("/upsertConfig/metadataManagerConfigs", key, value);
  }

  /** Sets a member of the config's object at this JSON pointer. */
  public TableSpec set(String pointer, String key, Object value) {
    config.withObject(pointer).set(key, Json.of(value));
    return this;
  }

  public TableSpec with(Consumer<TableSpec> change) {
    change.accept(this);
    return this;
  }

  /** Adds a column; a type that ends in [] is multi-value. */
  public TableSpec column(String name, String type) {
    schema
        .withArray("dimensionFieldSpecs")
        .addObject()
        .put("name", name)
        .put("dataType", type.replace("[]", ""))
        .put("singleValueField", !type.endsWith("[]"));
    return this;
  }

  public ObjectNode schema() {
    return schema;
  }

  public ObjectNode config() {
    return config;
  }

  /** Writes the files that the tool reads. */
  public Path save(Path folder) throws IOException {
    Files.createDirectories(folder);
    Files.writeString(folder.resolve("table.json"), config.toString());
    Files.writeString(folder.resolve("schema.json"), schema.toString());
    return folder;
  }

  public Table create() {
    cluster.controller().post("/schemas", schema);
    cluster.controller().post("/tables", config);
    return adopt();
  }

  /** For a table that something else creates. */
  public Table adopt() {
    Table table = new Table(cluster, this, new Model(merging));
    if (topic != null) {
      topic.feed(table);
    }
    return table;
  }
}
