package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.KeyLookupPlanMaker;
import org.apache.pinot.segment.local.upsert.kit.partition.IndexImages;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;

/** A Pinot server, across its restarts. */
public final class Server {
  public static final String KIT =
      "org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager";
  public static final String STOCK =
      "org.apache.pinot.segment.local.upsert.ConcurrentMapTableUpsertMetadataManager";

  private static final String PLUGINS = "pinot-upsert-kit;pinot-kafka-3.0;pinot-json;pinot-yammer";

  private final Site site;

  private final String name;

  private final String jvmOptions;
  private final Api api = new Api(Site.freePort());
  private final int jmxPort = Site.freePort();
  private final int nettyPort = Site.freePort();
  private String settings;
  private String classPath = "";
  private Launcher pinot;
  private Path javaHome;
  private Install install;
  private Launcher.Running running;
  private Log log;
  private boolean isOtherKit;

  /** The two ways to install the kit. */
  public enum Install {
    /** Every plugin is loaded, tables name the manager, and key lookups are on. */
    PLAIN,
    /** {@code PLUGINS_INCLUDE} lists the kit, and it is the server's default manager. */
    LISTED_AND_DEFAULT
  }

  Server(Site site, String name, Path javaHome, String jvmOptions, Install install) {
    this.site = site;

    pinot = site.launcher();
    this.name = name;
    this.javaHome = javaHome;
    this.jvmOptions = jvmOptions;
    this.install = install;
    settings =
        """
        pinot.server.netty.host=localhost
        pinot.server.netty.port=%d
        pinot.server.adminapi.port=%d
        pinot.server.grpc.enable=false
        pinot.server.swagger.enabled=false
        pinot.query.server.port=%d
        pinot.query.runner.port=%d
        pinot.server.instance.dataDir=%s/index
        pinot.server.instance.segmentTarDir=%<s/tar
        pinot.server.instance.max.segment.preload.threads=2
        pinot.server.query.executor.timeout=2000
        pinot.server.startup.serviceStatusCheckIntervalMs=250
        pinot.server.starter.enableRealtimeOffsetBasedConsumptionStatusChecker=true
        pinot.server.starter.realtimeConsumptionCatchupWaitMs=120000
        pinot.server.shutdown.noQueryThresholdMs=1500
        """
            .formatted(nettyPort, api.port(), Site.freePort(), Site.freePort(), dataDirectory());
  }

  public String name() {
    return name;
  }

  public String instanceId() {
    return "Server_localhost_" + nettyPort;
  }

  public Api api() {
    return api;
  }

  /** The log of the latest start. */
  public Log log() {
    return log;
  }

  /** Only the plain install turns that logger on. */
  public Path refusedFile() {
    return site.path(name + "-refused.jsonl");
  }

  public Path dataDirectory() {
    return site.path(name);
  }

  /** The index images of the tables whose names begin so. */
  public List<Path> images(String tables) throws IOException {
    try (Stream<Path> files = Files.walk(dataDirectory(), 4)) {
      return files
          .filter(
              file ->
                  file.getParent().endsWith(IndexImages.FOLDER)
                      && file.toString().contains("/" + tables))
          .toList();
    }
  }

  public Install install() {
    return install;
  }

  /** Takes effect at the next start. */
  public void install(Install next) {
    install = next;
  }

  /** From the next start, it is ready once its segments are loaded, as by Pinot's defaults. */
  public void skipCatchUpWait() {
    settings = settings.replaceAll("pinot.server.starter.*\n", "");
  }

  /** From the next start, it has these classes' jars or folders too. */
  public void addToClassPath(Class<?>... classes) {
    classPath =
        Stream.of(classes)
            .map(each -> each.getProtectionDomain().getCodeSource().getLocation().getPath())
            .collect(Collectors.joining(File.pathSeparator));
  }

  public boolean isRunning() {
    return running != null && running.isAlive();
  }

  /** Returns before the server is ready. */
  public void start() {
    Map<String, String> environment = new HashMap<>();
    // A short ZooKeeper session lets a killed server join again as soon as it has started.
    environment.put(
        "JAVA_OPTS",
        String.join(
            " ",
            "-Dzk.session.timeout=8000",
            jvmOptions,
            install == Install.PLAIN
                ? site.jvmOptions(name, site.monitoring("refused-to-file.xml"))
                : site.jvmOptions(name),
            "-DupsertKit.refusedFile=" + refusedFile(),
            Jmx.jvmOptions(jmxPort)));
    environment.put("CLASSPATH_PREFIX", classPath);
    String all = settings;
    if (install == Install.LISTED_AND_DEFAULT) {
      environment.put("PLUGINS_INCLUDE", PLUGINS);
      all += "pinot.server.instance.upsert.default.metadata.manager.class=" + KIT + "\n";
      // So that one replica of each compact table has many keys to a fingerprint.
      all += "pinot.server.instance.upsert.kit.index.fingerprintBits=8\n";
    }
    if (install == Install.PLAIN && !isOtherKit) {
      // On one replica only, so that lookups and scans must agree.
      all +=
          "pinot.server.query.executor.plan.maker.class="
              + KeyLookupPlanMaker.class.getName()
              + "\n";
    }
    log = site.newLog(name);
    running =
        site.startPinot(
            pinot,
            new Launcher.Command(
                List.of("StartServer", "-configFileName", site.configure(name, all)),
                environment,
                javaHome,
                log.file()));
  }

  public void awaitReady() {
    api.awaitHealthy(running, log);
  }

  public void stop() {
    running.stop();
  }

  public void kill() {
    assertThat(isRunning()).as("%s is alive until it is killed, see %s", name, log.file()).isTrue();
    running.kill();
  }

  public void restart() {
    stop();
    start();
    awaitReady();
  }

  /** Restarts on another Pinot, with the same data and the same kit. */
  public void upgradeTo(Path pinotHome, Path java) {
    stop();
    pinot = site.launcherOf(pinotHome);
    javaHome = java;
    start();
    awaitReady();
  }

  /** Of the running server's Pinot. */
  public PinotRelease release() {
    String jars = jmx().property("java.class.path");
    return Pattern.compile("pinot-all-(\\d+\\.\\d+)")
        .matcher(jars)
        .results()
        .findFirst()
        .flatMap(jar -> PinotRelease.of(jar.group(1)))
        .orElseThrow();
  }

  public boolean runsOtherKit() {
    return isOtherKit;
  }

  /** Takes the archive of another release of the kit, or null for this one. */
  public void changeKit(Path archive) {
    stop();
    isOtherKit = archive != null;
    pinot =
        isOtherKit
            ? site.launcherOf(Path.of(System.getenv("PINOT_HOME")), archive)
            : site.launcher();
    start();
    awaitReady();
  }

  public Jmx jmx() {
    return new Jmx(jmxPort);
  }

  /** Whether the kit has started this table since the server's latest start. */
  public boolean runsOnKit(String tableWithType) {
    return !log.linesWith("Pinot Upsert Kit", " runs table " + tableWithType + ";").isEmpty();
  }
}
