package org.apache.pinot.segment.local.upsert.kit.cli.input;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;

/** The files that some paths stand for. */
public final class InputFiles {
  private InputFiles() {}

  /**
   * A folder stands for its files and those below it, by name, less hidden ones and a job's
   * markers.
   */
  public static List<Path> in(List<Path> paths) {
    return paths.stream()
        .flatMap(path -> Files.isDirectory(path) ? below(path).stream() : Stream.of(path))
        .toList();
  }

  private static List<Path> below(Path folder) {
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> files =
          all.filter(Files::isRegularFile)
              .filter(
                  file ->
                      Streams.stream(folder.relativize(file))
                          .noneMatch(part -> StringUtils.startsWithAny(part.toString(), ".", "_")))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new Mistake(folder + " holds no file of events");
      }
      return files;
    } catch (IOException e) {
      throw Mistake.unreadable(folder, e);
    } catch (UncheckedIOException e) {
      throw Mistake.unreadable(folder, Objects.requireNonNull(e.getCause()));
    }
  }
}
