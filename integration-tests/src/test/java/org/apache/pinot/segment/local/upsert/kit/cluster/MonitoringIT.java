package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Api;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Cluster;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Json;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.PinotSource;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Repeating;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Site;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The alerts and the dashboard, on a real Prometheus that scrapes a real server by Pinot's own
 * rules.
 */
@ExtendWith(PinotSource.class)
@EnabledIfSystemProperty(named = "prometheus.bin", matches = ".+")
class MonitoringIT {
  private static final Path BIN = Path.of(System.getProperty("prometheus.bin", ""));
  private static final Path ROOT = Path.of(System.getProperty("kit.root"));

  private final Api prometheus = new Api(Site.freePort());

  @Test
  void eachAlertFiresWhenItShould() throws Exception {
    Process promtool =
        new ProcessBuilder(
                BIN.resolve("promtool").toString(),
                "test",
                "rules",
                ROOT.resolve("integration-tests/src/test/resources/cluster/alerts-test.yml")
                    .toString())
            .redirectErrorStream(true)
            .start();
    String report = new String(promtool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(promtool.waitFor()).as(report).isZero();
  }

  @Test
  void aTableWithAHyphenFillsTheDashboardAndRaisesAlerts() throws Exception {
    int exporter = Site.freePort();
    String agent =
        "-javaagent:%s=localhost:%d:%s"
            .formatted(
                System.getProperty("prometheus.exporter"),
                exporter,
                System.getProperty("prometheus.rules"));
    try (Cluster cluster = new Cluster("monitoring", 1, "-Xmx1g " + agent)) {
      Topic topic = new Topic(cluster, "order-events", 2);
      topic.table("rules", Merging.RULES).set("/segmentsConfig", "replication", "1").create();
      if (!cluster.has(Feature.VALIDATORS)) {
        topic
            .table("typo", Merging.RULES)
            .set("/segmentsConfig", "replication", "1")
            .setting("merge.amount", "mxa")
            .create();
      }
      long minuteOfCreation = System.currentTimeMillis() / 60_000;
      Process running = startPrometheus(cluster, exporter);
      try {
        for (JsonNode query :
            Json.parse(Files.readString(ROOT.resolve("monitoring/grafana-dashboard.json")))
                .findValues("expr")) {
          String promql =
              query
                  .asText()
                  .replace("$table", "order-events_rules")
                  .replace("$__rate_interval", "1m");
          eventually(promql, () -> assertThat(ask(promql)).isNotEmpty());
        }
        assertThat(alertsOf("order-events_rules")).isEmpty();

        // A segment's name has its time to the minute.
        eventually(
            "the next minute",
            () -> assertThat(System.currentTimeMillis() / 60_000).isGreaterThan(minuteOfCreation));
        cluster.kafka().growTopic(topic.name(), 4);
        cluster.controller().get("/periodictask/run?taskname=RealtimeSegmentValidationManager");
        AtomicInteger keys = new AtomicInteger();
        try (Repeating stream =
            new Repeating(
                Duration.ofMillis(300),
                () -> sendTrouble(cluster, topic, keys.incrementAndGet()))) {
          eventually(
              "the alerts",
              () ->
                  assertThat(alertsOf("order-events_rules"))
                      .containsExactlyInAnyOrder(
                          "UpsertKitRowsDropped",
                          "UpsertKitEventsWithoutId",
                          "UpsertKitStrayKeys",
                          "UpsertKitPartitionsAdded"));
        }
        if (!cluster.has(Feature.VALIDATORS)) {
          assertThat(alertsOf("order-events_typo"))
              .contains("UpsertKitTableDown", "UpsertKitSettingMistakes");
        }
        cluster.servers().get(0).kill();
        eventually(
            "the server is missed",
            () -> assertThat(alertsOf("order-events_rules")).contains("UpsertKitTableGone"));
      } finally {
        running.destroyForcibly().waitFor();
      }
    }
  }

  private static void sendTrouble(Cluster cluster, Topic topic, int key) {
    String withoutId = Json.of(Map.of("id", "k" + key, "ts", Events.START)).toString();
    cluster
        .kafka()
        .send(
            Stream.of(
                new ProducerRecord<>(topic.name(), 0, null, withoutId),
                new ProducerRecord<>(topic.name(), 1, null, withoutId),
                new ProducerRecord<>(topic.name(), 0, null, "no JSON")));
  }

  private Process startPrometheus(Cluster cluster, int exporter) throws IOException {
    Path config =
        Files.writeString(
            cluster.path("prometheus.yml"),
            """
            global: {scrape_interval: 2s, evaluation_interval: 2s}
            rule_files: ['%s']
            scrape_configs: [{job_name: pinot, static_configs: [{targets: ['localhost:%d']}]}]
            """
                .formatted(ROOT.resolve("monitoring/prometheus-alerts.yml"), exporter));
    return new ProcessBuilder(
            BIN.resolve("prometheus").toString(),
            "--config.file=" + config,
            "--storage.tsdb.path=" + cluster.path("prometheus"),
            "--web.listen-address=localhost:" + prometheus.port())
        .redirectErrorStream(true)
        .redirectOutput(cluster.path("prometheus.log").toFile())
        .start();
  }

  private JsonNode ask(String promql) {
    return prometheus
        .get("/api/v1/query?query=" + URLEncoder.encode(promql, StandardCharsets.UTF_8))
        .at("/data/result");
  }

  /** Pending ones too. */
  private Set<String> alertsOf(String table) {
    return Set.copyOf(ask("ALERTS{table='" + table + "'}").findValuesAsText("alertname"));
  }
}
