package org.apache.pinot.segment.local.upsert.kit.cli.io;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** A temporary directory for segments, removed also when the user interrupts the run. */
public final class ScratchDirectory implements AutoCloseable {
  private static final long NEARLY_FULL_BYTES = 1 << 20;
  private static final String PREFIX = "upsert-kit";
  private static final String LOCK = "in-use";

  /** A second look at its own lock would cost the process that lock. */
  private static final Set<Path> OWN = ConcurrentHashMap.newKeySet();

  public final Path path;
  private final AtExit cleaner;
  private final FileChannel lock;

  public ScratchDirectory() {
    Path created;
    try {
      removeAbandoned();
      created = Files.createTempDirectory(PREFIX);
      OWN.add(created);
      lock =
          FileChannel.open(
              created.resolve("new"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      lock.lock();
      Files.move(created.resolve("new"), created.resolve(LOCK));
    } catch (IOException e) {
      throw unusable(
          e instanceof NoSuchFileException ? "does not exist" : "cannot be written to (" + e + ")");
    }
    path = created;
    cleaner = new AtExit(() -> FileUtils.deleteQuietly(created.toFile()));
  }

  /** Those of runs that were killed, which can be large and hold a table's rows. */
  private static void removeAbandoned() throws IOException {
    try (DirectoryStream<Path> others =
        Files.newDirectoryStream(FileUtils.getTempDirectory().toPath(), PREFIX + "[0-9]*")) {
      for (Path other : others) {
        if (!OWN.contains(other) && !Files.isSymbolicLink(other) && isAbandoned(other)) {
          FileUtils.deleteQuietly(other.toFile());
        }
      }
    }
  }

  private static boolean isAbandoned(Path directory) {
    try (FileChannel its = FileChannel.open(directory.resolve(LOCK), StandardOpenOption.WRITE)) {
      return its.tryLock() != null;
    } catch (IOException | OverlappingFileLockException notOurs) {
      return false;
    }
  }

  /** Gives the work a directory, and names a full disk as the cause of its failure. */
  public static <T> T with(Function<Path, T> work) {
    try (ScratchDirectory scratch = new ScratchDirectory()) {
      try {
        return work.apply(scratch.path);
      } catch (RuntimeException | Error failure) {
        scratch.requireRoomBehind(failure);
        throw failure;
      }
    }
  }

  public static boolean meansNoRoom(Throwable cause) {
    return cause instanceof IOException
        && StringUtils.containsAny(cause.getMessage(), "No space left", "quota exceeded");
  }

  /**
   * Throws if a failure came of a full disk. Pinot often hides that cause, so the disk is asked.
   */
  private void requireRoomBehind(Throwable failure) {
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
    IOUtils.closeQuietly(lock);
    OWN.remove(path);
    cleaner.close();
  }
}
