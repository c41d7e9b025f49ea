package org.apache.pinot.segment.local.upsert.kit.cli.backfill;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.EventSpill;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Partitioning;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Routing;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentSource;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.check.ConfigChecks;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventFile;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventOptions;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ScratchDirectory;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.live.JobBook;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveSegments;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveTable;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.spi.config.table.TableType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "backfill",
    description =
        "Merges files of events by a table's rules, into segments or into the running table.",
    footer = {
      "  upsert-kit backfill examples/orders --events examples/orders/history --partitions 2 --out"
          + " segments",
      "  upsert-kit backfill --controller http://localhost:9000 orders --events history/",
      "",
      "It can be interrupted and run again. Exits with 0 when every event was taken,",
      "1 when some were refused or set aside, or the table cannot take them, and 2 when",
      "a file or the controller cannot be used."
    })
public final class BackfillCommand implements Callable<Integer> {
  private static final String VERB = "backfill";

  private final Terminal terminal;
  private final @Nullable SparkSide spark;
  private final Storage storage;

  @Mixin private final ControllerOption controller;
  @Mixin private final TableFiles files = new TableFiles();
  @Mixin private final EventOptions events = new EventOptions();
  @Mixin private final Partitioning partitioning = new Partitioning();

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "The topic's partitions, without a controller.")
  private @Nullable Integer partitions;

  @Option(
      names = "--out",
      paramLabel = "SEGMENTS",
      description = "A new folder for the segments, without a controller.")
  private @Nullable String out;

  @Option(
      names = "--work",
      paramLabel = "DIR",
      hidden = true,
      description = "On Spark: a folder that all tasks reach.")
  private @Nullable String work;

  @Option(
      names = "--refused",
      paramLabel = "FILE",
      description =
          "For the events that are not applied (default: in SEGMENTS, or a new file here).")
  private @Nullable String refused;

  @Option(
      names = "--no-overlap",
      description =
          "The table has had none of these events, so set none aside as a possible repeat.")
  private boolean noOverlap;

  @Option(
      names = "--again",
      description = "Load these events although a backfill of them has finished.")
  private boolean again;

  @Option(names = "--dry-run", description = "Show what would change, and write nothing.")
  private boolean dryRun;

  public BackfillCommand(Terminal terminal, @Nullable SparkSide spark) {
    this.terminal = terminal;
    this.spark = spark;
    storage = spark == null ? new LocalStorage() : spark;
    controller = new ControllerOption(terminal);
  }

  @Override
  public Integer call() {
    files.takeFromEndOf(events.names);
    if (events.names.isEmpty()) {
      throw new Mistake("name the files with --events");
    } else if (controller.isGiven() ? out != null : out == null && !dryRun) {
      throw new Mistake("give either --out SEGMENTS or --controller URL");
    } else if (spark != null && work == null) {
      throw new Mistake("on Spark, name a folder that all tasks reach with --work");
    }
    return ScratchDirectory.with(
        scratch ->
            controller.isGiven()
                ? intoTable(new Workshop(scratch, terminal))
                : intoFolder(new Workshop(scratch, terminal)));
  }

  private int intoFolder(Workshop workshop) {
    TableDefinition given = files.read(PinotRelease.running()).get(0);
    ConfigChecks.requireRunnable(given, terminal);
    if (given.config().getTableType() != TableType.REALTIME) {
      throw new Mistake("backfill is for REALTIME tables; an OFFLINE one merges no events");
    } else if (partitions == null) {
      throw new Mistake("give the number of the topic's partitions with --partitions");
    }
    Routing routing = new Routing(new RowForm(given.asOfNow()), partitioning, partitions);
    OutputFolder folder = out == null ? null : new OutputFolder(storage, out, workshop);
    try (Backfiller backfiller = backfiller(routing, workshop, null)) {
      BatchResult read = read(backfiller, routing.form);
      Job job =
          Job.of(
              VERB,
              Job.idOf(
                  workOf(read),
                  given.json(),
                  given.schema().toJsonObject(),
                  partitions,
                  routing.toString()));
      if (folder != null && folder.has(job)) {
        terminal.say(out + " holds these segments already.");
        return ExitCode.OK;
      }
      BatchResult result = BatchResult.of(List.of(read, backfiller.merge(List.of(), job, !dryRun)));
      if (folder == null || dryRun) {
        return report(result, workshop, "").print(true);
      }
      folder.begin(job);
      BackfillReport report =
          report(
              result,
              workshop,
              Objects.requireNonNullElse(refused, folder.pathOf(OutputFolder.REFUSED)));
      folder.finish(job, result.segments());
      return report.print(false);
    }
  }

  private int intoTable(Workshop workshop) {
    RunningTable table =
        new RunningTable(controller.connect(), files.tableName(), PinotRelease.running());
    TableDefinition definition = LiveSegments.definitionOf(table, terminal);
    ConfigChecks.requireRunnable(definition, terminal);
    int count = LiveSegments.partitionsIn(table.layout());
    if (partitions != null && partitions != count) {
      throw new Refusal("the table has " + Text.count(count, "partition") + ", not " + partitions);
    }
    Routing routing = new Routing(new RowForm(definition.asOfNow()), partitioning, count);
    try (Backfiller backfiller = backfiller(routing, workshop, table)) {
      BatchResult read = read(backfiller, routing.form);
      String id = workOf(read);
      if (dryRun) {
        JobBook book = JobBook.read(table, VERB, id);
        List<SegmentRef> stored = LiveSegments.finishedIn(table.layout());
        terminal.note(
            "A dry run sees the committed rows, and not those that are still being consumed.");
        return isFinished(book)
            ? ExitCode.OK
            : report(
                    BatchResult.of(
                        List.of(read, backfiller.merge(stored, book.job(stored), false))),
                    workshop,
                    "")
                .print(true);
      }
      try (LiveTable live = new LiveTable(table, definition, routing.form, workshop, VERB)) {
        return isFinished(live.book(id))
            ? ExitCode.OK
            : load(live, backfiller, read, routing, workshop);
      }
    }
  }

  private int load(
      LiveTable live, Backfiller backfiller, BatchResult read, Routing routing, Workshop workshop) {
    String id = workOf(read);
    List<SegmentRef> stored = LiveSegments.finishedIn(live.table.layout());
    Job job = live.book(id).job(stored);
    if (backfiller.keepsItsWork()) {
      backfiller.merge(stored, job, true);
    }
    Layout cut = live.pause();
    stored = LiveSegments.finishedIn(cut);
    if (LiveSegments.partitionsIn(cut) != routing.partitions
        || !live.book(id).job(stored).equals(job)) {
      throw new Refusal(
          "the table's partitions or this job's segments have changed meanwhile; run the command"
              + " again");
    }
    BatchResult result = BatchResult.of(List.of(read, backfiller.merge(stored, job, true)));
    BackfillReport report =
        report(
            result,
            workshop,
            refused != null
                ? refused
                : (work == null ? "" : work + "/")
                    + "refused-"
                    + live.table.nameWithType()
                    + "-"
                    + System.currentTimeMillis()
                    + ".jsonl");
    // A run that changes nothing need not keep a later one from trying.
    if (!result.segments().isEmpty() || live.book(id).hasBegun()) {
      live.add(
          id,
          job,
          result.segments(),
          segment -> storage.get(segment.place(), workshop.newDirectory()));
      live.finish(id);
    }
    return report.print(false);
  }

  private boolean isFinished(JobBook book) {
    Optional<String> time = book.finishedAt().filter(any -> !again);
    time.ifPresent(
        at ->
            terminal.say(
                "These events were loaded at "
                    + at
                    + ", so nothing is changed. To load some that were not applied, backfill only"
                    + " those. --again loads all once more, and without event ids counts them"
                    + " twice."));
    return time.isPresent();
  }

  private Backfiller backfiller(Routing routing, Workshop workshop, @Nullable RunningTable table) {
    TableDefinition definition = routing.form.table;
    if (spark != null) {
      return spark.backfiller(
          new SparkJob(
              definition.json(),
              definition.schema().toJsonObject(),
              routing.partitions,
              partitioning,
              events.format,
              spark.files(events.names),
              !noOverlap,
              table == null ? "" : controller.connect().address(),
              table == null ? "" : table.fullName()),
          Objects.requireNonNull(work));
    }
    List<EventFile> all = events.files(definition, terminal);
    return new LocalBackfiller(
        routing,
        workshop,
        all.stream().map(EventFile::toString).toList(),
        IntStream.range(0, all.size())
            .boxed()
            .collect(Collectors.toMap(i -> i, all::get, (one, other) -> one, TreeMap::new)),
        table == null ? SegmentSource.NONE : new LiveSegments(table, terminal),
        !noOverlap);
  }

  /** Events without keys would all be one row. */
  private static BatchResult read(Backfiller backfiller, RowForm form) {
    BatchResult read = backfiller.read();
    if (read.tally().get(EventSpill.ROWS) > 0 && read.tally().get(EventSpill.WITH_KEY) == 0) {
      throw new Mistake(
          "no event has a value for the key ("
              + String.join(", ", form.table.keyColumns())
              + "); check the names of the fields, and --input-format");
    }
    return read;
  }

  private static String workOf(BatchResult read) {
    return Job.idOf(read.tally().get(EventSpill.DIGEST));
  }

  /** Without a file's name it only names the first events that were not applied. */
  private BackfillReport report(BatchResult result, Workshop workshop, String file) {
    BackfillReport report = new BackfillReport(result, terminal);
    report.keepRejected(storage, workshop, file);
    return report;
  }
}
