package org.apache.pinot.segment.local.upsert.kit.cli.repair;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Batch;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Rewrites;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredRows;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Tally;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.check.ConfigChecks;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ReplicaPlans;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Consent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ScratchDirectory;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveSegments;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveTable;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "purge",
    description = "Removes deleted keys' values from a table's segments, and proves it.",
    footer = {
      "  upsert-kit purge --controller http://localhost:9000 customers",
      "",
      "It can be interrupted and run again. Exits with 0 when no such value is left,",
      "1 when it is declined or cannot prove that, and 2 when the controller cannot be",
      "used."
    })
public final class PurgeCommand implements Callable<Integer> {
  private static final String VERB = "purge";
  private static final int SEGMENTS_A_QUERY = 200;

  private final Terminal terminal;

  @Mixin private final ControllerOption controller;
  @Mixin private final Consent consent;

  @Parameters(paramLabel = "TABLE", description = "The table's name.")
  private String name = "";

  public PurgeCommand(Terminal terminal) {
    this.terminal = terminal;
    controller = new ControllerOption(terminal);
    consent = new Consent(terminal);
  }

  @Override
  public Integer call() {
    RunningTable table = new RunningTable(controller.connect(), name, PinotRelease.running());
    TableDefinition definition = LiveSegments.definitionOf(table, terminal);
    if (definition.isDedup() || definition.upsert().getDeleteRecordColumn() == null) {
      throw new Mistake(table.nameWithType() + " has no delete column, and so no deleted keys");
    }
    ConfigChecks.requireRunnable(definition, terminal);
    RowForm form = new RowForm(definition.asOfNow());
    return ScratchDirectory.with(
        scratch -> {
          Workshop workshop = new Workshop(scratch, terminal);
          try (StoredRows stored =
              new StoredRows(
                  form, workshop, new LiveSegments(table, terminal), PurgeWork.selection(form))) {
            stored.update(LiveSegments.finishedIn(table.layout()));
            terminal.say(
                "The committed segments have "
                    + find(form, stored, workshop, (rewrites, tally) -> {})
                    + ".");
            if (consent.isGiven(
                "Remove them for good, with those that are still being consumed?")) {
              try (LiveTable live = new LiveTable(table, definition, form, workshop, VERB)) {
                purge(live, form, stored, workshop);
              }
              tellWhatIsLeft(definition);
            }
          }
          return ExitCode.OK;
        });
  }

  private static String find(
      RowForm form, StoredRows stored, Workshop workshop, BiConsumer<Rewrites, Tally> then) {
    try (Rewrites rewrites = new Rewrites(form, workshop, stored.copies())) {
      Tally tally =
          new Batch(form, workshop, stored)
              .run(Job.of(VERB, ""), false, () -> new PurgeWork(form, rewrites))
              .tally();
      then.accept(rewrites, tally);
      return "values of "
          + Text.count(tally.get(PurgeWork.KEYS), "deleted key")
          + " in "
          + Text.count(rewrites.rows(), "row")
          + " of "
          + Text.count(rewrites.segments().size(), "segment");
    }
  }

  /** The pause only commits. No query or event needs the rows that go, so they go beside both. */
  private void purge(LiveTable live, RowForm form, StoredRows stored, Workshop workshop) {
    List<SegmentRef> cut = LiveSegments.finishedIn(live.pause());
    long visible = live.table.count("");
    live.resume();
    stored.update(cut);
    terminal.say(
        "Removed "
            + find(form, stored, workshop, (rewrites, tally) -> rewrites.applyTo(live))
            + ".");

    Set<String> names = cut.stream().map(SegmentRef::name).collect(Collectors.toSet());
    stored.update(
        LiveSegments.finishedIn(live.table.layout()).stream()
            .filter(each -> names.contains(each.name()) || LLCSegmentName.of(each.name()) == null)
            .toList());
    find(
        form,
        stored,
        workshop,
        (rewrites, tally) -> {
          if (PurgeWork.mayLoseTombstones(form.table) && tally.get(PurgeWork.LIVE) > visible) {
            throw new Refusal(
                Text.count(tally.get(PurgeWork.LIVE) - visible, "deleted key")
                    + " lost their tombstones to a compaction task, so their rows cannot be told"
                    + " from live ones. Let the task compact the other segments");
          } else if (rewrites.rows() > 0) {
            throw new Refusal(
                "the deep store still has such values, in "
                    + rewrites.segments().get(0).name()
                    + ". A minion task may have run meanwhile; run the command again");
          }
        });
    terminal.say(
        "The deep store's " + Text.count(stored.copies().size(), "segment") + " hold none.");
    Lists.partition(
            stored.copies().stream().filter(copy -> copy.docs > 0).toList(), SEGMENTS_A_QUERY)
        .forEach(some -> askReplicas(live.table, form, some));
    terminal.say("Every replica stores just their rows, and no tombstone with a value.");
  }

