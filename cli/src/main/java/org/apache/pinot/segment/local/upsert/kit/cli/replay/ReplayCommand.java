package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.check.ConfigChecks;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Count;
import org.apache.pinot.segment.local.upsert.kit.cli.io.EventReader;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.RowPrinter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "replay",
    description = "Runs events through a table in this process, and prints its rows.",
    footer = {
      "  upsert-kit replay examples/orders",
      "  upsert-kit replay examples/orders --compare",
      "  upsert-kit replay examples/orders --explain A-100",
      "  upsert-kit replay examples/orders --query 'SELECT SUM(paid) FROM orders'",
      "  cat dump.jsonl | upsert-kit replay examples/orders --events - --format csv",
      "",
      "Exits with 0 when every event was taken, 1 when some were refused or a restart",
      "changed the rows, and 2 when the table, the events or the query cannot be used."
    })
public final class ReplayCommand implements Callable<Integer> {
  private static final int UNREADABLE_AT_START = 20;

  private final Terminal terminal;

  @Mixin private final TableFiles files = new TableFiles();

  @Option(
      names = "--events",
      paramLabel = "FILE",
      description = "JSON events, one a line or as an array; - is standard input.")
  private @Nullable Path events;

  @Option(names = "--query", paramLabel = "SQL", description = "Print this query's answer instead.")
  private @Nullable String query;

