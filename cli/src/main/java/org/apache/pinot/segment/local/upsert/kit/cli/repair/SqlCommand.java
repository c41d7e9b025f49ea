package org.apache.pinot.segment.local.upsert.kit.cli.repair;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BuiltSegment;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.check.ConfigChecks;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Consent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.RowPrinter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ScratchDirectory;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveSegments;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveTable;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = "Deletes or corrects the rows of a running table.",
    footer = {
      "  upsert-kit sql --controller http://localhost:9000 \"DELETE FROM orders WHERE status ="
          + " 'TEST'\"",
      "  upsert-kit sql --controller http://localhost:9000 'UPDATE orders SET paid = 0' --keys"
          + " wrong.txt",
      "",
      "It can be interrupted and run again. Exits with 0 when it is done, 1 when it is",
      "declined or refused, and 2 when the statement, a file or the controller cannot",
      "be used."
    })
public final class SqlCommand implements Callable<Integer> {
  private static final int SAMPLE_ROWS = 5;

  private final Terminal terminal;

  @Mixin private final ControllerOption controller;
  @Mixin private final Consent consent;

  @Parameters(
      paramLabel = "STATEMENT",
      description = "DELETE FROM t WHERE ..., or UPDATE t SET c = ... WHERE ...")
  private String text = "";

  @Option(
      names = "--keys",
      paramLabel = "FILE",
      description = "Only these keys: one a line, or a file with the key's columns.")
  private @Nullable Path keyFile;

  @Option(
      names = "--partition",
      paramLabel = "N",
      description = "Only the rows in this partition, for a key that is in two.")
  private @Nullable Integer partition;

  @Option(
      names = "--again",
      description = "Run a statement such as SET n = n + 1 although it has run before.")
  private boolean again;

  public SqlCommand(Terminal terminal) {
    this.terminal = terminal;
    controller = new ControllerOption(terminal);
    consent = new Consent(terminal);
  }

  @Override
  public Integer call() {
    Statement statement = new Statement(text);
    RunningTable table =
        new RunningTable(controller.connect(), statement.table(), PinotRelease.running());
    TableDefinition definition = LiveSegments.definitionOf(table, terminal);
    Change change = statement.bind(definition);
    ConfigChecks.requireRunnable(definition, terminal);
    RowForm form = new RowForm(definition.asOfNow());
    KeyList keys = keyFile == null ? null : new KeyList(keyFile, form);
    String work =
        Job.idOf(
            StringUtils.normalizeSpace(text),
            keys == null ? "" : keys.id(),
            String.valueOf(partition));
    return ScratchDirectory.with(
        scratch -> {
          Workshop workshop = new Workshop(scratch, terminal);
          try (Repair repair =
              new Repair(form, change, keys, new LiveSegments(table, terminal), workshop)) {
            long matches = preview(table, form, change, keys);
            if (consent.isGiven(
                (change.deletes() ? "Delete " : "Update ")
                    + Text.count(matches, "row")
                    + ", and any that match by then?")) {
              try (LiveTable live = new LiveTable(table, definition, form, workshop, Repair.VERB)) {
                Optional<String> ran =
                    live.book(work)
                        .finishedAt()
                        .filter(any -> !again && change.buildsOnItself(form.table));
                terminal.say(
                    ran.map(
                            at ->
                                "This statement ran at "
                                    + at
                                    + ", so nothing is changed. --again runs it once more.")
                        .orElseGet(
                            () ->
                                write(
                                    live,
                                    repair,
                                    work,
                                    () ->
                                        whereClauses(table, change, keys).stream()
                                            .mapToLong(table::count)
                                            .sum())));
              }
            }
          }
          return ExitCode.OK;
        });
  }

  /** No row meets two of them. */
  private List<String> whereClauses(RunningTable table, Change change, @Nullable KeyList keys) {
    if (partition != null && !LiveSegments.newestIn(table.layout()).containsKey(partition)) {
      throw new Mistake("the table has no partition " + partition);
    }
    String inPartition =
        partition == null
            ? ""
            : table.layout().segments(each -> Objects.equals(partition, each.partition())).stream()
                .map(each -> RunningTable.literal(each.name()))
                .collect(Collectors.joining(", ", "$segmentName IN (", ")"));
    return (keys == null ? List.of("") : keys.conditions())
        .stream()
            .map(
                someKeys ->
                    Stream.of("$docId >= 0", change.condition(), someKeys, inPartition)
                        .filter(part -> !part.isEmpty())
                        .collect(Collectors.joining(") AND (", "WHERE (", ")")))
            .toList();
  }

  private long preview(RunningTable table, RowForm form, Change change, @Nullable KeyList keys) {
    List<String> columns = form.table.shownColumns();
    List<JsonNode> sample = new ArrayList<>();
    long matches = 0;
    for (String where : whereClauses(table, change, keys)) {
      matches += table.count(where);
      if (sample.size() < Math.min(matches, SAMPLE_ROWS)) {
        sample.addAll(
            table.select(
                false,
                columns.stream().map(RunningTable::quoted).collect(Collectors.joining(", ")),
                where + " LIMIT " + (SAMPLE_ROWS - sample.size())));
      }
    }
    terminal.say(
        Text.count(matches, "row")
            + (matches == 1 ? " matches" : " match")
            + (change.reachesTombstones(form.table)
                ? ", and deleted keys that no query shows."
                : "."));
    if (!sample.isEmpty()) {
      try (RowPrinter printer = RowPrinter.aligned(terminal.out, columns)) {
        sample.forEach(row -> printer.print(JsonText.MAPPER.convertValue(row, List.class)));
      }
    }
    return matches;
  }

  private String write(LiveTable live, Repair repair, String work, LongSupplier visibleMatches) {
    repair.read(meant(live.table.layout()));
    List<SegmentRef> stored = meant(live.pause());
    repair.read(stored);
    Job job = live.book(work).job(stored);
    BatchResult result = repair.run(job);
    long found = result.tally().get(ChangeWork.MATCHES);
    long visible = job.done().isEmpty() ? visibleMatches.getAsLong() : found;
    if (visible != found) {
      throw new Refusal(
          "a query finds "
              + Text.count(visible, "row")
              + ", and the segments have "
              + Text.count(found)
              + " keys that match, so nothing was written. A key may have two rows after"
              + " metadataTTL, or have lost its tombstone to a compaction task");
    }
    if (repair.rewrites.rows() > 0) {
      live.requireKit();
      repair.rewrites.applyTo(live);
    }
    live.add(work, job, result.segments(), BuiltSegment::files);
    live.finish(work);
    return repair.describe(result);
  }

  private List<SegmentRef> meant(Layout layout) {
    return LiveSegments.finishedIn(layout).stream()
        .filter(each -> partition == null || Objects.equals(partition, each.partition()))
        .toList();
  }
}
