package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.statsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable.PendingCommit;
import org.apache.pinot.segment.local.upsert.kit.embedded.IngestResult;
import org.apache.pinot.segment.local.upsert.kit.embedded.Mishaps;
import org.apache.pinot.segment.local.upsert.kit.inprocess.PlainTable.Change;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.partition.IndexImages;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.readers.GenericRow;

/** One random history of a table on real segments, judged by {@link PlainTable} after each step. */
final class Simulation implements AutoCloseable {
  private static final String INJECTED = "injected";
  private static final int SEVERAL_BATCHES = 300;

  private final HeldUpkeep upkeep = new HeldUpkeep();
  private final Random random;
  private final Path data;
  private final Path spill;
  private final DrawnTable drawn;
  private final PlainTable model;
  private final Judge judge;
  private final EmbeddedTable table;
  private final Mishaps mishaps;
  private final Map<String, Long> created = new HashMap<>();

  /** Still loaded, though their reload or refresh failed. */
  private final Set<String> needReset = new TreeSet<>();

  private final List<String> trace = new ArrayList<>();
  private PendingCommit pending;
  private int sequence;
  private byte[] earlierImage;
  private int restoredSegments;

  /** What a start finds. */
  private enum Image {
    NONE,
    FRESH,
    STALE,
    DAMAGED,
    HALF_WRITTEN
  }

  Simulation(int seed, Path directory) {
    random = new Random(new SplittableRandom(seed).nextLong());
    data = directory.resolve("data");
    spill = directory.resolve("spill");
    drawn = new DrawnTable(random, spill);
    drawn.definition.layout(drawn.metadataTtl > 0 ? 0 : seed);
    model = new PlainTable(drawn);
    judge = new Judge("seed " + seed + ": " + drawn.definition, model);
    table = drawn.definition.open(data);
    mishaps = table.mishaps();
    model.startSegment(table.segmentName(0), table.creationTimeMs(0));
  }

  void run(int steps) {
    for (int step = 0; step < steps; step++) {
      if (!drawn.offline) {
        consume();
      }
      if (!away().isEmpty() && drawn.chance(2)) {
        bringOnline(pick(away()), drawn.chance(4));
      } else if (drawn.offline || drawn.chance(2)) {
        changeFinishedSegments();
      } else {
        endSegment();
      }
    }
    finishPendingCommit(false);
    List.copyOf(needReset).forEach(this::takeOffline);
    away().forEach(name -> bringOnline(name, false));
    assertThat(away()).isEmpty();
    restart(false);
  }

  private void consume() {
    List<Change> events =
        new ArrayList<>(Stream.generate(drawn::event).limit(random.nextInt(8)).toList());
    addFillers(events);
    for (Change event : events) {
      judge.note(event);
      model.send(event);
      IngestResult result = table.ingest(event.columns());
      assertThat(result.refusal() == null || result.reason().contains("would tie"))
          .as(result::reason)
          .isTrue();
    }
    check();
  }

  private void addFillers(List<Change> changes) {
    if (drawn.chance(12)) {
      Stream.generate(drawn::filler).limit(SEVERAL_BATCHES).forEach(changes::add);
    }
  }

  private void endSegment() {
    int kind = random.nextInt(10);
    if (pending != null && kind < 6) {
      finishPendingCommit(drawn.chance(4));
    } else if (kind == 0 && !(drawn.partial && drawn.compacts)) {
      nextSegment();
      step("begin commit", false, () -> pending = table.beginCommit());
    } else if (kind < 3) {
      int events = random.nextInt(table.uncommittedEvents() + 1);
      boolean swapsAtOnce = kind == 1;
      judge.expectRivalsOfMissingRows();
      model.rewindTo(events);
      nextSegment();
      step(
          "another replica commits "
              + events
              + (swapsAtOnce ? " events" : " events, to be downloaded later"),
          swapsAtOnce && drawn.chance(4),
          swapsAtOnce ? () -> table.commitFirst(events) : () -> mishaps.beginLostCommit(events));
    } else if (kind == 9) {
      model.rewindTo(0);
      step("abort", false, table::abort);
    } else if (kind == 8 && !loaded().isEmpty()) {
      commitBesideALock(pick(loaded()));
    } else {
      nextSegment();
      step("commit", drawn.chance(5), table::commit);
    }
  }

