package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One run of the tool, through its launcher. */
public record Command(int status, String out, String err) {
  public static Command run(Object... arguments) {
    return runWith(Map.of(), arguments);
  }

  public static Command runWith(Map<String, String> environment, Object... arguments) {
    return runWith(environment, process -> {}, arguments);
  }

  static Command runWith(
      Map<String, String> environment, Consumer<Process> started, Object[] arguments) {
    return Unchecked.unchecked(
        () -> {
          List<String> words =
              new ArrayList<>(
                  List.of(System.getProperty("kit.root") + "/cli/src/main/dist/upsert-kit"));
          Stream.of(arguments).map(Object::toString).forEach(words::add);
          Path err = Files.createTempFile("upsert-kit", ".err");
          ProcessBuilder launcher = new ProcessBuilder(words).redirectError(err.toFile());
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
