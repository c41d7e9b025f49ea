package org.apache.pinot.segment.local.upsert.kit.cli.live;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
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
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/** A running table while one command holds it. Closing ends the command's pause and its lease. */
public final class LiveTable implements SegmentHome, AutoCloseable {
  /** Past a minion's merge of the newest segments, which is a millisecond younger than they. */
  private static final long STAMP_STEP_MS = 100;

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
    hold = new Hold(table, definition, lease, verb, workshop.terminal);
  }

  public JobBook book(String work) {
    return new JobBook(lease.notes(), verb, work);
  }

  /** Pauses, and gives the table with all its rows in finished segments. */
  public Layout pause() {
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
    return table.layout();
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
    long newest =
        table.layout().segments(any -> true).stream()
            .mapToLong(each -> each.record().getCreationTime())
            .max()
            .orElse(0);
    long stamp = Math.max(newest + STAMP_STEP_MS, lease.clock());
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
    // The next consuming segment must be younger, by the controller's clock.
    long pushed =
        segments.awaitSettled().segments(any -> true).stream()
            .mapToLong(each -> each.record().getPushTime())
            .max()
            .orElse(stamp);
    if (stamp - pushed > Duration.ofMinutes(1).toMillis()) {
      workshop.terminal.note(
          "A segment or ZooKeeper is ahead of the controller's clock. Waiting until "
              + Instant.ofEpochMilli(stamp)
              + ".");
    }
    Pause.of(Math.max(0, stamp - pushed) + 1);
  }

  public void finish(String work) {
    lease.update(notes -> new JobBook(notes, verb, work).noteEnd());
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
    List<String> jobs =
        names.stream()
            .map(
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
                                  "the controller has not reloaded segment "
                                      + name
                                      + ": "
                                      + status));
                })
            .toList();
    for (String job : jobs) {
      segments.await(
          "the servers to take the rewritten segments",
          () -> table.get("/segments/segmentReloadStatus/" + job),
          status -> {
            if (status.path("failureCount").asLong() > 0) {
              throw new Refusal(
                  "a server cannot load a rewritten segment, and its log has the cause: "
                      + status.path("segmentReloadFailures"));
            }
            long servers =
                status.path("totalServersQueried").asLong()
                    - status.path("totalServerCallsFailed").asLong();
            return servers > 0 && status.path("successCount").asLong() >= servers;
          });
    }
  }

  @Override
  public void close() {
    try (lease) {
      hold.close();
    }
  }
}
