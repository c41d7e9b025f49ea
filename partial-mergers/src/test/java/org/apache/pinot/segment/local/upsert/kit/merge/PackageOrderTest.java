package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PackageOrderTest {
  /** Each may use only those before it, so there is no cycle. */
  private static final List<String> LOWEST_FIRST =
      List.of("settings", "schema", "rules", "state", "row", "plan");

  private static final Pattern USE = Pattern.compile("kit\\.merge\\.([a-z]+)\\.[A-Z]");

  @Test
  void noSubPackageUsesOneAboveIt() throws IOException {
    Path merge =
        Path.of(
            System.getProperty("kit.root"),
            "partial-mergers/src/main/java",
            MergePlan.class.getPackageName().replace('.', '/'));
    assertThat(merge.toFile().listFiles(File::isDirectory))
        .extracting(File::getName)
        .containsExactlyInAnyOrderElementsOf(LOWEST_FIRST);
    for (int level = 0; level < LOWEST_FIRST.size(); level++) {
      for (File source : merge.resolve(LOWEST_FIRST.get(level)).toFile().listFiles()) {
        assertThat(
                USE.matcher(Files.readString(source.toPath())).results().map(use -> use.group(1)))
            .as(source.getName())
            .isSubsetOf(LOWEST_FIRST.subList(0, level + 1));
      }
    }
  }
}
