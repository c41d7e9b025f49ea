package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Fault;

/** A temporary directory for segments, removed also when the user interrupts the run. */
final class ScratchDirectory implements AutoCloseable {
  private static final long NEARLY_FULL_BYTES = 1 << 20;

  final Path path;
  private final Thread cleaner;

  ScratchDirectory() {
    Path created;
    try {
      created = Files.createTempDirectory("upsert-kit");
    } catch (IOException e) {
      throw unusable(
          e instanceof NoSuchFileException ? "does not exist" : "cannot be written to (" + e + ")");
    }
    path = created;
    cleaner = new Thread(() -> FileUtils.deleteQuietly(created.toFile()));
    Runtime.getRuntime().addShutdownHook(cleaner);
  }

  static boolean meansNoRoom(Throwable cause) {
    return cause instanceof IOException
        && StringUtils.containsAny(cause.getMessage(), "No space left", "quota exceeded");
  }

  /**
   * Throws if a failure came of a full disk. Pinot often hides that cause, so the disk is asked.
   */
  void requireRoomBehind(Throwable failure) {
    if (path.toFile().getUsableSpace() < NEARLY_FULL_BYTES
        || ExceptionUtils.getThrowableList(failure).stream()
            .anyMatch(ScratchDirectory::meansNoRoom)) {
      throw unusable("is full");
    }
  }

  private static Fault unusable(String why) {
    return new Fault(
        "the temporary directory "
            + FileUtils.getTempDirectory()
            + " "
            + why
            + ". JAVA_OPTS=-Djava.io.tmpdir=DIR names another.");
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(path.toFile());
    Runtime.getRuntime().removeShutdownHook(cleaner);
  }
}
