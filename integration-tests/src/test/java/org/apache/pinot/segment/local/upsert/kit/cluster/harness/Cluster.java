package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Unchecked.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;

/** ZooKeeper, Kafka, the servers, and one JVM that holds the controller, broker and minion. */
public final class Cluster implements AutoCloseable {
  private static final String SMALL_SERVER =
      Site.SMALL_JVM + " -Xms512m -Xmx1g -XX:MaxDirectMemorySize=4g";
  private static final Path JAVA_HOME =
      Optional.ofNullable(System.getProperty("cluster.javaHome")).map(Path::of).orElse(null);

  private final Site site;
  private final Api controller = new Api(Site.freePort());
  private final Api broker = new Api(Site.freePort());
  private final List<Server> servers = new ArrayList<>();
  private final Kafka kafka;
  private final Launcher controllerPinot;
  private final Path controllerJava;

  /** Two small servers, installed in different ways and on the Javas that were asked for. */
  static Cluster forTests() {
    return unchecked(() -> new Cluster("cluster", 2, SMALL_SERVER));
  }

  /** Halfway through an upgrade: all but the servers run the next Pinot. */
  public static Cluster withServersToUpgrade(Path nextPinot, Path nextJava) throws IOException {
    return new Cluster("upgrade", 2, SMALL_SERVER, nextPinot, nextJava);
  }

  public Cluster(String name, int serverCount, String serverJvmOptions) throws IOException {
    this(name, serverCount, serverJvmOptions, null, JAVA_HOME);
  }

  private Cluster(
      String name, int serverCount, String serverJvmOptions, Path otherPinot, Path otherJava)
      throws IOException {
    site = new Site(name);
    controllerPinot = otherPinot == null ? site.launcher() : site.launcherOf(otherPinot);
    controllerJava = otherJava;
    startPinot(
        "zookeeper",
        "-Xmx256m -Dzookeeper.admin.enableServer=false -Dzookeeper.forceSync=no",
        "StartZookeeper",
        "-zkPort",
        "" + site.zooKeeperPort(),
        "-dataDir",
        site.path("zookeeper").toString());
    eventually("ZooKeeper listens", () -> new Socket("localhost", site.zooKeeperPort()).close());
    kafka = new Kafka(site);

    startControllerBrokerAndMinion();
    List<Path> javaHomes =
        Stream.of(System.getProperty("cluster.javaHomes", "").split(","))
            .map(String::strip)
            .filter(home -> !home.isEmpty())
            .map(Path::of)
            .toList();
    for (int i = 0; i < serverCount; i++) {
      Path javaHome = javaHomes.isEmpty() ? JAVA_HOME : javaHomes.get(i % javaHomes.size());
      servers.add(
          new Server(
              site, "server-" + (i + 1), javaHome, serverJvmOptions, Server.Install.values()[i]));
    }
    startStoppedServers();
  }

  private void startControllerBrokerAndMinion() {
    String controllerFile =
        site.configure(
            "controller",
            """
            pinot.service.role=CONTROLLER
            controller.host=localhost
            controller.swagger.enable=false
            controller.realtime.segment.validation.initialDelayInSeconds=86400
            controller.port=%d
            controller.data.dir=%s/deep-store
            controller.local.temp.dir=%<s/tmp
            controller.disk.utilization.path=%<s
            controller.realtime.segment.commit.timeoutSeconds=15
            """
                .formatted(controller.port(), site.path("controller")));
    String brokerFile =
        site.configure(
            "broker",
            """
            pinot.service.role=BROKER
            pinot.broker.hostname=localhost
            pinot.broker.swagger.enabled=false
            pinot.broker.client.queryPort=%d
            pinot.query.runner.port=%d
            pinot.broker.timeoutMs=60000
            """
                .formatted(broker.port(), Site.freePort()));
    String minionFile =
        site.configure(
            "minion",
            """
            pinot.service.role=MINION
            pinot.minion.host=localhost
            pinot.minion.port=%d
            dataDir=%s
            """
                .formatted(Site.freePort(), site.path("minion")));
    Runnable awaitBroker =
        startPinot(
            "controller",
            "-Xms512m -Xmx1500m",
            "StartServiceManager",
            "-zkAddress",
            "localhost:" + site.zooKeeperPort(),
            "-clusterName",
            Site.CLUSTER_NAME,
            "-bootstrapConfigPaths",
            controllerFile,
            brokerFile,
            minionFile);
    awaitBroker.run();
  }

