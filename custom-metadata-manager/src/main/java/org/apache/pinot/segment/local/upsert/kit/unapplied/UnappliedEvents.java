package org.apache.pinot.segment.local.upsert.kit.unapplied;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Preconditions;
import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.segment.local.upsert.kit.memory.BackgroundThread;
import org.apache.pinot.segment.local.upsert.kit.memory.Chore;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table's lines on one server. A consumer only queues them, and a background thread does the
 * rest. Late events have files of their own, so that a flood of them pushes out no refusal.
 */
public final class UnappliedEvents {
  public static final String DIRECTORY = "upsertKit.unapplied";

  private static final Logger LOGGER = LoggerFactory.getLogger(UnappliedEvents.class);
  private static final ScheduledExecutorService THREAD =
      BackgroundThread.named("upsert-kit-unapplied");
  private static final long MOST_BYTES = 64 << 20;
  private static final Duration LONGEST = Duration.ofDays(14);
  private static final long BATCH_MS = 20;
  private static final int PARCEL_CHARACTERS = 200_000;
  private static final int HEAD_BYTES = 512;

  /** It is the second field of a line. */
  private static final Pattern PARTITION = Pattern.compile("\"partition\":(\\d+)");

  /** A review reads every line, so the pause after it is this many times as long as it took. */
  private static final int REVIEW_PAUSES = 20;

  private final Path directory;
  private final LineFiles late;
  private final LineFiles others;
  private final LineQueue waitingLate = new LineQueue();
  private final LineQueue waitingOthers = new LineQueue();
  private final Predicate<JsonNode> isErased;
  private final LongAdder discarded = new LongAdder();
  private final AtomicBoolean isReviewDue = new AtomicBoolean();
  private final Chore writing = new Chore(THREAD, this::write);
  private final Chore reviewing = new Chore(THREAD, this::review);
  private final Chore ageing = new Chore(THREAD, this::age);
  private volatile long reviewPauseMs = 1000;
  private boolean isClosed;

  /** Those that may have lines; null until the files have been read. */
  private @Nullable Set<Integer> partitions;

  /** The test says whether a line's key has been erased since its event. */
  public UnappliedEvents(
      Path tableDirectory, long tableCreationTime, Predicate<JsonNode> isErased) {
    this.isErased = isErased;
    Clock clock = Clock.systemUTC();
    directory = tableDirectory.resolve(DIRECTORY).resolve(Long.toString(tableCreationTime));
    // A server that was down has not heard that an earlier table of this name was deleted.
    File[] earlier =
        tableDirectory
            .resolve(DIRECTORY)
            .toFile()
            .listFiles(each -> !each.equals(directory.toFile()));
    Stream.ofNullable(earlier).flatMap(Arrays::stream).forEach(FileUtils::deleteQuietly);
    late = new LineFiles(directory, "late", MOST_BYTES, LONGEST, clock);
    others = new LineFiles(directory, "refused", MOST_BYTES, LONGEST, clock);
    ageing.runWithin(0);
  }

  public void addLate(byte[] line) {
    queue(waitingLate, line);
  }

  public void add(byte[] line) {
    LoggerFeed.offer(line);
    queue(waitingOthers, line);
  }

  private void queue(LineQueue waiting, byte[] line) {
    if (waiting.offer(line)) {
      writing.runWithin(BATCH_MS);
    } else {
      discarded.increment();
    }
  }

  /** Some key may have been erased. */
  public void reviewSoon() {
    isReviewDue.set(true);
    reviewing.runWithin(reviewPauseMs);
  }

  /** How many lines were too old or too many, or could not be written. */
  public long discarded() {
    return discarded.sum();
  }

  /** The name and lines of the first file after the named one. */
  public synchronized Optional<Pair<String, List<String>>> fileAfter(String name)
      throws IOException {
    write();
    for (Path file : Iterables.concat(late.files(), others.files())) {
      if (LineFiles.nameOf(file).compareTo(name) > 0) {
        return Optional.of(
            Pair.of(
                LineFiles.nameOf(file),
                LineFiles.linesOf(file).stream()
                    .filter(line -> !isReviewDue.get() || !isErasedOrDamaged(line))
                    .collect(Collectors.toList())));
      }
    }
    return Optional.empty();
  }

