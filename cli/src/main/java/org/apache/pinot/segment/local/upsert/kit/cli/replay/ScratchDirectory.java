package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** A temporary directory for segments, removed also when the user interrupts the run. */
final class ScratchDirectory implements AutoCloseable {
  final Path path;
  private final Thread cleaner;

  ScratchDirectory() throws IOException {
    Path created = Files.createTempDirectory("upsert-kit");
    path = created;
    cleaner = new Thread(() -> FileUtils.deleteQuietly(created.toFile()));
    Runtime.getRuntime().addShutdownHook(cleaner);
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(path.toFile());
    Runtime.getRuntime().removeShutdownHook(cleaner);
  }
}
