package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Processes from an unpacked distribution, which is only read. */
final class LocalLauncher implements Launcher {
  private final Path pinotHome;
  private final Path plugins;

  /** Links the distribution's plugins in beside the kit, since the kit cannot go beside them. */
  LocalLauncher(Path pinotHome, Path unpackedArchive) throws IOException {
    this.pinotHome = pinotHome.toRealPath();
    plugins = unpackedArchive.resolve("plugins");
    try (Stream<Path> files = Files.walk(this.pinotHome.resolve("plugins"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        // A kit that is installed there would hide the one under test.
        if (!file.getFileName().toString().startsWith("pinot-upsert-kit")) {
          Path link = unpackedArchive.resolve(this.pinotHome.relativize(file));
          Files.createDirectories(link.getParent());
          Files.createSymbolicLink(link, file);
        }
      }
    }
  }

  @Override
  public Running start(Command command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(pinotHome.resolve("bin/pinot-admin.sh").toString());
    builder.command().addAll(command.arguments());
    Path java =
        Objects.requireNonNullElse(command.javaHome(), Path.of(System.getProperty("java.home")));
    Map<String, String> environment = builder.environment();
    environment.putAll(command.environment());
    environment.put("PLUGINS_DIR", plugins.toString());
    environment.put("JAVA_HOME", java.toString());
    // The script picks its options by the version of the java on the path.
    environment.put("PATH", java.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
    return LocalProcess.start(builder, command.log());
  }
}
