package org.apache.pinot.segment.local.upsert.kit.partition;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Pinot's own writers of snapshots and watermarks only log a failure, which must be known. */
public final class AtomicFiles {
  private AtomicFiles() {}

  public static void write(File file, byte[] content) throws IOException {
    Path unfinished = file.toPath().resolveSibling(file.getName() + "_tmp");
    Files.write(unfinished, content);
    Files.move(unfinished, file.toPath(), StandardCopyOption.ATOMIC_MOVE);
  }
}
