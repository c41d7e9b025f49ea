package org.apache.pinot.segment.local.upsert.kit.cli.rebuild;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BuiltSegment;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Partitioning;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Routing;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Tally;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.check.ConfigChecks;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ScratchDirectory;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.live.JobBook;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveSegments;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveTable;
import org.apache.pinot.segment.local.upsert.kit.cli.rebuild.TableComparison.Side;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.CheckedPlan;
import org.apache.pinot.segment.local.upsert.kit.pinot.AddedPartitions;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.spi.config.table.ColumnPartitionConfig;
import org.apache.pinot.spi.config.table.SegmentPartitionConfig;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rebuild",
    description = "Makes a new table from a running one's rows, which then takes over the stream.",
    footer = {
      "  upsert-kit rebuild --controller http://localhost:9000 orders --into orders_v2/ --dry-run",
      "  upsert-kit rebuild --controller http://localhost:9000 orders --into orders_v2/ --switch"
          + " orders_live",
      "",
      "It can be interrupted and run again. Exits with 0 when the two tables agree,",
      "1 when they do not or the change is refused, and 2 when a file or the controller",
      "cannot be used."
    })
public final class RebuildCommand implements Callable<Integer> {
  static final String VERB = "rebuild";

  /** In the new table's lease: by partition, the old table's first segment that was not copied. */
  private static final String CUT = "rebuildCut";

  private final Terminal terminal;

  @Mixin private final ControllerOption controller;
  @Mixin private final Partitioning partitioning = new Partitioning();

  @Parameters(paramLabel = "TABLE", description = "The old table's name.")
  private String name = "";

  @Option(
      names = "--into",
      required = true,
      paramLabel = "NEW_DIR",
      description = "A folder with the new table's table.json and schema.json.")
  private Path into = Path.of("");

  @Option(
      names = "--switch",
      paramLabel = "LOGICAL",
      description = "If the two agree, point this logical table to the new one.")
  private @Nullable String logical;

  @Option(
      names = "--no-overlap",
      description = "The new topic has no event that the old table has had.")
  private boolean noOverlap;

  @Option(
      names = "--force",
      description = "Take stored values as they are where their rule changes.")
  private boolean force;

  @Option(names = "--dry-run", description = "Check the change and the rows, and write nothing.")
  private boolean dryRun;

  public RebuildCommand(Terminal terminal) {
    this.terminal = terminal;
    controller = new ControllerOption(terminal);
  }

  @Override
  public Integer call() {
    RunningTable oldTable = new RunningTable(controller.connect(), name, PinotRelease.running());
    Side old = new Side(oldTable, LiveSegments.definitionOf(oldTable, terminal));
    TableDefinition wanted = TableFiles.in(into).read(PinotRelease.running()).get(0);
    ConfigChecks.requireRunnable(wanted, terminal);
    Side next =
        new Side(
            new RunningTable(
                controller.connect(), wanted.config().getTableName(), PinotRelease.running()),
            wanted);
    requireSupported(old.definition().asOfNow(), wanted.asOfNow());
    boolean exists = NewTable.exists(next.table(), oldTable.fullName());
    if (logical != null
        && new RunningTable(controller.connect(), logical, PinotRelease.running()).exists()) {
      throw new Mistake("--switch takes a logical table, and " + logical + " is a physical one");
    }
    return ScratchDirectory.with(
        scratch ->
            dryRun
                ? preview(old, next, new Workshop(scratch, terminal))
                : rebuild(old, next, exists, new Workshop(scratch, terminal)));
  }

  private void requireSupported(TableDefinition old, TableDefinition next) {
    RebuildChecks checks = new RebuildChecks(old, next);
    if (checks.impossible.isEmpty()
        && next.isPartial()
        && !noOverlap
        && !RebuildChecks.isSameTopic(old, next)
        && ((CheckedPlan) next.planInEffect()).countsRepeats(next.schema())) {
      checks.impossible.add(
          "the table has no event ids, so an event that is in both topics would count twice; if"
              + " none is, add --no-overlap");
    }
    checks.impossible.forEach(reason -> terminal.say("cannot: " + reason));
    checks.doubtful.forEach(
        reason -> terminal.say((force ? "warning: " : "needs --force: ") + reason));
    if (!checks.impossible.isEmpty() || (!checks.doubtful.isEmpty() && !force)) {
      throw new Refusal("the stored rows do not support this change; nothing was written");
    }
  }

  private int preview(Side old, Side next, Workshop workshop) {
    Layout layout = old.table().layout();
    RowForm form = new RowForm(next.definition().asOfNow());
    SegmentPartitionConfig declared =
        form.table.config().getIndexingConfig().getSegmentPartitionConfig();
    int partitions =
        declared == null
            ? LiveSegments.partitionsIn(layout)
            : declared.getColumnPartitionMap().values().stream()
                .mapToInt(ColumnPartitionConfig::getNumPartitions)
                .max()
                .orElse(1);
    Tally tally = copy(old, layout, form, partitions, Job.of(VERB, ""), workshop).tally();
    terminal.say(
        next.table().nameWithType()
            + " would get "
            + Text.count(tally.get(Tally.NEW_KEYS), "key")
            + " from the committed segments.");
    tally.samples.forEach(line -> terminal.say("  " + line));
    terminal.say("This is a dry run: nothing was written.");
    return ExitCode.OK;
  }