  private Runnable startPinot(String name, String jvmOptions, String... arguments) {
    Log log = site.newLog(name);
    String options = String.join(" ", Site.SMALL_JVM, jvmOptions, site.jvmOptions(name));
    Launcher.Running running =
        site.startPinot(
            controllerPinot,
            new Launcher.Command(
                List.of(arguments), Map.of("JAVA_OPTS", options), controllerJava, log.file()));
    return () -> broker.awaitHealthy(running, log);
  }

  public Api controller() {
    return controller;
  }

  public boolean has(Feature feature) {
    return servers.get(0).release().has(feature);
  }

  public Kafka kafka() {
    return kafka;
  }

  public List<Server> servers() {
    return servers;
  }

  /** A path that every component sees. */
  public Path path(String name) {
    return site.path(name);
  }

  public void startStoppedServers() {
    servers.stream().filter(server -> !server.isRunning()).forEach(Server::start);
    servers.forEach(Server::awaitReady);
  }

  public void restartServersTogether() {
    servers.parallelStream().forEach(Server::stop);
    startStoppedServers();
  }

  /** RESTRICTED, which is Pinot's default, PROTECTED or UNSAFE. */
  public void consumingSegmentMode(String mode) {
    controller.post(
        "/cluster/configs",
        Json.of(Map.of("pinot.server.consuming.segment.consistency.mode", mode)));
  }

  /** The rows of a complete answer, each value as text and NULL as "null". */
  public List<List<String>> query(String sql) {
    JsonNode answer = answer(sql);
    if (!answer.path("exceptions").isEmpty()) {
      throw new IllegalStateException(sql + ": " + answer.path("exceptions"));
    }
    return Json.elements(answer.at("/resultTable/rows"))
        .map(
            row ->
                Json.elements(row)
                    .map(value -> value.isValueNode() ? value.asText() : value.toString())
                    .toList())
        .toList();
  }

  /** The broker's whole answer, with its statistics and errors. */
  public JsonNode answer(String sql) {
    return broker.post("/query/sql", Json.of(Map.of("sql", "SET enableNullHandling=true; " + sql)));
  }

  public long count(String sql) {
    return Long.parseLong(query(sql).get(0).get(0));
  }

  /** Pinot can crash a server by freeing a dropped table's segment while it is being sealed. */
  private void awaitNoSegmentBeingSealed(String table) {
    eventually(
        table + " seals no segment",
        () -> {
          JsonNode actual = controller.get("/tables/" + table + "/externalview").path("REALTIME");
          controller
              .get("/tables/" + table + "/idealstate")
              .path("REALTIME")
              .forEachEntry(
                  (segment, replicas) ->
                      replicas.forEachEntry(
                          (server, state) ->
                              assertThat(
                                      state.asText()
                                          + " from "
                                          + actual.path(segment).path(server).asText())
                                  .isNotEqualTo("ONLINE from CONSUMING")));
        });
  }

  public void dropTables() {
    Json.elements(controller.get("/tables?type=realtime").path("tables"))
        .forEach(name -> awaitNoSegmentBeingSealed(name.asText().replace("_REALTIME", "")));
    Json.elements(controller.get("/logicalTables"))
        .forEach(name -> controller.delete("/logicalTables/" + name.asText()));
    Json.elements(controller.get("/tables").path("tables"))
        .distinct()
        .forEach(
            name ->
                controller.delete(
                    "/tables/" + name.asText() + "?retention=0d&ignoreActiveTasks=true"));
    for (Server server : servers) {
      eventually(
          server.name() + " has dropped its tables",
          () -> assertThat(server.api().get("/tables").path("tables")).isEmpty());
    }
  }

  @Override
  public void close() {
    kafka.close();
    site.close();
  }
}
