package org.apache.pinot.segment.local.upsert.kit.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/** Debezium with the settings of docs/debezium.md. It keeps each topic as kcat would print it. */
final class Connector {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Properties settings = new Properties();
  private final Map<String, List<String>> topics = new ConcurrentHashMap<>();
  private volatile Throwable failure;

  Connector(Postgres postgres, Path directory) {
    settings.putAll(
        Map.of(
            "name", "shop",
            "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
            "topic.prefix", "shop",
            "database.hostname", "localhost",
            "database.port", "" + postgres.port,
            "database.user", "postgres",
            "database.password", "",
            "database.dbname", "postgres",
            "plugin.name", "pgoutput",
            "signal.data.collection", "public.signals"));
    settings.putAll(
        Map.of(
            "offset.storage.file.filename", directory.resolve("offsets").toString(),
            "offset.flush.interval.ms", "0",
            "incremental.snapshot.chunk.size", "200",
            "converter.schemas.enable", "false",
            "converter.replace.null.with.default", "false",
            "tombstones.on.delete", "false",
            "message.key.columns", "public.payments:customer_id"));
  }

  /**
   * One life of the connector. If it does not note its progress, the next sends its events again.
   */
  AutoCloseable start(String snapshotMode, boolean notesProgress) {
    settings.put("snapshot.mode", snapshotMode);
    DebeziumEngine<ChangeEvent<String, String>> engine =
        DebeziumEngine.create(Json.class)
            .using(settings)
            .using((success, message, error) -> failure = error == null ? failure : error)
            .notifying(
                (events, committer) -> {
                  for (ChangeEvent<String, String> event : events) {
                    keep(event);
                    if (notesProgress) {
                      committer.markProcessed(event);
                    }
                  }
                  committer.markBatchFinished();
                })
            .build();
    Thread thread = new Thread(engine);
    thread.start();
    return () -> {
      engine.close();
      thread.join();
    };
  }

  private void keep(ChangeEvent<String, String> event) {
    List<String> lines = linesOf(event.destination().replace("shop.public.", ""));
    lines.add(
        JSON.createObjectNode()
            .put("topic", event.destination())
            .put("partition", 0)
            .put("offset", lines.size())
            .put("key", event.key())
            .put("payload", event.value())
            .toString());
  }

  List<String> linesOf(String table) {
    return topics.computeIfAbsent(table, unused -> Collections.synchronizedList(new ArrayList<>()));
  }

  long count(String table, String text) {
    return List.copyOf(linesOf(table)).stream()
        .filter(line -> line.replace("\\", "").contains(text))
        .count();
  }

  void awaitThat(Callable<Boolean> condition) {
    await()
        .atMost(Duration.ofMinutes(2))
        .failFast(() -> assertThat(failure).isNull())
        .until(condition);
  }
}