  private int rebuild(Side old, Side next, boolean exists, Workshop workshop) {
    String origin = old.table().fullName();
    String cut;
    try (LiveTable source =
        new LiveTable(
            old.table(),
            old.definition(),
            new RowForm(old.definition().asOfNow()),
            workshop,
            VERB)) {
      if (!exists) {
        NewTable.create(next.table(), next.definition(), origin);
      }
      if (JobBook.read(next.table(), VERB, VERB).finishedAt().isEmpty()) {
        NewTable.settle(next.table(), next.definition(), origin);
      }
      RowForm form = new RowForm(next.table().definition().asOfNow());
      try (LiveTable target =
          new LiveTable(next.table(), next.table().definition(), form, workshop, VERB)) {
        if (target.book(VERB).finishedAt().isEmpty()) {
          fill(old, source, next, target, form, workshop);
        } else {
          terminal.say(next.table().nameWithType() + " has been filled already.");
        }
        cut = target.lease.notes().getOrDefault(CUT, "");
      }
    }
    if (!new TableComparison(
            new Side(old.table(), old.definition().asOfNow()),
            new Side(next.table(), next.definition().asOfNow()),
            segment -> isBefore(segment, cut),
            terminal)
        .run()) {
      return ExitCode.FOUND_PROBLEMS;
    } else if (logical != null) {
      LogicalTable.pointTo(logical, next.table(), next.definition(), origin);
      terminal.say(logical + " now stands for " + next.table().nameWithType() + ".");
    }
    return ExitCode.OK;
  }

  /** Begins anew each time: nothing has used the table yet. */
  private void fill(
      Side old, LiveTable source, Side next, LiveTable target, RowForm form, Workshop workshop) {
    target.hold.keep(VERB);
    Layout leftovers = target.pause();
    int partitions = LiveSegments.partitionsIn(leftovers);
    // Where Pinot forces no commit, the last one serves if the same partitions go on from it.
    Layout cut =
        source.hold.isPossible() || movesKeys(old, old.table().layout(), form.table, partitions)
            ? cutOf(source)
            : old.table().layout();
    Job job = Job.of(VERB, Job.idOf(System.currentTimeMillis()));
    BatchResult result = copy(old, cut, form, partitions, job, workshop);
    boolean isSameTopic = RebuildChecks.isSameTopic(old.definition(), next.definition());
    Map<Integer, String> offsets = isSameTopic ? LiveSegments.cutOf(cut) : Map.of();
    if (!isSameTopic && noOverlap && hasMovedOn(old.table(), cut)) {
      throw new Refusal(
          "the old topic still gets events, which the new table would lack. Move its producers"
              + " first");
    }
    target.continueAt(
        Maps.toMap(
            LiveSegments.newestIn(leftovers).keySet(),
            partition -> offsets.getOrDefault(partition, "0")));
    target.delete(leftovers.segments(any -> true).stream().map(Layout.Segment::name).toList());
    target.add(VERB, job, result.segments(), BuiltSegment::files);
    target.lease.update(
        notes ->
            notes.put(
                CUT,
                Joiner.on(',')
                    .withKeyValueSeparator('=')
                    .join(
                        Maps.transformValues(
                            LiveSegments.newestIn(cut),
                            last -> LiveSegments.sequenceOf(last) + (last.isOpen() ? 0 : 1)))));
    target.finish(VERB);

    terminal.say(
        next.table().nameWithType()
            + " has "
            + Text.count(result.tally().get(Tally.NEW_KEYS), "key")
            + " in "
            + Text.count(partitions, "partition")
            + ".");
  }

  private static Layout cutOf(LiveTable source) {
    source.segments.awaitCaughtUp();
    Layout cut = source.pause();
    source.resume();
    return cut;
  }

  private static boolean hasMovedOn(RunningTable old, Layout cut) {
    Map<Integer, String> offsets = LiveSegments.cutOf(cut);
    return old.positions().entrySet().stream()
        .anyMatch(each -> each.getValue().end() > NumberUtils.toLong(offsets.get(each.getKey())));
  }

  private static boolean isBefore(String segment, String cut) {
    LLCSegmentName name = LLCSegmentName.of(segment);
    return name == null
        || name.getSequenceNumber()
            < NumberUtils.toInt(
                Splitter.on(',')
                    .omitEmptyStrings()
                    .withKeyValueSeparator('=')
                    .split(cut)
                    .get(Integer.toString(name.getPartitionGroupId())));
  }

  private boolean movesKeys(Side old, Layout layout, TableDefinition next, int partitions) {
    return partitioning.partitioner != null
        || partitioning.messageKey != null
        || !RebuildChecks.isSameTopic(old.definition(), next)
        || partitions != LiveSegments.partitionsIn(layout)
        || hasGrown(layout);
  }

  private static boolean hasGrown(Layout layout) {
    return !AddedPartitions.among(
            layout.segments(any -> true).stream().map(Layout.Segment::name).toList())
        .isEmpty();
  }

  private BatchResult copy(
      Side old, Layout layout, RowForm form, int partitions, Job job, Workshop workshop) {
    TableDefinition was = old.definition().asOfNow();
    Routing routing =
        movesKeys(old, layout, form.table, partitions)
            ? new Routing(form, partitioning, partitions)
            : null;
    boolean isGuess =
        routing != null
            && partitioning.partitioner == null
            && !hasGrown(layout)
            && form.table.config().getIndexingConfig().getSegmentPartitionConfig() == null;
    Routing assumed =
        isGuess ? new Routing(form, partitioning, LiveSegments.partitionsIn(layout)) : null;
    return new RowCopy(was, form, routing)
        .run(
            LiveSegments.finishedIn(layout),
            new LiveSegments(old.table(), terminal),
            assumed,
            job,
            !dryRun,
            workshop);
  }
}
