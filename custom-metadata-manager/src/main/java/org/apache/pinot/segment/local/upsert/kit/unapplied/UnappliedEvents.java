package org.apache.pinot.segment.local.upsert.kit.unapplied;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.segment.local.upsert.kit.memory.BackgroundThread;
import org.apache.pinot.segment.local.upsert.kit.memory.Chore;
import org.apache.pinot.spi.utils.JsonUtils;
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

  private synchronized void write() {
    if (!isClosed) {
      write(waitingOthers.takeAll(), others);
      write(waitingLate.takeAll(), late);
    }
  }

  private void write(List<byte[]> lines, LineFiles files) {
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

  public static void deleteIn(File tableDirectory) {
    FileUtils.deleteQuietly(new File(tableDirectory, DIRECTORY));
  }
}