  private void nextSegment() {
    created.put(table.segmentName(sequence), table.creationTimeMs(sequence));
    model.commit();
    sequence++;
    model.startSegment(table.segmentName(sequence), table.creationTimeMs(sequence));
  }

  private void finishPendingCommit(boolean spoilt) {
    if (pending != null) {
      PendingCommit commit = pending;
      pending = null;
      step("finish commit", spoilt, commit::finish);
    }
  }

  private void commitBesideALock(String segment) {
    Lock lock = table.tableManager().getContext().getTableDataManager().getSegmentLock(segment);
    nextSegment();
    lock.lock();
    try {
      step(
          "commit while " + segment + " is locked",
          false,
          () -> CompletableFuture.runAsync(table::commit).join());
    } finally {
      lock.unlock();
    }
  }

  private void changeFinishedSegments() {
    int kind = random.nextInt(12);
    String some = loaded().isEmpty() ? null : pick(loaded());
    if (kind < 3) {
      restart(drawn.chance(4));
    } else if (kind < 6 || some == null) {
      upload();
    } else if (kind < 8 || needReset.contains(some)) {
      takeOffline(some);
    } else if (kind == 11 && pending == null && away().isEmpty()) {
      model.drop(some);
      step("drop " + some, false, () -> table.drop(some));
    } else if (!(kind < 10 ? reload(some) : refresh(some))) {
      needReset.add(some);
    }
  }

  private void upload() {
    List<Change> rows =
        new ArrayList<>(Stream.generate(drawn::uploadedRow).limit(1 + random.nextInt(8)).toList());
    addFillers(rows);
    String name = table.uploadedName("u" + created.size());
    // Distinct, and on both sides of the consuming segment's.
    created.put(name, table.creationTimeMs(sequence + random.nextInt(4) - 2) + 1 + created.size());
    rows.forEach(judge::note);
    model.upload(name, created.get(name), rows);
    step(
        "upload these as " + name + ", created " + created.get(name),
        drawn.chance(4),
        () -> table.upload(name, rows.stream().map(Change::columns).toList(), created.get(name)));
  }

  private boolean reload(String name) {
    return step("reload " + name, drawn.chance(4), () -> table.reload(name));
  }

  /** With the segment's own rows, superseded ones too, and so without its snapshot. */
  private boolean refresh(String name) {
    IndexSegment segment =
        table.segments().stream()
            .filter(each -> each.getSegmentName().equals(name))
            .findAny()
            .orElseThrow();
    List<Map<String, Object>> rows = new ArrayList<>();
    for (int docId = 0; docId < segment.getSegmentMetadata().getTotalDocs(); docId++) {
      GenericRow row = segment.getRecord(docId, new GenericRow());
      rows.add(Maps.filterKeys(row.getFieldToValueMap(), column -> !row.isNullValue(column)));
    }
    return rows.isEmpty()
        || step(
            "refresh " + name, drawn.chance(4), () -> table.upload(name, rows, created.get(name)));
  }

  private void takeOffline(String name) {
    needReset.remove(name);
    judge.note("take " + name + " offline");
    mishaps.takeOffline(name);
    check();
  }

  private void bringOnline(String name, boolean spoilt) {
    step("bring " + name + " online", spoilt, () -> mishaps.bringOnline(name));
  }

  private void restart(boolean spoilt) {
    finishPendingCommit(false);
    List<String> order = new ArrayList<>(table.finishedSegments());
    int loss = order.isEmpty() ? 0 : random.nextInt(6);
    String lost = loss == 1 ? pick(order) : "";
    if (!drawn.offline) {
      order.addAll(List.of(EmbeddedTable.SWEEP, EmbeddedTable.CONSUME));
    }
    Collections.shuffle(order, random);
    needReset.clear();
    model.rewindTo(0);
    judge.expectRivalsOfMissingRows();
    Image image =
        drawn.chance(3) ? Image.FRESH : Image.values()[random.nextInt(Image.values().length)];
    Runnable whileDown =
        () -> {
          if (loss == 1) {
            FileUtils.deleteQuietly(data.resolve(lost).toFile());
          }
          Failable.run(() -> spoil(image));
        };
    step(
        "restart "
            + order
            + (loss == 1 ? " without " + lost : loss == 2 ? " on an empty disk" : "")
            + ", image: "
            + image,
        spoilt,
        () -> {
          if (loss == 2) {
            mishaps.restartWithoutDataDirectory(order);
          } else if (image == Image.NONE) {
            mishaps.restart(order, whileDown);
          } else {
            mishaps.restartAsPlanned(order, drawn.definition.kit(), whileDown);
          }
        });
    restoredSegments += TestTable.lifecycleOf(table).restoredSegments();
  }

