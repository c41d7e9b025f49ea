package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Unchecked.unchecked;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.common.utils.TarCompressionUtils;

/** One cluster's directory and ports, and everything that was started there. */
public final class Site implements AutoCloseable {
  static final String CLUSTER_NAME = "upsert-kit";
  static final String SMALL_JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1";

  // Below the ephemeral range, where a connection could take the port of a server that is down.
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(21000 + (int) (ProcessHandle.current().pid() % 100) * 100);

  private final Path data;
  private final Path logs;
  private final Launcher launcher;
  private final Path archive;
  private final List<Launcher.Running> started = new CopyOnWriteArrayList<>();
  private final Map<String, Integer> runs = new HashMap<>();
  private final int zooKeeperPort = freePort();

  Site(String name) throws IOException {
    Path root = Path.of(System.getProperty("kit.root"));
    Path work = root.resolve("integration-tests/target").resolve(name);
    FileUtils.deleteDirectory(work.toFile());
    data = Files.createDirectories(work.resolve("data"));
    logs = Files.createDirectories(work.resolve("logs"));
    archive =
        root.resolve(
            "plugins-dist/target/pinot-upsert-kit-"
                + System.getProperty("kit.version")
                + ".tar.gz");
    TarCompressionUtils.untar(archive.toFile(), path("archive").toFile());
    launcher = PinotSource.launcher(work, path("archive"));
    try (InputStream logging = Site.class.getResourceAsStream("/cluster/log4j2.properties")) {
      Files.copy(logging, path("log4j2.properties"));
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  public static int freePort() {
    while (true) {
      try (ServerSocket socket = new ServerSocket(NEXT_PORT.getAndIncrement())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        continue;
      }
    }
  }

  /** One of the project's files for monitoring, where a container sees it too. */
  Path monitoring(String name) {
    return unchecked(
        () ->
            Files.copy(
                Path.of(System.getProperty("kit.root"), "monitoring", name),
                path(name),
                StandardCopyOption.REPLACE_EXISTING));
  }

  Path path(String name) {
    return data.resolve(name);
  }

  int zooKeeperPort() {
    return zooKeeperPort;
  }

  String write(String name, String text) {
    return unchecked(() -> Files.writeString(path(name), text)).toString();
  }

  /** Writes a Pinot component's configuration, with what they all share. */
  String configure(String name, String settings) {
    // Without the third, Pinot looks for a route to the internet to learn its own address.
    return write(
        name + ".conf",
        """
        pinot.cluster.name=%s
        pinot.zk.server=localhost:%d
        pinot.set.instance.id.to.hostname=true
        pinot.query.runner.hostname=localhost
        """
                .formatted(CLUSTER_NAME, zooKeeperPort)
            + settings);
  }

  synchronized Log newLog(String name) {
    return new Log(
        unchecked(
            () ->
                Files.createFile(
                    logs.resolve(name + "." + runs.merge(name, 1, Integer::sum) + ".log"))));
  }

  /** The hosts file makes {@code name} the JVM's host name, which queries read as $hostName. */
  String jvmOptions(String name, Path... moreLogging) {
    String machine = unchecked(() -> InetAddress.getLocalHost().getHostName());
    String hosts = write(name + ".hosts", "127.0.0.1 " + name + " localhost " + machine + "\n");
    return "-Djdk.net.hosts.file=%s -Djava.io.tmpdir=%s -Dlog4j2.configurationFile=%s -XX:ErrorFile=%s"
        .formatted(
            hosts,
            unchecked(() -> Files.createDirectories(path(name + "-tmp"))),
            Stream.concat(Stream.of(path("log4j2.properties")), Stream.of(moreLogging))
                .map(Path::toString)
                .collect(Collectors.joining(",")),
            logs.resolve(name + ".crash-%p.log"));
  }

  /** Runs another distribution, with the same archive of the kit. */
  Launcher launcherOf(Path pinotHome) {
    return launcherOf(pinotHome, archive);
  }

  Launcher launcherOf(Path pinotHome, Path kitArchive) {
    return unchecked(
        () -> {
          Path unpacked = Files.createTempDirectory(data, "archive");
          TarCompressionUtils.untar(kitArchive.toFile(), unpacked.toFile());
          return new LocalLauncher(pinotHome, unpacked);
        });
  }

  Launcher launcher() {
    return launcher;
  }

  Launcher.Running startPinot(Launcher pinot, Launcher.Command command) {
    return track(unchecked(() -> pinot.start(command)));
  }

  Launcher.Running track(Launcher.Running running) {
    started.add(0, running);
    return running;
  }

  /** Leaves only the logs. */
  @Override
  public synchronized void close() {
    started.forEach(Launcher.Running::kill);
    started.clear();
    unchecked(() -> FileUtils.deleteDirectory(data.toFile()));
  }
}