  /** Those that may have lines here. */
  public synchronized Set<Integer> partitions() throws IOException {
    if (partitions == null) {
      Set<Integer> found = new TreeSet<>();
      for (Path file : Iterables.concat(others.files(), late.files())) {
        LineFiles.linesOf(file).forEach(line -> found.add(partitionOf(line)));
      }
      partitions = found;
    }
    return ImmutableSet.copyOf(partitions);
  }

  private static int partitionOf(String line) {
    Matcher field = PARTITION.matcher(line);
    return field.find() ? Integer.parseInt(field.group(1)) : -1;
  }

  /** Some of the partition's lines, if it has any left. */
  public synchronized Optional<Parcel> parcelOf(int partition) throws IOException {
    write();
    for (Path file : Iterables.concat(others.files(), late.files())) {
      List<String> lines = new ArrayList<>();
      long size = 0;
      for (String line : LineFiles.linesOf(file)) {
        if (partitionOf(line) == partition
            && (lines.isEmpty() || size + line.length() <= PARCEL_CHARACTERS)) {
          lines.add(line);
          size += line.length();
        }
      }
      if (!lines.isEmpty()) {
        return Optional.of(new Parcel(LineFiles.nameOf(file), lines));
      }
    }
    Objects.requireNonNull(partitions).remove(partition);
    return Optional.empty();
  }

  /** Keeps another server's lines, for as long as that one would have. */
  public synchronized void adopt(Parcel parcel) throws IOException {
    Preconditions.checkState(!isClosed, "The table has stopped");
    filesOf(parcel).adopt(parcel);
    if (partitions != null) {
      partitions.add(partitionOf(parcel.lines.get(0)));
    }
    write();
    reviewSoon();
  }

  public synchronized void remove(Parcel parcel, boolean isLost) throws IOException {
    filesOf(parcel).remove(parcel);
    discarded.add(isLost ? parcel.lines.size() : 0);
  }

  private LineFiles filesOf(Parcel parcel) {
    return late.owns(parcel.file) ? late : others;
  }

  private synchronized void write() {
    if (!isClosed) {
      write(waitingOthers.takeAll(), others);
      write(waitingLate.takeAll(), late);
    }
  }

  private void write(List<byte[]> lines, LineFiles files) {
    if (partitions != null) {
      for (byte[] line : lines) {
        partitions.add(
            partitionOf(
                new String(line, 0, Math.min(line.length, HEAD_BYTES), StandardCharsets.UTF_8)));
      }
    }
    try {
      files.append(lines);
      discarded.add(files.trim());
    } catch (IOException e) {
      discarded.add(lines.size());
      LOGGER.error("Unapplied events cannot be kept in {}", directory, e);
    }
  }

  private void age() {
    ageing.runWithin(Duration.ofHours(1).toMillis());
    write();
  }

  private synchronized void review() throws IOException {
    if (isClosed || !isReviewDue.getAndSet(false)) {
      return;
    }
    write();
    Stopwatch spent = Stopwatch.createStarted();
    try {
      others.removeIf(this::isErasedOrDamaged);
      late.removeIf(this::isErasedOrDamaged);
    } catch (CancellationException stopping) {
      LOGGER.debug("The next start reviews the lines in {}", directory, stopping);
    } catch (IOException e) {
      reviewPauseMs = Duration.ofMinutes(1).toMillis();
      reviewSoon();
      throw e;
    }
    reviewPauseMs = 1000 + REVIEW_PAUSES * spent.elapsed(TimeUnit.MILLISECONDS);
  }

  /** Nothing tells whose values a damaged line holds. */
  private boolean isErasedOrDamaged(String line) {
    try {
      return isErased.test(JsonUtils.stringToJsonNodeWithBigDecimal(line));
    } catch (CancellationException stopping) {
      throw stopping;
    } catch (IOException | RuntimeException damaged) {
      LOGGER.warn(
          "A line in {} cannot be judged, and is dropped: {}", directory, damaged.getClass());
      discarded.increment();
      return true;
    }
  }

  public synchronized void close() {
    Stream.of(writing, reviewing, ageing).forEach(Chore::end);
    write();
    isClosed = true;
  }

  public synchronized void deleteAll() {
    FileUtils.deleteQuietly(directory.toFile());
    partitions = null;
  }

  public static void deleteIn(File tableDirectory) {
    FileUtils.deleteQuietly(new File(tableDirectory, DIRECTORY));
  }
}
