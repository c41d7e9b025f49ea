package org.apache.pinot.segment.local.upsert.kit.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;

/** The jar on a real Spark in local mode, beside the tool on one machine. */
class SparkBackfillIT {
  private static final Path ROOT = Path.of(System.getProperty("kit.root"));
  private static final Path TABLE = ROOT.resolve("examples/wallet");

  @TempDir Path directory;

  private String run(int status, List<Object> command, Object... arguments) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.concat(command.stream(), Stream.of(arguments))
                    .map(Object::toString)
                    .toList())
            .directory(directory.toFile())
            .redirectError(directory.resolve("err").toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "JAVA_HOME",
                System.getProperty("java.home"),
                "UPSERT_KIT_JARS",
                ROOT + "/cli/target/cli.jar" + File.pathSeparator + ROOT + "/cli/target/lib/*"));
    Process process = builder.start();
    String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor())
        .as("%s%s", out, Files.readString(directory.resolve("err")))
        .isEqualTo(status);
    return out;
  }

  /** What the script of that name runs, on Spark's libraries alone. */
  private static List<Object> sparkSubmit() {
    List<Object> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of(JavaModuleOptions.defaultModuleOptions().split(" ")));
    command.addAll(
        List.of(
            "-cp",
            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.startsWith(ROOT.toString()))
                .collect(Collectors.joining(File.pathSeparator)),
            "org.apache.spark.deploy.SparkSubmit",
            "--master",
            "local[2]",
            "--conf",
            "spark.ui.enabled=false",
            "--conf",
            "spark.driver.host=localhost",
            ROOT
                + "/spark-job/target/upsert-kit-spark-"
                + System.getProperty("kit.version")
                + ".jar"));
    return command;
  }

  @Test
  @EnabledForJreRange(max = JRE.JAVA_21, disabledReason = "Spark 3.5 does not run on it")
  void itGivesTheRowsAndRefusalsOfOneMachine() throws Exception {
    Random random = new Random(1);
    Path files = Files.createDirectory(directory.resolve("events"));
    for (int file = 0; file < 3; file++) {
      Stream<String> events =
          random
              .ints(3000, 0, 8000)
              .mapToObj(
                  number ->
                      "{'wallet':'w%d','number':%d,'booked_at':%d,'amount':%d,'merchant':'m%2$d','closed':%b}"
                          .formatted(
                              number % 50,
                              number,
                              1_767_261_600_000L + number,
                              number % 90,
                              number % 997 == 0)
                          .replace('\'', '"'));
      Files.write(
          files.resolve(file + ".jsonl"), Stream.concat(events, Stream.of("no event")).toList());
    }
    List<Object> tool = List.of(ROOT.resolve("cli/src/main/dist/upsert-kit"));

    String onSpark =
        run(
            1,
            sparkSubmit(),
            TABLE,
            "--events",
            files,
            "--partitions",
            3,
            "--out",
            "spark",
            "--work",
            "work");
    String here =
        run(1, tool, "backfill", TABLE, "--events", files, "--partitions", 3, "--out", "here");

    assertThat(onSpark).contains("9,003 events: 3 refused", "50 new keys").isEqualTo(here);
    assertThat(Files.readAllLines(directory.resolve("spark/refused.jsonl"))).hasSize(3);
    assertThat(directory.resolve("work")).isEmptyDirectory();
    assertThat(run(0, tool, "replay", TABLE, "--segments", "spark"))
        .contains("w49")
        .isEqualTo(run(0, tool, "replay", TABLE, "--segments", "here"));
  }
}
