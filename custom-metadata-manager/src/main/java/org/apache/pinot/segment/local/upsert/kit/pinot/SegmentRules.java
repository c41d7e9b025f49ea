package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PostMergeTransforms;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.utils.JsonUtils;

/** The parts of a table's config that decide how one consuming segment merges. */
final class SegmentRules {
  private static final String UPSERT = "upsertConfig";
  private static final String INDEXING = "tableIndexConfig";
  private static final String SETTINGS = "metadataManagerConfigs";
  private static final String COMPACTION = "enableCommitTimeCompaction";
  private static final String EARLIER = "earlier";

  /** Only the kit reads these. */
  private static final List<String> OF_MERGES =
      List.of(
          SETTINGS,
          "partialUpsertStrategies",
          "defaultPartialUpsertStrategy",
          "partialUpsertMergerClass",
          PostMergeTransforms.FIELD);

  /** Defaults depend on these, and Pinot builds a segment by their present values. */
  private static final List<String> OF_STORAGE = List.of("nullHandlingEnabled");

  private final ObjectNode json;

  private SegmentRules(ObjectNode json) {
    this.json = json;
  }

  /** Of {@code upsertConfig}, only the settings change without a restart. */
  static SegmentRules of(UpsertConfig atStart, TableConfig settingsFrom, TableConfig storageFrom) {
    ObjectNode json = ((ObjectNode) atStart.toJsonNode()).retain(OF_MERGES);
    json.set(SETTINGS, settingsFrom.toJsonNode().path(UPSERT).get(SETTINGS));
    JsonNode storage = storageFrom.toJsonNode();
    json.put(COMPACTION, storage.path(UPSERT).path(COMPACTION).asBoolean());
    OF_STORAGE.forEach(field -> json.set(field, storage.path(INDEXING).get(field)));
    return new SegmentRules(json);
  }

  static SegmentRules parse(String text) {
    return new SegmentRules((ObjectNode) Failable.get(() -> JsonUtils.stringToJsonNode(text)));
  }

  /** Says that they stand in for settings with mistakes. */
  SegmentRules asEarlier() {
    return new SegmentRules(json.deepCopy().put(EARLIER, true));
  }

  boolean areEarlier() {
    return json.has(EARLIER);
  }

  /** The config with these rules, and with the storage that it has now or that they began with. */
  TableConfig in(TableConfig present, UpsertConfig atStart, boolean withTheirStorage) {
    ObjectNode config = (ObjectNode) present.toJsonNode();
    ObjectNode upsert = ((ObjectNode) atStart.toJsonNode()).remove(OF_MERGES);
    upsert.setAll(json.deepCopy().retain(OF_MERGES));
    upsert.put(
        COMPACTION, (withTheirStorage ? json : config.path(UPSERT)).path(COMPACTION).asBoolean());
    config.set(UPSERT, upsert);
    if (withTheirStorage) {
      config.withObjectProperty(INDEXING).setAll(json.deepCopy().retain(OF_STORAGE));
    }
    return Failable.get(() -> JsonUtils.jsonNodeToObject(config, TableConfig.class));
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
