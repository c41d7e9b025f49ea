package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A table of the cluster, beside its model. */
public final class Table {
  public static final String COLUMNS = "id, ts, name, amount, derived";

  private final Cluster cluster;
  private final TableSpec spec;
  private final Model model;

  Table(Cluster cluster, TableSpec spec, Model model) {
    this.cluster = cluster;
    this.spec = spec;
    this.model = model;
  }

  public String name() {
    return spec.config().path("tableName").asText();
  }

  public String nameWithType() {
    return name() + "_" + spec.config().path("tableType").asText();
  }

  public TableSpec spec() {
    return spec;
  }

  public Model model() {
    return model;
  }

  public Segments segments() {
    return new Segments(cluster, this);
  }

  /** Waits until each replica answers with the model's rows, from the manager that was named. */
  public void awaitModel() {
    awaitRows(COLUMNS, model.rows());
    String manager = spec.config().at("/upsertConfig/metadataManagerClass").asText("");
    if (!manager.isEmpty()) {
      for (Server server : replicas()) {
        assertThat(server.runsOnKit(nameWithType()))
            .as("the kit runs %s on %s", name(), server.name())
            .isEqualTo(manager.equals(Server.KIT));
      }
    }
  }

  /** The broker takes the replicas in turn, and each answer says which one gave it. */
  public void awaitRows(String columns, Set<List<String>> expected) {
    awaitRows(columns, "", expected);
  }

  /** The clause follows the table's name. The host is the first column that it can refer to. */
  public void awaitRows(String columns, String clause, Set<List<String>> expected) {
    Set<String> waiting =
        replicas().stream().map(Server::name).collect(Collectors.toCollection(HashSet::new));
    eventually(
        name() + " has the expected rows on every replica",
        () -> {
          for (int attempt = 0; attempt < 4 && !waiting.isEmpty(); attempt++) {
            List<List<String>> answer =
                cluster.query(
                    "SELECT $hostName, "
                        + columns
                        + " FROM "
                        + name()
                        + " "
                        + clause
                        + " LIMIT 1000000");
            List<String> hosts = answer.stream().map(row -> row.get(0)).distinct().toList();
            assertSameRows(
                name() + " on " + hosts,
                answer.stream().map(row -> row.subList(1, row.size())).toList(),
                expected);
            waiting.removeAll(hosts);
          }
          // An answer without rows names no host.
          assertThat(waiting.isEmpty() || expected.isEmpty())
              .as("%s have answered", waiting)
              .isTrue();
        });
  }

  /** Reports only a few of the differences, since there may be thousands. */
  public static void assertSameRows(
      String source, List<List<String>> actual, Set<List<String>> expected) {
    Set<List<String>> distinct = new HashSet<>(actual);
    if (actual.size() != expected.size() || !distinct.equals(expected)) {
      throw new AssertionError(
          "%s has %d rows for %d; missing %s; unexpected %s"
              .formatted(
                  source,
                  actual.size(),
                  expected.size(),
                  someOf(expected, distinct),
                  someOf(distinct, expected)));
    }
  }

  private static List<String> someOf(Set<List<String>> rows, Set<List<String>> except) {
    return rows.stream()
        .filter(row -> !except.contains(row))
        .map(Object::toString)
        .sorted()
        .limit(5)
        .toList();
  }

  public List<Server> replicas() {
    Set<String> instances = segments().instances();
    assertThat(instances)
        .as("the servers of %s", name())
        .hasSize(spec.config().at("/segmentsConfig/replication").asInt());
    return cluster.servers().stream()
        .filter(server -> instances.contains(server.instanceId()))
        .toList();
  }

  public boolean isPaused() {
    return cluster
        .controller()
        .get("/tables/" + name() + "/pauseStatus")
        .path("pauseFlag")
        .asBoolean();
  }

  /** What a query sees now, in {@link #COLUMNS}. */
  public List<List<String>> rows() {
    return cluster.query("SELECT " + COLUMNS + " FROM " + name() + " LIMIT 1000000");
  }

  /** Rows in the segments, superseded and deleted ones included. */
  public long storedRows() {
    return cluster.count("SET skipUpsert=true; SELECT COUNT(*) FROM " + name());
  }

  public void awaitKeyCount(long keys) {
    for (Server server : replicas()) {
      eventually(
          name() + " has " + keys + " keys on " + server.name(),
          () ->
              assertThat(
                      server.jmx().gauges("upsertPrimaryKeysCount." + nameWithType()).stream()
                          .mapToLong(Long::longValue)
                          .sum())
                  .isEqualTo(keys));
    }
  }

  /** Waits for this text in the controller's debug API. */
  public void awaitError(String text) {
    eventually(
        "the debug API reports on " + name(),
        () ->
            assertThat(
                    cluster
                        .controller()
                        .get("/debug/tables/" + name() + "?type=REALTIME&verbosity=1")
                        .findValues("errorInfo")
                        .toString())
                .contains(text));
  }

  public void reconfigure(Consumer<TableSpec> change) {
    change.accept(spec);
    cluster.controller().put("/tables/" + name(), spec.config());
  }

  public void changeMerging(Merging next) {
    reconfigure(table -> table.upsert("metadataManagerConfigs", next.settings()));
    model.continueWith(next);
  }

  @Override
  public String toString() {
    return name();
  }
}
