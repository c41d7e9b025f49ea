package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PackageCyclesTest {
  private static final String KIT =
      "org\\.apache\\.pinot\\.segment\\.local\\.upsert\\.(kit[a-z.]*)";
  private static final Pattern OWN = Pattern.compile("(?m)^package " + KIT + ";");
  private static final Pattern USE = Pattern.compile("(?<!\")" + KIT + "\\.[A-Z]");

  @Test
  void noPackageOfAnyModuleLeadsBackToItself() throws IOException {
    MutableGraph<String> uses = GraphBuilder.directed().allowsSelfLoops(false).build();
    for (Path source : mainSources()) {
      String text = Files.readString(source);
      String own = OWN.matcher(text).results().findFirst().orElseThrow().group(1);
      USE.matcher(text)
          .results()
          .map(use -> use.group(1))
          .filter(used -> !used.equals(own))
          .forEach(used -> uses.putEdge(own, used));
    }
    assertThat(uses.nodes()).contains("kit", "kit.merge", "kit.cli", "kit.store");
    assertThat(uses.edges())
        .filteredOn(use -> Graphs.reachableNodes(uses, use.target()).contains(use.source()))
        .isEmpty();
  }

  private static List<Path> mainSources() throws IOException {
    List<Path> sources = new ArrayList<>();
    for (File module : new File(System.getProperty("kit.root")).listFiles()) {
      Path main = module.toPath().resolve("src/main/java");
      if (Files.isDirectory(main)) {
        try (Stream<Path> files = Files.walk(main)) {
          files.filter(file -> file.toString().endsWith(".java")).forEach(sources::add);
        }
      }
    }
    return sources;
  }
}
