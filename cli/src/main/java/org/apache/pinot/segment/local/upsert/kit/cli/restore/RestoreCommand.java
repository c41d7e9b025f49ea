package org.apache.pinot.segment.local.upsert.kit.cli.restore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BuiltSegment;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredRows;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.check.ConfigChecks;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Consent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ScratchDirectory;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.live.JobBook;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveSegments;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveTable;
import org.apache.pinot.segment.local.upsert.kit.cli.live.TableNode;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.pinot.TableRecords;
import org.apache.pinot.segment.local.upsert.kit.pinot.ToolQuestions;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.upsert.kit.transform.InvalidExpressionException;
import org.apache.pinot.segment.local.upsert.kit.upsert.LeftOutEvents;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description = "Takes a table back to a time, and consumes its stream again from there.",
    footer = {
      "  upsert-kit restore --controller http://localhost:9000 orders --to 2026-03-01T06:00:00Z",
      "  upsert-kit restore --controller http://localhost:9000 orders --undo"
          + " before-restore-orders/",
      "",
      "It can be interrupted and run again. Exits with 0 when it is done, 1 when it is",
      "declined or refused, and 2 when an argument or the controller cannot be used."
    })
public final class RestoreCommand implements Callable<Integer> {
  static final String VERB = "restore";

  private final Terminal terminal;

  @Mixin private final ControllerOption controller;
  @Mixin private final Consent consent;

