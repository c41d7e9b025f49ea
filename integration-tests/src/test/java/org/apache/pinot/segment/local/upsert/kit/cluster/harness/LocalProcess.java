package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A child process with its output in a file. */
record LocalProcess(Process process) implements Launcher.Running {
  static LocalProcess start(ProcessBuilder builder, Path log) throws IOException {
    return new LocalProcess(
        builder
            .directory(log.getParent().toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start());
  }

  @Override
  public boolean isAlive() {
    return process.isAlive();
  }

  @Override
  public void stop() {
    process.destroy();
    process.onExit().orTimeout(3, TimeUnit.MINUTES).join();
  }

  @Override
  public void kill() {
    process.destroyForcibly().onExit().join();
  }
}
