package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Preconditions;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.apache.helix.AccessOption;
import org.apache.helix.store.zk.ZkHelixPropertyStore;
import org.apache.helix.zookeeper.datamodel.ZNRecord;
import org.apache.pinot.common.metadata.ZKMetadataProvider;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.upsert.LeftOutEvents;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * What a table's servers share in ZooKeeper: the rules that each consuming segment began with, and
 * the last config that had no mistake. They are stored data, and no row needs them.
 */
public final class TableRecords {
  public static final String ROOT = "/UPSERT_KIT/";

  private static final String GOOD = "lastGoodConfig";
  public static final String BORN = "tableCreationTime";

  /**
   * Below a table's node. Beside this field it has, by partition, the offset at which that ends.
   */
  public static final String LEFT_OUT = "/leftOut";

  public static final String CONDITION = "condition";

  /** A replica may still be consuming a segment that others have committed. */
  private static final int SEGMENTS_KEPT = 3;

  /** The parts of a config that the kit checks, less those that can hold passwords. */
  private static final List<String> OWN_SECTIONS = List.of("upsertConfig", "dedupConfig");

  private static final List<String> SECTIONS =
      List.of("upsertConfig", "dedupConfig", "tableIndexConfig", "fieldConfigList");
  private static final String STREAM = "streamConfigs";

  private final ZkHelixPropertyStore<ZNRecord> store;
  private final String table;

  public TableRecords(TableDataManager server) {
    store = server.getHelixManager().getHelixPropertyStore();
    table = server.getTableName();
  }

  /** The rules of the first replica that began the segment. */
  String agreeOn(int partition, String segment, String proposed) {
    String path = ROOT + table + "/" + partition;
    ZNRecord record = store.get(path, null, AccessOption.PERSISTENT);
    if (record == null || record.getSimpleField(segment) == null) {
      Preconditions.checkState(
          store.update(path, old -> withSegment(old, segment, proposed), AccessOption.PERSISTENT),
          "The rules of segment %s cannot be written to ZooKeeper",
          segment);
      record = store.get(path, null, AccessOption.PERSISTENT);
    }
    return record == null ? proposed : record.getStringField(segment, proposed);
  }

  private ZNRecord withSegment(@Nullable ZNRecord old, String segment, String rules) {
    Map<String, String> bySegment = new HashMap<>(old == null ? Map.of() : old.getSimpleFields());
    bySegment.putIfAbsent(segment, rules);
    ZNRecord record = new ZNRecord(table);
    bySegment.keySet().stream()
        .sorted(
            Comparator.comparing((String name) -> new LLCSegmentName(name).getCreationTime())
                .thenComparing(name -> new LLCSegmentName(name).getSequenceNumber())
                .reversed())
        .limit(SEGMENTS_KEPT)
        .forEach(name -> record.setSimpleField(name, bySegment.get(name)));
    return record;
  }

  /** What the tool has asked for in a restore, unless the segment begins after it. */
  Optional<LeftOutEvents> leftOut(int partition, long startOffset, Schema schema) {
    ZNRecord record = store.get(ROOT + table + LEFT_OUT, null, AccessOption.PERSISTENT);
    long end = record == null ? 0 : record.getLongField(Integer.toString(partition), 0);
    return record == null || end <= startOffset || record.getLongField(BORN, -1) != creationTime()
        ? Optional.empty()
        : Optional.of(new LeftOutEvents(record.getSimpleField(CONDITION), schema, end));
  }

  void noteGood(TableConfig config) {
    ObjectNode sections = ((ObjectNode) config.toJsonNode()).retain(SECTIONS);
    sections.withObjectProperty("tableIndexConfig").remove(STREAM);
    ZNRecord record = new ZNRecord(table);
    record.setSimpleField(GOOD, sections.toString());
    record.setLongField(BORN, creationTime());
    if (!record.equals(store.get(ROOT + table, null, AccessOption.PERSISTENT))) {
      store.set(ROOT + table, record, AccessOption.PERSISTENT);
    }
  }

  /** The config with more and more of the last good one in place of its own parts. */
  List<TableConfig> lastGoodVersionsOf(TableConfig config) {
    ZNRecord record = store.get(ROOT + table, null, AccessOption.PERSISTENT);
    if (record == null || record.getLongField(BORN, -1) != creationTime()) {
      return List.of();
    }
    return Stream.of(OWN_SECTIONS, SECTIONS)
        .map(sections -> Failable.get(() -> restore(config, record.getSimpleField(GOOD), sections)))
        .collect(Collectors.toList());
  }

  private static TableConfig restore(TableConfig config, String good, List<String> sections)
      throws IOException {
    ObjectNode json = (ObjectNode) config.toJsonNode();
    JsonNode stream = json.path("tableIndexConfig").get(STREAM);
    json.remove(sections).setAll(((ObjectNode) JsonUtils.stringToJsonNode(good)).retain(sections));
    json.withObjectProperty("tableIndexConfig").set(STREAM, stream);
    JsonNode ingestion = json.at("/ingestionConfig/streamIngestionConfig");
    if (sections.equals(SECTIONS) && ingestion.isObject()) {
      ((ObjectNode) ingestion)
          .remove(List.of("pauselessConsumptionEnabled", "parallelSegmentConsumptionPolicy"));
    }
    return JsonUtils.jsonNodeToObject(json, TableConfig.class);
  }

  /** It tells the table from an earlier one of its name. */
  public long creationTime() {
    return configStat().getCtime();
  }

  /** Changes whenever the config or the schema does. */
  long configVersion() {
    return configStat().getMzxid()
        + statOf(
                ZKMetadataProvider.constructPropertyStorePathForSchema(
                    TableNameBuilder.extractRawTableName(table)))
            .getMzxid();
  }

  /** Pinot does not tell a server that has none of a table's segments of its deletion. */
  boolean isTableGone() {
    return store.getStat(
            ZKMetadataProvider.constructPropertyStorePathForResourceConfig(table),
            AccessOption.PERSISTENT)
        == null;
  }

  private Stat configStat() {
    return statOf(ZKMetadataProvider.constructPropertyStorePathForResourceConfig(table));
  }

  private Stat statOf(String path) {
    return Objects.requireNonNullElseGet(store.getStat(path, AccessOption.PERSISTENT), Stat::new);
  }

  void delete() {
    store.remove(ROOT + table, AccessOption.PERSISTENT);
  }
}
