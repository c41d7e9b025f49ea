package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the tutorial's commands in one shell, and compares what they print with what it shows. */
class TutorialIT extends ClusterSuite {
  private static final Path ROOT = Path.of(System.getProperty("kit.root"));
  private static final Pattern STEP =
      Pattern.compile("(?s)```sh\\n(.*?)```\\n(?:\\n```text\\n(.*?)```)?");
  private static final String END_OF_STEP = "-- end of step --";

  @Test
  void everyCommandSucceedsAndPrintsWhatThePageShows(@TempDir Path directory) throws IOException {
    List<MatchResult> steps =
        STEP.matcher(Files.readString(ROOT.resolve("docs/tutorial.md"))).results().toList();
    Files.createSymbolicLink(directory.resolve("examples"), ROOT.resolve("examples"));
    Files.createSymbolicLink(directory.resolve("upsert-kit"), Command.LAUNCHER);
    cluster.kafka().createTopic("my_orders", 1);

    String printed =
        Command.script(
                directory,
                Map.of(
                    "CONTROLLER",
                    cluster.controller().uri("").toString(),
                    "KAFKA",
                    cluster.kafka().address()),
                steps.stream()
                    .map(step -> step.group(1) + "echo " + END_OF_STEP + "\n")
                    .collect(Collectors.joining()))
            .expect(0);

    List<String> outputs = List.of(printed.split(END_OF_STEP + "\n", -1));
    assertThat(steps).hasSize(7);
    for (int i = 0; i < steps.size(); i++) {
      assertThat(outputs.get(i))
          .as(steps.get(i).group(1))
          .endsWith(Objects.toString(steps.get(i).group(2), ""));
    }
    assertThat(cluster.controller().get("/tables/my_orders").toString())
        .contains("\"merge.price\":\"max\"");
  }
}
