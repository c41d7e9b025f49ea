package org.apache.pinot.segment.local.upsert.kit.unapplied;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.segment.local.upsert.kit.partition.AtomicFiles;
import org.jspecify.annotations.Nullable;

/**
 * A log of lines in numbered files, bounded in size and age. The number is a file's creation time.
 * One thread uses it at a time.
 */
final class LineFiles {
  /** A file is also one answer to the tool. */
  private static final int FILE_BYTES = 1 << 20;

  private static final long FILE_MS = Duration.ofDays(1).toMillis();
  private static final String SUFFIX = ".jsonl";
  private static final int TIME_DIGITS = 13;

  private final Path directory;
  private final String prefix;
  private final long mostBytes;
  private final long mostMs;
  private final Clock clock;

  /** A crash can leave half a line, so no file of an earlier process is continued. */
  private @Nullable Path open;

  LineFiles(Path directory, String name, long mostBytes, Duration longest, Clock clock) {
    this.directory = directory;
    this.mostBytes = mostBytes;
    this.clock = clock;
    prefix = name + "-";
    mostMs = longest.toMillis();
  }

  /** Oldest first. */
  List<Path> files() throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> all = Files.list(directory)) {
      return all.filter(file -> owns(nameOf(file))).sorted().collect(Collectors.toList());
    }
  }

  boolean owns(String name) {
    return name.startsWith(prefix) && name.endsWith(SUFFIX);
  }

  static String nameOf(Path file) {
    return file.toFile().getName();
  }

  /** Without a last line that lacks its end. */
  static List<String> linesOf(Path file) throws IOException {
    List<String> lines =
        Splitter.on('\n').splitToList(new String(Files.readAllBytes(file), StandardCharsets.UTF_8));
    return lines.subList(0, lines.size() - 1);
  }

  void append(List<byte[]> lines) throws IOException {
    for (Iterator<byte[]> rest = lines.iterator(); rest.hasNext(); ) {
      Path file = fileWithRoom();
      open = null;
      long size = file.toFile().length();
      try (OutputStream out =
          new BufferedOutputStream(
              Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND))) {
        while (rest.hasNext() && size < FILE_BYTES) {
          byte[] line = rest.next();
          out.write(line);
          out.write('\n');
          size += line.length + 1;
        }
      }
      open = size < FILE_BYTES ? file : null;
    }
  }

  private Path fileWithRoom() throws IOException {
    if (open != null && clock.millis() - creationOf(open) < FILE_MS) {
      return open;
    }
    createDirectory();
    long newest = files().stream().mapToLong(this::creationOf).max().orElse(0);
    return directory.resolve(
        String.format(
            Locale.ROOT, "%s%013d%s", prefix, Math.max(clock.millis(), newest + 1), SUFFIX));
  }

  private void createDirectory() throws IOException {
    Files.createDirectories(
        directory,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  private long creationOf(Path file) {
    return creationOf(nameOf(file));
  }

  private long creationOf(String name) {
    return NumberUtils.toLong(StringUtils.mid(name, prefix.length(), TIME_DIGITS));
  }

  /** The file is as old as the one that they came from, and the same if they come again. */
  void adopt(Parcel parcel) throws IOException {
    createDirectory();
    byte[] bytes = bytesOf(parcel.lines.stream());
    String name =
        String.format(
            Locale.ROOT,
            "%s%013d-%s%s",
            prefix,
            creationOf(parcel.file),
            Hashing.murmur3_128().hashBytes(bytes),
            SUFFIX);
    AtomicFiles.write(directory.resolve(name).toFile(), bytes);
  }

  /** Deletes the files that are too old or too many, and gives the number of their lines. */
  long trim() throws IOException {
    long bytes = 0;
    long lines = 0;
    for (Path file : Lists.reverse(files())) {
      bytes += Files.size(file);
      if (bytes > mostBytes || clock.millis() - creationOf(file) > mostMs + FILE_MS) {
        lines += linesOf(file).size();
        Files.delete(file);
      }
    }
    return lines;
  }

  void removeIf(Predicate<String> unwanted) throws IOException {
    for (Path file : files()) {
      removeIf(file, unwanted);
    }
  }

  void remove(Parcel parcel) throws IOException {
    if (Files.exists(directory.resolve(parcel.file))) {
      removeIf(directory.resolve(parcel.file), Set.copyOf(parcel.lines)::contains);
    }
  }

  private static void removeIf(Path file, Predicate<String> unwanted) throws IOException {
    byte[] kept = bytesOf(linesOf(file).stream().filter(unwanted.negate()));
    if (kept.length == 0) {
      Files.delete(file);
    } else if (kept.length < Files.size(file)) {
      AtomicFiles.write(file.toFile(), kept);
    }
  }

  private static byte[] bytesOf(Stream<String> lines) {
    return lines
        .map(line -> line + '\n')
        .collect(Collectors.joining())
        .getBytes(StandardCharsets.UTF_8);
  }
}