  private static void askReplicas(RunningTable table, RowForm form, List<StoredRows.Copy> copies) {
    Map<String, Integer> docs =
        copies.stream().collect(Collectors.toMap(copy -> copy.segment.name(), copy -> copy.docs));
    Map<String, Integer> replicas =
        table.layout().segments(each -> docs.containsKey(each.name())).stream()
            .collect(Collectors.toMap(Layout.Segment::name, each -> each.wanted().size()));
    String hasValue =
        IntStream.range(0, form.fields.size())
            .filter(
                column ->
                    !form.isNeeded(column)
                        && form.isNullable(column)
                        && form.fields.get(column).isSingleValueField())
            .mapToObj(
                column ->
                    RunningTable.quoted(form.fields.get(column).getName()) + " IS NOT NULL OR ")
            .collect(Collectors.joining("", "(", "$docId < 0)"));
    SetMultimap<String, String> heard = HashMultimap.create();
    Supplier<Optional<String>> unheard =
        () ->
            replicas.keySet().stream()
                .filter(segment -> heard.get(segment).size() < replicas.getOrDefault(segment, 0))
                .findFirst();
    for (int tried = 0;
        unheard.get().isPresent()
            && tried < Collections.max(replicas.values()) * ReplicaPlans.TRIES_A_REPLICA;
        tried++) {
      for (JsonNode row :
          table.select(
              true,
              "$segmentName, $hostName, COUNT(*), COUNT(*) FILTER (WHERE "
                  + RunningTable.quoted(form.fields.get(form.deleteColumn).getName())
                  + " = true AND "
                  + hasValue
                  + ")",
              docs.keySet().stream()
                  .map(RunningTable::literal)
                  .collect(
                      Collectors.joining(
                          ", ", "WHERE $segmentName IN (", ") GROUP BY 1, 2 LIMIT 100000")))) {
        if (row.path(2).asInt() != docs.getOrDefault(row.path(0).asText(), 0)
            || row.path(3).asLong() > 0) {
          throw new Refusal(
              row.path(1).asText()
                  + " has other rows in "
                  + row.path(0).asText()
                  + " than the deep store; reload it with forceDownload=true, and run the command"
                  + " again");
        }
        heard.put(row.path(0).asText(), row.path(1).asText());
      }
    }
    unheard
        .get()
        .ifPresent(
            segment -> {
              throw new Refusal(
                  "a replica of "
                      + segment
                      + " has not answered, and may still hold values; run the command again when"
                      + " it is back");
            });
  }

  private void tellWhatIsLeft(TableDefinition table) {
    terminal.say("Out of its reach are:");
    Stream.of(
            "the topic, until its own retention",
            "segments that were deleted earlier, which the deep store keeps for "
                + table
                    .json()
                    .at("/segmentsConfig/deletedSegmentsRetentionPeriod")
                    .asText("its default of 7 days"),
            "the servers' logs, where Pinot prints an event that it cannot take",
            "unapplied events, for 14 days, unless the table's deletes are erase",
            "folders that restore has saved, and files of backfills",
            "events that arrive from now on")
        .forEach(line -> terminal.say("  " + line));
  }
}
