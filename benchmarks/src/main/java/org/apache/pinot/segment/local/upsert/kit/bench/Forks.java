package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs each measurement in a fresh JVM, and collects its results by name. */
final class Forks {
  private Forks() {}

  static Map<String, List<Double>> scenario(
      Scenario scenario, Workload workload, Manager manager, int heapGigabytes)
      throws IOException, InterruptedException {
    System.err.println(scenario + " " + workload + " " + manager);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions(heapGigabytes));
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            Scenario.class.getName(),
            scenario.name(),
            workload.name(),
            manager.name()));
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    Map<String, List<Double>> results = new LinkedHashMap<>();
    try (BufferedReader output = process.inputReader(StandardCharsets.UTF_8)) {
      output
          .lines()
          .filter(line -> line.startsWith(Meters.RESULT))
          .map(line -> line.split("\t"))
          .forEach(result -> results.put(result[1], List.of(Double.valueOf(result[2]))));
    }
    checkState(process.waitFor() == 0, "%s failed on %s", scenario, workload);
    return results;
  }

  /** Returns the nanoseconds an operation took in each measured iteration. */
  static List<Double> jmh(String benchmark, Map<String, Object> parameters, int heapGigabytes)
      throws RunnerException {
    System.err.println(benchmark + " " + new TreeMap<>(parameters).values());
    OptionsBuilder options = new OptionsBuilder();
    options
        .include(benchmark + "$")
        .forks(1)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT)
        .jvmArgs(jvmOptions(heapGigabytes).toArray(String[]::new));
    parameters.forEach((name, value) -> options.param(name, value.toString()));
    return new Runner(options.build())
        .runSingle().getAggregatedResult().getIterationResults().stream()
            .map(iteration -> iteration.getPrimaryResult().getScore())
            .toList();
  }

  private static List<String> jvmOptions(int heapGigabytes) {
    List<String> options =
        new ArrayList<>(
            List.of(
                "-Xms" + heapGigabytes + "g",
                "-Xmx" + heapGigabytes + "g",
                "-XX:+UseG1GC",
                "-XX:+AlwaysPreTouch"));
    Stream.of("java.nio", "sun.nio.ch", "java.lang", "java.util", "jdk.internal.misc")
        .forEach(name -> options.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    options.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    return options;
  }
}