  private void spoil(Image kind) throws IOException {
    for (File file :
        ArrayUtils.nullToEmpty(
            data.resolve(IndexImages.FOLDER).toFile().listFiles(), File[].class)) {
      byte[] fresh = Files.readAllBytes(file.toPath());
      byte[] left = kind == Image.STALE && earlierImage != null ? earlierImage : fresh.clone();
      int at = (int) (random.nextDouble() * random.nextDouble() * left.length);
      if (kind == Image.DAMAGED) {
        left[at] ^= 1;
      }
      Files.write(file.toPath(), kind == Image.HALF_WRITTEN ? Arrays.copyOf(left, at) : left);
      earlierImage = fresh;
    }
  }

  int restoredSegments() {
    return restoredSegments;
  }

  /** Says whether the step went through. Only a spoilt one may fail. */
  private boolean step(String description, boolean spoilt, Runnable action) {
    boolean starved = spoilt && drawn.spills && !description.startsWith("restart");
    FailingReads reads =
        new FailingReads(
            spoilt && !starved ? 1 + random.nextInt(4) : 0,
            rows -> random.nextInt(2 * rows),
            this::fault);
    judge.note(description + (starved ? ", without memory" : spoilt ? ", with failing reads" : ""));
    mishaps.beforeEachLoad(reads);
    if (starved) {
      FileUtils.deleteQuietly(spill.toFile());
      Failable.run(() -> Files.createFile(spill));
    }
    Throwable failure = catchThrowable(action::run);
    reads.end();
    if (starved) {
      FileUtils.deleteQuietly(spill.toFile());
    }
    if (failure != null) {
      recoverFrom(failure, spoilt);
    }
    if (failure != null || drawn.hasTtl()) {
      judge.expectRivalsOfMissingRows();
    }
    mishaps.consumeWaitingEvents();
    check();
    return failure == null;
  }

  private void recoverFrom(Throwable failure, boolean spoilt) {
    if (!spoilt
        || !StringUtils.containsAny(
            Throwables.getStackTraceAsString(failure), INJECTED, "cannot get memory")) {
      throw new AssertionError(judge.history(""), failure);
    }
    judge.note("  it fails");
    if (failure instanceof IndexMemoryError) {
      model.rewindTo(0);
      table.abort();
    }
  }

  private Throwable fault() {
    return drawn.chance(2)
        ? new UncheckedIOException(new IOException(INJECTED))
        : new InternalError(INJECTED);
  }

  private void check() {
    model.consumeAllBut(mishaps.waitingEvents());
    boolean whole = away().isEmpty();
    if (whole || !drawn.partial) {
      assertThat(mishaps.waitingEvents()).as(() -> judge.history("")).isZero();
    }
    List<Map<String, Object>> rows = table.rows();
    judge.check(rows, whole);
    TestTable.lifecycleOf(table).checkInvariants();
    upkeep.catchUp();
    trace.add(rows.hashCode() + ", " + table.keyCount() + " keys, " + statsOf(table).indexBytes());
  }

  /** The table after each step. */
  List<String> trace() {
    return trace;
  }

  Map<Boolean, Long> countByJudged() {
    return model.countByJudged();
  }

  private List<String> loaded() {
    return table.segments().stream()
        .filter(ImmutableSegment.class::isInstance)
        .map(IndexSegment::getSegmentName)
        .distinct()
        .toList();
  }

  private List<String> away() {
    return ListUtils.removeAll(table.finishedSegments(), loaded());
  }

  private String pick(List<String> segments) {
    return segments.get(random.nextInt(segments.size()));
  }

  @Override
  public void close() {
    table.close();
    upkeep.close();
  }
}
