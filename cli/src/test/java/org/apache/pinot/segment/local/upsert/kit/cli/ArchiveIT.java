package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tool as it is shipped: unpacked elsewhere, and run in a JVM of its own. */
class ArchiveIT {
  @TempDir Path directory;

  private Tool run(String... command) throws IOException, InterruptedException {
    Path out = directory.resolve("out");
    Path err = directory.resolve("err");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    int status = builder.start().waitFor();
    return new Tool(status, Files.readString(out), Files.readString(err));
  }

  @Test
  void theArchiveRunsOutsideTheCheckoutWithNoLogNoise() throws Exception {
    String name = "upsert-kit-" + System.getProperty("kit.version");
    assertThat(run("tar", "xzf", Tool.ROOT + "/cli/target/" + name + ".tar.gz").status()).isZero();
    String[] arguments = {
      "replay",
      directory + "/" + name + "/examples/cdc",
      "--query",
      "SELECT name FROM customers ORDER BY id"
    };

    Tool shipped = run(ArrayUtils.insert(0, arguments, directory + "/" + name + "/bin/upsert-kit"));

    assertThat(shipped.out()).contains("Bjørn");
    assertThat(shipped).isEqualTo(Tool.run((Object[]) arguments));
  }
}