  @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), csv or json.")
  private RowPrinter.Format format = RowPrinter.Format.TABLE;

  @Option(
      names = "--compare",
      description = "Run stock Pinot and the kit, and print the rows that differ and the costs.")
  private boolean compare;

  @Option(
      names = "--explain",
      paramLabel = "KEY",
      description = "Show this key event by event. Separate a composite key's values by commas.")
  private @Nullable String explain;

  @Option(
      names = "--restart-every",
      paramLabel = "N",
      converter = Count.class,
      description = "Restart the table after every N events, and verify that no row changes.")
  private long restartEvery;

  private long eventCount;
  private long unreadableCount;
  private long harmfulRestarts;

  public ReplayCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    if (explain != null && (compare || query != null)) {
      throw new Mistake("--explain prints its own result; leave out --compare and --query");
    }
    TableDefinition table = files.read(PinotRelease.running()).get(0);
    ConfigChecks.requireRunnable(table, terminal);
    // An event without a time gets its segment's creation time, which on a server is about now.
    long now = System.currentTimeMillis();
    boolean restarts = restartEvery > 0;
    TableDefinition chosen = compare || table.runsOnKit() ? table.onKit() : table;
    try (ScratchDirectory scratch = new ScratchDirectory();
        Replay replay = new Replay(chosen, scratch.path.resolve("table"), now, restarts);
        Replay stock =
            compare
                ? new Replay(table.onStock(), scratch.path.resolve("stock"), now, restarts)
                : null) {
      if (query != null) {
        // On the empty table, so that a typo shows before a long run.
        Answer.ofQuery(replay, query);
      }
      if (stock != null) {
        runComparison(stock, replay);
      } else if (explain != null) {
        try (Explainer explainer = new Explainer(replay, explain, format, terminal)) {
          feed(replay, explainer::ingest, null);
        }
      } else {
        feed(replay, replay::ingest, null);
        (query == null
                ? Answer.ofRows(replay, table.shownColumns())
                : Answer.ofQuery(replay, query))
            .print(format, terminal.out);
      }
      summarize(replay);
      return replay.refused() + harmfulRestarts == 0 ? ExitCode.OK : ExitCode.FOUND_PROBLEMS;
    }
  }

  private void runComparison(Replay stock, Replay kit) {
    feed(
        kit,
        event -> {
          // Taking turns to go first shares out the cost of warming the code that both run.
          if (eventCount % 2 == 0) {
            String refusal = kit.ingest(event);
            stock.ingest(event);
            return refusal;
          }
          stock.ingest(event);
          return kit.ingest(event);
        },
        stock);
    Comparison comparison = new Comparison(stock, kit);
    int different = comparison.printDifferences(query, format, terminal.out);
    terminal.note("");
    terminal.note(
        different == 0
            ? "Stock and the kit agree."
            : "Stock and the kit disagree on the rows above.");
    comparison.printCosts(terminal.err);
  }

  /** Returns why the event was refused, or null if it was not. */
  private interface Ingester {
    @Nullable String ingest(InputEvent event);
  }

  private void feed(Replay replay, Ingester ingester, @Nullable Replay stock) {
    UnreadFields unread = new UnreadFields(replay.definition);
    Predicate<InputEvent> sink =
        event -> {
          requireSomeJson(event);
          unread.observe(event);
          String refusal = ingester.ingest(event);
          if (refusal != null) {
            terminal.note("line " + event.line() + ": " + StringUtils.abbreviate(refusal, 500));
          }
          terminal.progress(++eventCount);
          if (restartEvery > 0 && eventCount % restartEvery == 0) {
            restart(replay, stock, event.line());
          }
          return true;
        };
    Path file = events != null ? events : files.file("events.jsonl");
    if (file.toString().equals("-")) {
      EventReader.read(terminal.in, "standard input", sink);
    } else if (events == null && !Files.exists(file)) {
      terminal.note("There is no " + file + "; reading events from standard input.");
      EventReader.read(terminal.in, "standard input", sink);
    } else {
      EventReader.read(file, sink);
    }
    Stream.of(replay, stock).filter(Objects::nonNull).forEach(Replay::flush);
    terminal.clearProgress();
    unread.summary().ifPresent(terminal::note);
  }

  /** A file in another format would otherwise be refused line by line to its end. */
  private void requireSomeJson(InputEvent event) {
    unreadableCount += event.unreadable() == null ? 0 : 1;
    if (unreadableCount == UNREADABLE_AT_START && eventCount + 1 == UNREADABLE_AT_START) {
      throw new Mistake(
          "none of the first "
              + UNREADABLE_AT_START
              + " lines is an event; give JSON objects, one a line or in an array");
    }
  }

  private void restart(Replay replay, @Nullable Replay stock, long line) {
    if (!replay.survivesRestart()) {
      harmfulRestarts++;
      terminal.note("line " + line + ": the restart after this event changed the rows");
    }
    if (stock != null && !stock.survivesRestart()) {
      terminal.note("line " + line + ": the restart after this event changed stock's rows");
    }
  }

  private void summarize(Replay replay) {
    List<String> fates = new ArrayList<>(List.of(Text.count(replay.refused()) + " refused"));
    replay
        .outcomes()
        .forEach(
            (outcome, count) -> {
              if (count > 0 && outcome != MergeOutcome.APPLIED) {
                fates.add(Text.count(count) + " " + Outcomes.counted(outcome));
              }
            });
    terminal.note("");
    terminal.note(Text.count(eventCount, "event") + ": " + String.join(", ", fates));
    if (replay.inexact() > 0) {
      terminal.note(
          Text.count(replay.inexact(), "late event")
              + " met a rule that depends on the order of events (docs/event-time.md)");
    }
    terminal.note(
        String.join(
            ", ",
            Text.count(replay.table.keyCount(), "key"),
            Text.count(replay.table.finishedSegments().size(), "committed segment"),
            Text.count(replay.table.rowsRemovedByCompaction(), "row") + " removed by compaction"));
    terminal.note(
        replay
            .stats()
            .map(
                stats ->
                    "off-heap index: "
                        + Text.count(stats.indexBytes(), "byte")
                        + (stats.spilledBytes() == 0
                            ? ""
                            : ", and " + Text.count(stats.spilledBytes()) + " spilled"))
            .orElse("index: Pinot's own, on the heap"));
    if (restartEvery > 0) {
      terminal.note(
          Text.count(eventCount / restartEvery, "restart")
              + ", "
              + (harmfulRestarts == 0 ? "none" : Text.count(harmfulRestarts))
              + " of which changed the rows");
    }
  }
}