  @Parameters(paramLabel = "TABLE", description = "The table's name.")
  private String name = "";

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "Go back to the last commit before this time, such as 2026-03-01T06:00:00Z.")
  private @Nullable String to;

  @Option(
      names = "--skip",
      paramLabel = "CONDITION",
      description = "Leave out the events that meet it, of those that come again.")
  private @Nullable String skip;

  @Option(
      names = "--save",
      paramLabel = "DIR",
      description = "A new folder for the present state (default: one here).")
  private @Nullable Path save;

  @Option(
      names = "--undo",
      paramLabel = "DIR",
      description = "Bring back the state that a restore has saved there.")
  private @Nullable Path undo;

  @Option(names = "--force", description = "Go on although older segments have been deleted.")
  private boolean force;

  @Option(names = "--again", description = "Restore although the same command has finished before.")
  private boolean again;

  public RestoreCommand(Terminal terminal) {
    this.terminal = terminal;
    controller = new ControllerOption(terminal);
    consent = new Consent(terminal);
  }

  @Override
  public Integer call() {
    if ((to == null) == (undo == null) || (undo != null && (skip != null || save != null))) {
      throw new Mistake("give either --to TIME, or --undo DIR alone");
    }
    RunningTable table = new RunningTable(controller.connect(), name, PinotRelease.running());
    TableDefinition definition = LiveSegments.definitionOf(table, terminal);
    if (definition.isDedup() || !definition.runsOnKit()) {
      throw new Mistake("restore is for upsert tables on the kit's manager");
    }
    ConfigChecks.requireRunnable(definition, terminal);
    return ScratchDirectory.with(
        scratch -> {
          if (undo == null) {
            restore(table, definition, new Workshop(scratch, terminal));
          } else {
            undo(table, definition, new SavedState(undo), new Workshop(scratch, terminal));
          }
          return ExitCode.OK;
        });
  }

  private void restore(RunningTable table, TableDefinition definition, Workshop workshop) {
    Instant time =
        NextSettings.instantOf(to)
            .orElseThrow(
                () -> new Mistake("--to takes a time with its zone, such as 2026-03-01T06:00:00Z"));
    if (time.isAfter(Instant.now())) {
      throw new Mistake("--to names a time that has not come yet");
    }
    requireCondition(definition);
    String work = Job.idOf(time.toString(), String.valueOf(skip));
    RowForm form = new RowForm(definition.asOfNow());
    Optional<String> ran = JobBook.read(table, VERB, work).finishedAt().filter(any -> !again);
    if (ran.isPresent()) {
      terminal.say(
          "This restore finished at "
              + ran.get()
              + ", so nothing is changed. --again does it once more.");
      endPauseOfAnEarlierRun(table, definition, form, workshop);
      return;
    }
    RestorePoint point = check(table, definition, table.layout(), time);
    terminal.say(
        table.nameWithType()
            + " goes back to its commits from "
            + point.oldestCommit()
            + " on, and consumes again from offsets "
            + point.offsets()
            + ".");
    point
        .laterUploads()
        .forEach(segment -> terminal.say("  This upload came later, and is undone: " + segment));
    if (!consent.isGiven("Restore it?")) {
      return;
    }
    SavedState saved =
        new SavedState(
            save != null ? save : Path.of("before-restore-" + table.nameWithType() + "-" + work));
    try (LiveTable live = new LiveTable(table, definition, form, workshop, VERB)) {
      if (live.hold.isKept() && !live.hold.isKeptFor(work)) {
        throw new Refusal(
            "another restore of this table has not finished; run that again, or undo it");
      } else if (saved.isWhole() && !live.book(work).hasBegun()) {
        throw new Mistake(saved + " holds an earlier state; name another folder with --save");
      }
      live.requireKit();
      Set<SegmentRef> earlier = refsOf(table.layout(), point);
      Rollback rollback = new Rollback(form, any -> true, earlier::contains);
      try (StoredRows stored = new StoredRows(form, workshop, live, rollback)) {
        stored.update(LiveSegments.finishedIn(table.layout()));
        Layout cut = live.pause();
        if (!refsOf(cut, check(table, definition, cut, time)).equals(earlier)) {
          throw new Refusal(
              "the table's older segments have changed meanwhile; run the command again");
        }
        stored.update(LiveSegments.finishedIn(cut));
        if (!live.hold.isKept()) {
          live.add(work, Job.of(VERB, work), List.of(), BuiltSegment::files);
          saved.save(table.fullName(), stored.copies(), LiveSegments.cutOf(cut), workshop);
          leaveOut(table, skip, LiveSegments.cutOf(cut));
        }
        finish(live, rollback.apply(live, stored, work, workshop), point.offsets(), work);
      }
    }
    terminal.say(
        "restore --undo " + saved + " brings the old state back. Delete that folder to let it go.");
  }

  private void endPauseOfAnEarlierRun(
      RunningTable table, TableDefinition definition, RowForm form, Workshop workshop) {
    if (!consent.dryRun) {
      new LiveTable(table, definition, form, workshop, VERB).close();
    }
  }

  private static Set<SegmentRef> refsOf(Layout layout, RestorePoint point) {
    return layout.segments(each -> !each.isOpen() && point.has(each)).stream()
        .map(LiveSegments::refOf)
        .collect(Collectors.toSet());
  }

  private void requireCondition(TableDefinition table) {
    try {
      if (skip != null) {
        LeftOutEvents.compile(skip, table.schema());
      }
    } catch (InvalidExpressionException e) {
      throw new Mistake("--skip: " + e.getMessage(), e);
    }
  }

  private RestorePoint check(
      RunningTable table, TableDefinition definition, Layout layout, Instant time) {
    RestorePoint point = new RestorePoint(layout, definition, time);
    Map<Integer, Long> oldest = oldestOffsets(table, point.offsets().keySet());
    point
        .obstacle(oldest)
        .ifPresent(
            reason -> {
              throw new Refusal(
                  "the table cannot go back to "
                      + time
                      + ": "
                      + reason
                      + ". "
                      + point
                          .earliestThatWorks(oldest)
                          .map(later -> "The earliest time that works is " + later)
                          .orElse("No commit so far would work"));
            });
    boolean needsOldRows = definition.isPartial() || skip != null || definition.hasCompactionTask();
    point
        .partitionWithGap()
        .filter(any -> needsOldRows && !force)
        .ifPresent(
            partition -> {
              throw new Refusal(
                  "retention or a minion task has deleted older segments of partition "
                      + partition
                      + ". If that was after "
                      + point.oldestCommit()
                      + ", the keys whose rows were in them start from nothing. --force accepts"
                      + " that");
            });
    return point;
  }

  private static Map<Integer, Long> oldestOffsets(RunningTable table, Set<Integer> partitions) {
    return Maps.toMap(
        partitions,
        partition -> {
          JsonNode answer =
              table.ask(Map.of(ToolQuestions.OLDEST_OFFSET, partition)).stream()
                  .findFirst()
                  .orElse(MissingNode.getInstance());
          Long offset = Longs.tryParse(answer.path(ToolQuestions.OLDEST_OFFSET).asText());
          if (offset == null) {
            throw new Refusal(
                "no server tells how far back the stream goes: "
                    + answer
                        .path("failure")
                        .asText("that needs kit 0.3.0, and offsets that are numbers"));
          }
          return offset;
        });
  }

  /** Servers read it as each segment begins. */
  private static void leaveOut(
      RunningTable table, @Nullable String condition, Map<Integer, String> ends) {
    TableNode node = new TableNode(table, TableRecords.LEFT_OUT);
    TableNode.Reading record = node.read();
    record.fields().clear();
    if (condition != null) {
      record.fields().put(TableRecords.CONDITION, condition);
      ends.forEach((partition, end) -> record.fields().put(partition.toString(), end));
    }
    node.write(record);
  }

  private void finish(LiveTable live, long keys, Map<Integer, String> offsets, String work) {
    live.continueAt(offsets);
    live.finish(work);
    terminal.say(
        Text.count(keys, "key")
            + " went back. The table is behind its stream until it has caught up.");
  }

  private void undo(
      RunningTable table, TableDefinition definition, SavedState saved, Workshop workshop) {
    SavedState.Contents contents = saved.read(table.fullName());
    String work = Job.idOf(contents);
    RowForm form = new RowForm(definition.asOfNow());
    Optional<String> ran = JobBook.read(table, VERB, work).finishedAt().filter(any -> !again);
    if (ran.isPresent()) {
      terminal.say(
          "This state came back at "
              + ran.get()
              + ", so nothing is changed. --again does it once more.");
      endPauseOfAnEarlierRun(table, definition, form, workshop);
      return;
    }
    oldestOffsets(table, contents.offsets().keySet())
        .forEach(
            (partition, oldest) -> {
              if (oldest > NumberUtils.toLong(contents.offsets().get(partition))) {
                throw new Refusal(
                    "the topic no longer has the events of partition "
                        + partition
                        + " that came after this state");
              }
            });
    terminal.say(
        table.nameWithType()
            + " gets the rows in "
            + saved
            + ", and consumes again from offsets "
            + contents.offsets()
            + ". Later backfills and repairs are undone.");
    if (!consent.isGiven("Bring that state back?")) {
      return;
    }
    try (LiveTable live = new LiveTable(table, definition, form, workshop, VERB)) {
      live.requireKit();
      Layout cut = live.pause();
      Set<SegmentRef> present = ImmutableSet.copyOf(LiveSegments.finishedIn(cut));
      Set<SegmentRef> target = ImmutableSet.copyOf(contents.segments());
      Rollback rollback = new Rollback(form, present::contains, target::contains);
      try (StoredRows stored =
          new StoredRows(
              form,
              workshop,
              (segment, into) -> (target.contains(segment) ? saved : live).fetch(segment, into),
              rollback)) {
        stored.update(List.copyOf(Sets.union(present, target)));
        long keys = rollback.apply(live, stored, work, workshop);
        leaveOut(table, null, Map.of());
        finish(
            live,
            keys,
            Maps.toMap(
                LiveSegments.newestIn(cut).keySet(),
                partition -> contents.offsets().getOrDefault(partition, "0")),
            work);
      }
    }
  }
}
