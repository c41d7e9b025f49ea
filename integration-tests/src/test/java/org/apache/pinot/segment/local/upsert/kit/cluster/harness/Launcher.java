package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs Pinot's components. All of them see the work directory, and each other on localhost. */
interface Launcher {
  /** Runs {@code pinot-admin.sh} with the kit's archive unpacked over the distribution. */
  Running start(Command command) throws Exception;

  /** A null {@code javaHome} means the launcher's own Java. */
  record Command(
      List<String> arguments, Map<String, String> environment, Path javaHome, Path log) {}

  interface Running {
    boolean isAlive();

    /** Sends SIGTERM and waits for the exit. */
    void stop();

    /** Sends SIGKILL and waits for the exit. */
    void kill();
  }
}
