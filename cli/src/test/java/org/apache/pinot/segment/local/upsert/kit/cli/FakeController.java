package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.core.util.trace.TraceContext;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.TableOptions;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.JsonUtils;

/**
 * A controller's API over two real tables, which take queries in turn as replicas do. The cluster
 * tests run the same commands against Pinot's own.
 */
final class FakeController implements AutoCloseable {
  final List<String> requests = new CopyOnWriteArrayList<>();
  final List<String> authorizations = new CopyOnWriteArrayList<>();
  final List<EmbeddedTable> replicas = new ArrayList<>();

  /** By segment, a state that the first server reports in place of the right one. */
  final Map<String, String> faultyStates = new HashMap<>();

  ObjectNode config;
  Runnable beforeQuery = () -> {};
  boolean allowsForcedCommits = true;

  /** Answers in the controller's place, if it is set. */
  HttpHandler override;

  private final TestTable table;
  private final HttpServer server = HttpServer.create(new InetSocketAddress("localhost", 0), 0);
  private int queries;
  private int traces;

  /** Segment 0 is from half a minute ago, so that segment 1 is from after any next.from. */
  FakeController(TestTable table, Path directory, int replicaCount) throws IOException {
    System.setProperty("upsertkit.pauseMillis", "20");
    this.table = table;
    config = table.config.deepCopy();
    TableOptions options =
        new TableOptions(
            new PinotConfiguration(), false, true, System.currentTimeMillis() - 30_000);
    for (int i = 0; i < replicaCount; i++) {
      replicas.add(
          EmbeddedTable.open(
              JsonText.bind(config, TableConfig.class, ""),
              JsonText.bind(table.schema, Schema.class, ""),
              directory.resolve("replica" + i),
              options));
    }
    server.createContext("/", this::handle);
    server.start();
  }

  String url() {
    return "http://localhost:" + server.getAddress().getPort();
  }

  void send(String key, int minute, String fields) {
    replicas.forEach(replica -> send(replica, key, minute, fields));
  }

  static void send(EmbeddedTable replica, String key, int minute, String fields) {
    assertThat(
            replica
                .ingest(
                    Failable.get(
                        () ->
                            JsonUtils.stringToObject(
                                TestTable.event(key, minute, fields),
                                JsonUtils.MAP_TYPE_REFERENCE)))
                .reason())
        .isEmpty();
  }

  void update(ObjectNode next) {
    config = next;
    replicas.forEach(replica -> replica.updateConfig(JsonText.bind(next, TableConfig.class, "")));
  }

  ObjectNode settings() {
    return config.withObject("/upsertConfig/metadataManagerConfigs");
  }

  static void reply(HttpExchange exchange, int status, Object body) throws IOException {
    byte[] bytes =
        (body instanceof String text ? text : JsonText.write(body))
            .getBytes(StandardCharsets.UTF_8);
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }

  private void handle(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getRawPath();
    requests.add(exchange.getRequestMethod() + " " + path);
    authorizations.add("" + exchange.getRequestHeaders().getFirst("Authorization"));
    JsonNode body = JsonText.MAPPER.readTree(exchange.getRequestBody());
    if (override != null) {
      override.handle(exchange);
    } else if (path.endsWith("/forceCommit") && !allowsForcedCommits) {
      reply(exchange, 500, Map.of("error", "Force commit disabled for table"));
    } else {
      reply(exchange, 200, answer(exchange.getRequestMethod(), path, body));
    }
  }

  private Object answer(String method, String path, JsonNode body) {
    if (method.equals("PUT")) {
      update((ObjectNode) body);
      return Map.of();
    }
    return switch (StringUtils.substringAfterLast(path, "/")) {
      case "sql" -> query(body.path("sql").asText());
      case "idealstate" -> Map.of("REALTIME", bySegment(number -> states(number, Map.of())));
      case "externalview" -> Map.of("REALTIME", bySegment(number -> states(number, faultyStates)));
      case "zkmetadata" ->
          bySegment(
              number ->
                  Map.of(
                      "segment.creation.time",
                      "" + replicas.get(0).creationTimeMs(number),
                      "segment.realtime.status",
                      number < consuming() ? "DONE" : "IN_PROGRESS"));
      case "consumingSegmentsInfo" ->
          Map.of(
              "_segmentToConsumingInfoMap",
              Map.of(
                  replicas.get(0).segmentName(consuming()),
                  replicas.stream()
                      .map(
                          replica ->
                              Map.of(
                                  "consumerState",
                                  "CONSUMING",
                                  "partitionOffsetInfo",
                                  Map.of(
                                      "currentOffsetsMap",
                                      Map.of("0", "" + replica.uncommittedEvents()))))
                      .toList()));
      case "forceCommit" -> replicas.stream().map(EmbeddedTable::commit).toList();
      default -> path.startsWith("/schemas") ? table.schema : Map.of("REALTIME", config);
    };
  }

  private int consuming() {
    return replicas.get(0).finishedSegments().size();
  }

  private Map<String, Object> bySegment(IntFunction<Object> fact) {
    return IntStream.rangeClosed(0, consuming())
        .boxed()
        .collect(Collectors.toMap(replicas.get(0)::segmentName, fact::apply));
  }

  private Map<String, String> states(int number, Map<String, String> faults) {
    Map<String, String> states = new HashMap<>();
    IntStream.range(0, replicas.size())
        .forEach(i -> states.put("server" + i, number < consuming() ? "ONLINE" : "CONSUMING"));
    states.compute(
        "server0",
        (name, state) -> faults.getOrDefault(replicas.get(0).segmentName(number), state));
    return states;
  }

  private Object query(String sql) {
    if (sql.contains("SET trace=true")) {
      return trace(sql, traces++ % replicas.size());
    }
    beforeQuery.run();
    int replica = queries++ % replicas.size();

    ResultTable result;
    try {
      result = replicas.get(replica).query(sql);
    } catch (RuntimeException e) {
      return Map.of("exceptions", List.of(Map.of("message", e.toString())));
    }
    int host = List.of(result.getDataSchema().getColumnNames()).indexOf("$hostName");
    if (host >= 0) {
      result.getRows().forEach(row -> row[host] = "host" + replica);
    }
    return Map.of("resultTable", Map.of("rows", result.getRows()));
  }

  private Object trace(String sql, int replica) {
    String server = "\"server" + replica + '"';
    TraceContext.register();
    try {
      replicas.get(replica).query(sql.replace(server, "\"embedded\""));
      return Map.of(
          "traceInfo",
          Map.of("host" + replica, TraceContext.getTraceInfo().replace("\"embedded\"", server)));
    } finally {
      TraceContext.unregister();
    }
  }

  @Override
  public void close() {
    server.stop(0);
    replicas.forEach(EmbeddedTable::close);
  }
}
