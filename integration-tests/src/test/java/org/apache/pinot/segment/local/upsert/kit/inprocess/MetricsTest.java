package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.yammer.metrics.core.Gauge;
import com.yammer.metrics.core.MetricName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.metrics.PinotMetricUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
  @TempDir Path directory;

  private static Map<String, Object> gauges() {
    Map<String, Object> values = new TreeMap<>();
    ServerMetrics.get()
        .getMetricsRegistry()
        .allMetrics()
        .forEach(
            (name, metric) -> {
              if (metric.getMetric() instanceof Gauge<?> gauge) {
                values.put(((MetricName) name.getMetricName()).getName(), gauge.value());
              }
            });
    return values;
  }

  @BeforeEach
  void useARealRegistry() {
    ServerMetrics.deregister();
    ServerMetrics.register(new ServerMetrics(PinotMetricUtils.getPinotMetricsRegistry()));
  }

  @AfterEach
  void forgetTheRegistry() {
    ServerMetrics.deregister();
  }

  @Test
  void gaugesFollowTheTableAndGoWithIt() {
    TestTable definition =
        TestTable.totals()
            .column("event STRING")
            .column("state BYTES")
            .indexing("noDictionaryColumns", List.of("state"))
            .setting("eventId.column", "event")
            .setting("stateColumn", "state")
            .setting("lateEvents", "merge")
            .setting("mergeIf", "n != 13");
    try (EmbeddedTable table = definition.open(directory)) {
      send(table, "id", "a", "ts", 5, "n", 1, "event", "first");
      send(table, "id", "a", "ts", 5, "n", 1, "event", "first");
      send(table, "id", "a", "ts", 1, "n", 1, "event", "late");
      send(table, "id", "a", "ts", 6, "n", 13, "event", "unlucky");
      table.ingest(row("id", "a", "ts", 7, "n", Long.MAX_VALUE));

      assertThat(gauges()).containsEntry("pinot.server.upsertPrimaryKeysCount.t_REALTIME.0", 1L);
      send(table, "id", "a", "ts", 8, "n", 1);
      for (String one :
          List.of(
              "Keys",
              "EventsWithoutId",
              "DuplicatesIgnored",
              "LateEventsMerged",
              "ConditionsFailed",
              "RefusedOverflow")) {
        assertThat(gauges()).containsEntry(nameOf(one), 1L);
      }
      assertThat(gauges()).containsEntry(nameOf("SpilledBytes"), 0L);
      assertThat((Long) gauges().get(nameOf("IndexBytes"))).isPositive();
    }
    assertThat(gauges().keySet())
        .noneMatch(name -> name.contains("upsertKit") || name.contains("upsertPrimaryKeysCount"));
  }

  @Test
  void otherRulesHaveAnotherFingerprint() {
    List<Object> fingerprints = new ArrayList<>();
    for (String rule : List.of("max", " MAX ", "min")) {
      EmbeddedTable table = TestTable.totals().setting("merge.n", rule).open(directory);
      fingerprints.add(gauges().get(nameOf("PlanFingerprint")));
      table.close();
    }
    assertThat(fingerprints.get(0))
        .isEqualTo(fingerprints.get(1))
        .isNotEqualTo(fingerprints.get(2));
  }

  @Test
  void pinotsUpsertMetersCountAsOnStock() {
    TestTable definition =
        new TestTable("FULL", "id STRING", "ts LONG", "gone BOOLEAN")
            .upsert("deleteRecordColumn", "gone")
            .upsert("snapshot", "ENABLE")
            .upsert("metadataTTL", 100)
            .upsert("deletedKeysTTL", 10);
    List<List<Long>> counts = new ArrayList<>();
    for (TableConfig config : List.of(definition.stock(), definition.kit())) {
      config.setTableName("meters" + counts.size() + "_REALTIME");
      try (EmbeddedTable table =
          EmbeddedTable.open(
              config, definition.schema(), directory.resolve(config.getTableName()))) {
        send(table, "id", "idle", "ts", 1);
        send(table, "id", "long gone", "ts", 950, "gone", true);
        send(table, "id", "just gone", "ts", 1000, "gone", true);
        send(table, "id", "just gone", "ts", 999);
        table.commit();
      }
      counts.add(
          Stream.of(
                  ServerMeter.UPSERT_OUT_OF_ORDER,
                  ServerMeter.METADATA_TTL_PRIMARY_KEYS_REMOVED,
                  ServerMeter.DELETED_KEYS_TTL_PRIMARY_KEYS_REMOVED,
                  ServerMeter.DELETED_KEYS_WITHIN_TTL_WINDOW,
                  ServerMeter.TOTAL_KEYS_MARKED_FOR_DELETION)
              .map(
                  meter ->
                      ServerMetrics.get()
                          .getMeteredTableValue(config.getTableName(), meter)
                          .count())
              .toList());
    }
    assertThat(counts.get(1)).isEqualTo(counts.get(0)).doesNotContain(0L);
  }

  private static String nameOf(String gauge) {
    return "pinot.server.upsertKit" + gauge + ".t_REALTIME";
  }

  @Test
  void mistakesInARunningTablesSettingsAreCounted() {
    try (EmbeddedTable table = TestTable.totals().open(directory)) {
      assertThat(gauges()).containsEntry(nameOf("SettingMistakes"), 0L);
      table.updateConfig(
          TestTable.totals().setting("merge.n", "mxa").setting("next.merge.n", "max").kit());
      assertThat(gauges()).containsEntry(nameOf("SettingMistakes"), 2L);
      table.updateConfig(TestTable.totals().kit());
      assertThat(gauges()).containsEntry(nameOf("SettingMistakes"), 0L);
    }
  }

  @Test
  void aDedupTableHasItsGaugesUntilItGoes() {
    try (EmbeddedTable table = TestTable.dedup("id STRING", "ts LONG").open(directory)) {
      List.of("a", "b", "a").forEach(id -> send(table, "id", id, "ts", 1));

      assertThat(gauges())
          .containsEntry(nameOf("Keys"), 2L)
          .containsEntry(nameOf("DuplicatesIgnored"), 1L)
          .containsEntry("pinot.server.dedupPrimaryKeysCount.t_REALTIME.0", 2L);
    }
    assertThat(gauges().keySet())
        .noneMatch(name -> name.contains("upsertKit") || name.contains("dedupPrimaryKeysCount"));
  }

  @Test
  void theDashboardShowsEveryGaugeAndTheAlertsNameNoOther() throws IOException {
    Set<String> exported;
    try (EmbeddedTable table = TestTable.totals().open(directory)) {
      exported =
          gauges().keySet().stream()
              .filter(name -> name.contains("upsertKit"))
              .map(name -> StringUtils.substringBeforeLast(name, ".").replace('.', '_') + "_Value")
              .collect(Collectors.toSet());
    }

    assertThat(metricsIn("grafana-dashboard.json")).isEqualTo(exported);
    assertThat(metricsIn("prometheus-alerts.yml")).isNotEmpty().isSubsetOf(exported);
  }

  private static Set<String> metricsIn(String file) throws IOException {
    String text = Files.readString(Path.of(System.getProperty("kit.root"), "monitoring", file));
    return Pattern.compile("pinot_server_upsertKit\\w+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }

  @Test
  void aTableThatCannotStartSaysSo() {
    try (EmbeddedTable table = TestTable.totals().open(directory)) {
      assertThat(gauges()).containsEntry(nameOf("Down"), 0L);
      assertThatThrownBy(
              () -> table.restart(List.of(), TestTable.totals().setting("merge.n", "mxa").kit()))
          .hasStackTraceContaining("mxa");

      assertThat(gauges())
          .containsEntry(nameOf("Down"), 1L)
          .containsEntry(nameOf("SettingMistakes"), 1L);
    }
  }
}
