package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Where Pinot comes from: {@code PINOT_HOME}, or else an image. */
public final class PinotSource implements ExecutionCondition {
  private static final String HOME =
      Objects.requireNonNullElse(System.getenv("PINOT_HOME"), "").strip();
  private static final String IMAGE = System.getProperty("pinot.image", "apachepinot/pinot:1.5.1");
  private static final ConditionEvaluationResult AVAILABLE = decide();

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return AVAILABLE;
  }

  private static ConditionEvaluationResult decide() {
    if (Boolean.getBoolean("cluster.required") || !HOME.isEmpty() || imageIsPresent()) {
      return ConditionEvaluationResult.enabled("Pinot is there");
    }
    String advice =
        "Skipping the cluster tests. To run them, set PINOT_HOME to an unpacked Pinot, or run"
            + " 'docker pull "
            + IMAGE
            + "'.";
    System.out.println(advice);
    return ConditionEvaluationResult.disabled(advice);
  }

  /** Asks Docker's own client, because Testcontainers pulls its helper image when it is asked. */
  private static boolean imageIsPresent() {
    try {
      Process inspect =
          new ProcessBuilder("docker", "image", "inspect", IMAGE)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
      return inspect.onExit().join().exitValue() == 0;
    } catch (IOException noDocker) {
      return false;
    }
  }

  static Launcher launcher(Path work, Path unpackedArchive) throws IOException {
    if (HOME.isEmpty()) {
      return new ContainerLauncher(IMAGE, work, unpackedArchive);
    }
    assertThat(Path.of(HOME, "bin", "pinot-admin.sh"))
        .as("PINOT_HOME names an unpacked Pinot")
        .isExecutable();
    return new LocalLauncher(Path.of(HOME), unpackedArchive);
  }
}
