package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One run of the tool, through its launcher. */
public record Command(int status, String out, String err) {
  public static final Path LAUNCHER =
      Path.of(System.getProperty("kit.root"), "cli/src/main/dist/upsert-kit");

  public static Command run(Object... arguments) {
    return runWith(Map.of(), arguments);
  }

  public static Command runWith(Map<String, String> environment, Object... arguments) {
    return runWith(environment, process -> {}, arguments);
  }

  static Command runWith(
      Map<String, String> environment, Consumer<Process> started, Object[] arguments) {
    List<String> words =
        Stream.concat(Stream.of(LAUNCHER), Stream.of(arguments)).map(Object::toString).toList();
    return run(new ProcessBuilder(words), environment, started);
  }

  /** Runs shell commands that may start the tool, until one fails. */
  public static Command script(Path directory, Map<String, String> environment, String commands) {
    return run(
        new ProcessBuilder("bash", "-eo", "pipefail", "-c", commands).directory(directory.toFile()),
        environment,
        process -> {});
  }

  private static Command run(
      ProcessBuilder launcher, Map<String, String> environment, Consumer<Process> started) {
    return Unchecked.unchecked(
        () -> {
          Path err = Files.createTempFile("upsert-kit", ".err");
          launcher.redirectError(err.toFile());
          launcher
              .environment()
              .putAll(
                  Map.of(
                      "UPSERT_KIT_JARS",
                      System.getProperty("java.class.path"),
                      "JAVA_HOME",
                      System.getProperty("java.home"),
                      "JAVA_OPTS",
                      Site.SMALL_JVM
                          + " -Dupsertkit.leaseSeconds=4 -Dupsertkit.waitSeconds=120"
                          + " -Dupsertkit.trace=true"));
          launcher.environment().putAll(environment);
          Process process = launcher.start();
          started.accept(process);
          try {
            String out =
                new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            return new Command(process.waitFor(), out, Files.readString(err));
          } finally {
            process.destroyForcibly();
            Files.delete(err);
          }
        });
  }

  public static Command on(Cluster cluster, String command, Object... arguments) {
    return run(
        Stream.concat(
                Stream.of(command, "--controller", cluster.controller().uri("")),
                Stream.of(arguments))
            .toArray());
  }

  /** Returns standard output. */
  public String expect(int expected) {
    assertThat(status).as("%s%s", out, err).isEqualTo(expected);
    return out;
  }
}
