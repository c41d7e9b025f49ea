package org.apache.pinot.segment.local.upsert.kit.cli.live;

import com.google.common.base.Joiner;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.utils.FileUploadDownloadClient;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BuiltSegment;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentBuilder;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentFiles;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentHome;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Controller;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Pause;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ServerAnswers;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/** A running table while one command holds it. Closing ends the command's pause and its lease. */
public final class LiveTable implements SegmentHome, AutoCloseable {
  /** Past a minion's merge of the newest segments, which is a millisecond younger than they. */
  private static final long STAMP_STEP_MS = 100;

  private static final long MOST_SKEW_MS = Duration.ofMinutes(1).toMillis();

  /** In the lease, before the name of a segment whose new version a server may lack. */
  private static final String REPLACING = "replacing.";

  private static final Pattern RELOAD_JOB =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  public final RunningTable table;
  public final Lease lease;
  public final Hold hold;
  public final LiveSegments segments;

  private final TableDefinition definition;
  private final RowForm form;
  private final Workshop workshop;
  private final String verb;

  /** By name, the CRC of a version that this command has written. */
  private final Map<String, Long> replaced = new ConcurrentHashMap<>();

  private boolean isPaused;

  /** The form is that of the definition, as of now. */
  public LiveTable(
      RunningTable table,
      TableDefinition definition,
      RowForm form,
      Workshop workshop,
      String verb) {
    this.table = table;
    this.definition = definition;
    this.form = form;
    this.workshop = workshop;
    this.verb = verb;
    segments = new LiveSegments(table, workshop.terminal);
    lease = new Lease(table, verb, workshop.terminal);
    String unfinished =
        StringUtils.substringBefore(lease.notes().getOrDefault(Hold.UNFINISHED, verb), " ");
    if (!unfinished.equals(verb)) {
      lease.close();
      throw new Refusal(
          "a "
              + unfinished
              + " of "
              + table.nameWithType()
              + " has not finished; run that again first");
    }
    hold = new Hold(table, definition, lease, verb, this::awaitWrites, workshop.terminal);
  }

  public JobBook book(String work) {
    return new JobBook(lease.notes(), verb, work);
  }

  /** Pauses, and gives the table with all its rows in finished segments. */
  public Layout pause() {
    awaitEarlierReplacements();
    if (newestTimeIn(segments.awaitSettled()) > lease.clock() + MOST_SKEW_MS) {
      throw new Refusal(
          "a segment is dated ahead of the clock, and would win ties with all that this command"
              + " writes");
    }
    hold.begin(
        empty -> {
          continueAt(Map.of(empty.partition(), empty.record().getStartOffset()));
          delete(List.of(empty.name()));
        });
    isPaused = true;
    TableDefinition now = table.definition();
    if (!now.schema().equals(definition.schema())
        || !now.config().equals(definition.config())
        || !now.asOfNow().kitSettings().equals(form.table.kitSettings())) {
      throw new Refusal(
          "the table's config or schema has changed meanwhile; run the command again");
    }
    return segments.awaitSettled();
  }

  public void resume() {
    isPaused = false;
    hold.end();
  }

  /** Uploads during the pause, so that they win ties with all before them and none after. */
  public void add(
      String work, Job job, List<BuiltSegment> built, Function<BuiltSegment, Path> onThisMachine) {
    lease.update(notes -> new JobBook(notes, verb, work).noteProgress(job, Optional.empty()));
    if (built.isEmpty()) {
      return;
    }
    long stamp = Math.max(newestTimeIn(table.layout()) + STAMP_STEP_MS, lease.clock());
    workshop.map(
        "Uploading",
        built,
        segment -> {
          Path files = onThisMachine.apply(segment);
          send(files, stamp, Map.of());
          FileUtils.deleteQuietly(files.toFile());
          lease.update(
              notes ->
                  new JobBook(notes, verb, work)
                      .noteProgress(job, BuiltSegment.wordsOf(segment.name(), job.id())));
          return segment;
        });
  }

  private static long newestTimeIn(Layout layout) {
    return layout.segments(any -> true).stream()
        .mapToLong(each -> each.record().getCreationTime())
        .max()
        .orElse(0);
  }

  /** No event may meet a replica that lacks a write, of this run or of one that was killed. */
  private void awaitWrites() {
    awaitEarlierReplacements();
    // The next consuming segment must be younger than an upload, by the controller's clock.
    long ahead =
        segments.awaitSettled().segments(each -> each.record().getPushTime() > 0).stream()
            .mapToLong(each -> each.record().getCreationTime() - each.record().getPushTime())
            .max()
            .orElse(0);
    Pause.of(Longs.constrainToRange(ahead + 1, 0, MOST_SKEW_MS));
  }

  private void awaitEarlierReplacements() {
    List<String> names =
        lease.notes().keySet().stream()
            .filter(name -> name.startsWith(REPLACING))
            .map(name -> name.substring(REPLACING.length()))
            .toList();
    if (!names.isEmpty()) {
      awaitReplaced(names);
    }
  }

