package org.apache.pinot.segment.local.upsert.kit.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.table.SchemaFile;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDocument;
import org.apache.pinot.segment.local.upsert.kit.pinot.ToolQuestions;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/** One table of a cluster. Every answer is fetched afresh. */
public final class RunningTable {
  private static final int QUERY_TIMEOUT_MS = 60_000;

  private final Controller controller;
  private final PinotRelease release;
  private final String database;
  private final String rawName;
  private @Nullable TableType type;

  /** The name may have a database before it, and a type after it. */
  public RunningTable(Controller controller, String name, PinotRelease release) {
    this.controller = controller;
    this.release = release;
    String given = name.strip();
    database = given.contains(".") ? StringUtils.substringBefore(given, ".") : "";
    String own = given.contains(".") ? StringUtils.substringAfter(given, ".") : given;
    type = TableNameBuilder.getTableTypeFromTableName(own);
    rawName = TableNameBuilder.extractRawTableName(own);
    if (rawName.isEmpty()) {
      throw new Mistake("'" + name + "' is not the name of a table");
    }
  }

  /** One, or both halves of a hybrid table, REALTIME first. Later requests are about the first. */
  public List<TableDefinition> definitions() {
    JsonNode configs =
        get("/tables/" + Controller.encode(rawName) + (type == null ? "" : "?type=" + type));
    if (!configs.isObject() || configs.isEmpty()) {
      throw controller.failure("there is no table " + rawName);
    }
    String source = rawName + " on " + controller.address();
    SchemaFile schema = SchemaFile.of(get("/schemas/" + Controller.encode(rawName)), source);
    List<TableDefinition> tables =
        new TableDocument(source, (ObjectNode) configs, release).withSchema(schema);
    type = tables.get(0).config().getTableType();
    return tables;
  }

  public TableDefinition definition() {
    return definitions().get(0);
  }

  public void update(TableDefinition changed) {
    controller.send("PUT", "/tables/" + Controller.encode(rawName), changed.json(), database);
  }

  public String nameWithType() {
    return rawName + "_" + Objects.requireNonNull(type, "The table's config has not been read");
  }

  public Layout layout() {
    // In this order, a segment that has just been made has its record.
    JsonNode wanted = about("idealstate").path(String.valueOf(type));
    JsonNode actual = about("externalview").path(String.valueOf(type));
    return new Layout(
        wanted,
        actual,
        get("/segments/" + Controller.encode(nameWithType()) + "/zkmetadata?type=" + type));
  }

  /** Asks {@code GET /tables/NAME/what}. */
  public JsonNode about(String what) {
    return get("/tables/" + Controller.encode(nameWithType()) + "/" + what);
  }

  public void forceCommit(Collection<Integer> partitions) {
    controller.send(
        "POST",
        "/tables/"
            + Controller.encode(nameWithType())
            + "/forceCommit?partitions="
            + StringUtils.join(partitions, ','),
        null,
        database);
  }

  public JsonNode get(String path) {
    return send("GET", path, null);
  }

  /** In the table's database. */
  public JsonNode send(String method, String path, @Nullable JsonNode body) {
    return controller.send(method, path, body, database);
  }

  /** Empty if there is no such thing. */
  public Optional<JsonNode> find(String path) {
    return controller.find(path, database);
  }

  public void download(String segment, Path file) {
    controller.download(
        "/segments/" + Controller.encode(rawName) + "/" + Controller.encode(segment),
        file,
        database);
  }

  public void upload(Path archive, Map<String, String> headers) {
    controller.upload(
        "/v2/segments?tableType=REALTIME&tableName=" + Controller.encode(rawName),
        archive,
        database,
        headers);
  }

  public boolean exists() {
    return get("/tables")
        .path("tables")
        .valueStream()
        .anyMatch(name -> name.asText().equals(fullName(rawName)));
  }

  /** With its database, as ZooKeeper has it. */
  public String fullName() {
    return fullName(nameWithType());
  }

  private String fullName(String name) {
    return (database.isEmpty() || database.equals("default") ? "" : database + ".") + name;
  }

  /** By partition, how far the slowest replica has consumed, and where the stream ends. */
  public Map<Integer, Position> positions() {
    Map<Integer, Position> positions = new TreeMap<>();
    about("consumingSegmentsInfo")
        .path("_segmentToConsumingInfoMap")
        .forEachEntry(
            (segment, replicas) ->
                replicas.forEach(
                    replica -> {
                      JsonNode offsets = replica.path("partitionOffsetInfo");
                      positions.merge(
                          new LLCSegmentName(segment).getPartitionGroupId(),
                          new Position(
                              first(offsets.path("currentOffsetsMap")),
                              first(offsets.path("latestUpstreamOffsetMap"))),
                          (one, other) ->
                              new Position(
                                  Math.min(one.consumed(), other.consumed()),
                                  Math.max(one.end(), other.end())));
                    }));
    return positions;
  }

  private static long first(JsonNode byPartition) {
    return byPartition.valueStream().mapToLong(JsonNode::asLong).findFirst().orElse(0);
  }

  /** Both are 0 where offsets are no numbers. */
  public record Position(long consumed, long end) {}

  /**
   * Runs a query that the broker may send to any replica, and fails on a partial answer.
   *
   * @param stored whether superseded and deleted rows count too
   * @param rest what follows the table's name
   */
  public List<JsonNode> select(boolean stored, String columns, String rest) {
    JsonNode answer =
        run(
            "SET enableNullHandling=true; " + (stored ? "SET skipUpsert=true; " : ""),
            columns,
            rest);
    if (!answer.path("exceptions").isEmpty()) {
      throw controller.failure("a query failed: " + answer.at("/exceptions/0/message").asText());
    } else if (answer.path("partialResult").asBoolean()) {
      throw controller.failure("a query got only part of its answer");
    }
    return answer.at("/resultTable/rows").valueStream().toList();
  }

  /** Of the visible rows. The clause may be empty. */
  public long count(String where) {
    return select(false, "COUNT(*)", where + " LIMIT 1").stream()
        .mapToLong(row -> row.path(0).asLong())
        .sum();
  }

  /**
   * Puts a question to the kit on those servers that the broker chooses; see {@link ToolQuestions}.
   */
  public List<JsonNode> ask(Object question) {
    JsonNode answer =
        run(
            "SET trace=true; SET "
                + ToolQuestions.NAME
                + "="
                + literal(JsonText.write(question))
                + "; ",
            "$docId",
            "LIMIT 1");
    if (answer.path("traceInfo").isEmpty() && !answer.path("exceptions").isEmpty()) {
      throw controller.failure("a query failed: " + answer.at("/exceptions/0/message").asText());
    }
    return answer
        .path("traceInfo")
        .valueStream()
        .flatMap(
            trace ->
                Failable.get(() -> JsonText.MAPPER.readTree(trace.asText()))
                    .findValues(ToolQuestions.NAME)
                    .stream())
        .toList();
  }

  private JsonNode run(String options, String columns, String rest) {
    String sql =
        "SET timeoutMs="
            + QUERY_TIMEOUT_MS
            + "; SET useFixedReplica=false; SET useMultistageEngine=false; "
            + options
            + "SELECT "
            + columns
            + " FROM "
            + quoted(nameWithType())
            + " "
            + rest;
    return controller.send(
        "POST", "/sql", JsonText.MAPPER.createObjectNode().put("sql", sql), database);
  }

  public static String quoted(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