  /** Refuses a table whose servers would not take a row with a lower time in its holder's place. */
  public void requireKit() {
    Map<String, String> unheard =
        definition.runsOnKit()
            ? ServerAnswers.status(table, table.layout()).unheard
            : Map.of("the table", "it names Pinot's manager");
    if (!unheard.isEmpty()) {
      throw new Refusal(
          "this needs kit 0.3.0 or later running on every replica; "
              + Joiner.on("; ").withKeyValueSeparator(": ").join(unheard));
    }
  }

  public void finish(String work) {
    segments.awaitSettled();
    lease.update(
        notes -> {
          new JobBook(notes, verb, work).noteEnd();
          notes.remove(Hold.UNFINISHED);
        });
  }

  private void send(Path files, long creationTime, Map<String, String> headers) {
    SegmentFiles.stamp(files, creationTime);
    Path archive = SegmentFiles.pack(files);
    Runnable upload = () -> table.upload(archive, headers);
    if (isPaused) {
      hold.writeWhilePaused(upload);
    } else {
      hold.write(upload);
    }
    FileUtils.deleteQuietly(archive.toFile());
  }

  /** Has these partitions go on from these offsets, by an empty segment that ends there. */
  public void continueAt(Map<Integer, String> offsets) {
    Map<Integer, Layout.Segment> newest = LiveSegments.newestIn(table.layout());
    String name = TableNameBuilder.extractRawTableName(definition.config().getTableName());
    workshop.map(
        "Setting offsets",
        List.copyOf(offsets.entrySet()),
        offset -> {
          Layout.Segment last = Objects.requireNonNull(newest.get(offset.getKey()));
          long created = last.record().getCreationTime() + 1;
          send(
              new SegmentBuilder(form, workshop)
                  .build(
                      new LLCSegmentName(
                              name, offset.getKey(), LiveSegments.sequenceOf(last) + 1, created)
                          .getSegmentName(),
                      List.of(),
                      offset.getValue(),
                      offset.getValue()),
              created,
              Map.of());
          return offset;
        });
  }

  public void delete(List<String> names) {
    for (String name : names) {
      hold.write(() -> table.send("DELETE", pathOf(name) + "?retention=0d", null));
    }
    segments.await("the servers to drop segments", layout -> !layout.hasLeftovers());
  }

  private String pathOf(String segment) {
    return "/segments/"
        + Controller.encode(table.nameWithType())
        + "/"
        + Controller.encode(segment);
  }

  @Override
  public Path fetch(SegmentRef segment, Path into) {
    return segments.fetch(segment, into);
  }

  @Override
  public void replace(SegmentRef old, Path built) {
    lease.update(notes -> notes.put(REPLACING + old.name(), ""));
    send(
        built,
        old.creationTime(),
        Map.of(
            "If-Match",
            Long.toString(Objects.requireNonNullElse(replaced.get(old.name()), old.crc())),
            FileUploadDownloadClient.CustomHeaders.REFRESH_ONLY,
            "true",
            // Or Pinot forgets what minion tasks have noted of the segment.
            FileUploadDownloadClient.CustomHeaders.SEGMENT_ZK_METADATA_CUSTOM_MAP_MODIFIER,
            "{\"mapModifyMode\":\"UPDATE\",\"map\":{}}"));
    replaced.put(old.name(), Long.parseLong(SegmentFiles.metadataOf(built).getCrc()));
  }

  /** Nothing tells when a server has taken a new version, but a reload fetches it and does tell. */
  @Override
  public void awaitReplaced(List<String> names) {
    Map<String, String> jobs =
        Maps.toMap(
            table.layout().segments(each -> names.contains(each.name())).stream()
                .map(Layout.Segment::name)
                .toList(),
            name -> {
              String status =
                  table.send("POST", pathOf(name) + "/reload", null).path("status").asText();
              return RELOAD_JOB
                  .matcher(status)
                  .results()
                  .findFirst()
                  .map(MatchResult::group)
                  .orElseThrow(
                      () ->
                          new Refusal(
                              "the controller has not reloaded segment " + name + ": " + status));
            });
    jobs.forEach(
        (name, job) ->
            segments.await(
                "the servers to take the rewritten segments",
                () -> table.get("/segments/segmentReloadStatus/" + job),
                status -> {
                  if (status.path("failureCount").asLong() > 0) {
                    throw new Refusal(
                        "a server cannot load a rewritten segment, and its log has the cause: "
                            + status.path("segmentReloadFailures"));
                  }
                  long done = status.path("successCount").asLong();
                  return done > 0
                      && (done >= status.path("totalServersQueried").asLong()
                          || done >= runningReplicasOf(name));
                }));
    lease.update(notes -> names.forEach(name -> notes.remove(REPLACING + name)));
  }

  /** One that is down fetches the new version as it starts. */
  private long runningReplicasOf(String name) {
    Layout layout = table.layout();
    return layout.segments(each -> each.name().equals(name)).stream()
        .flatMap(each -> each.wanted().keySet().stream())
        .filter(layout::isRunning)
        .count();
  }

  @Override
  public void close() {
    try (lease) {
      hold.close();
    }
  }
}
