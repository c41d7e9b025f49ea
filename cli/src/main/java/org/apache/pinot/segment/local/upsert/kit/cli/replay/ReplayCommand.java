package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.check.ConfigChecks;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventFile;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventOptions;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Count;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Outcomes;
import org.apache.pinot.segment.local.upsert.kit.cli.io.RowPrinter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ScratchDirectory;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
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
      "  upsert-kit replay examples/orders --expect rows.csv --fail-on skipped",
      "  cat dump.jsonl | upsert-kit replay examples/orders --events - --format csv",
      "",
      "Exits with 0 when every event was taken, 1 when some were refused or the rows",
      "are not as expected, and 2 when the table, the events or the query are unusable."
    })
public final class ReplayCommand implements Callable<Integer> {
  private enum Failure {
    SKIPPED
  }

  private final Terminal terminal;

  @Mixin private final TableFiles files = new TableFiles();

  @Mixin private final EventOptions events = new EventOptions();

  @Option(
      names = "--segments",
      paramLabel = "SEGMENTS",
      description = "Start from these segments: a backfill's, or ones downloaded from a cluster.")
  private @Nullable Path segments;

  @Option(
      names = "--sql",
      paramLabel = "STATEMENT",
      description = "Run this DELETE or UPDATE after the events.")
  private @Nullable String statement;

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

  @Option(
      names = "--expect",
      paramLabel = "ROWS",
      description = "A JSON or CSV file of rows. Print those that differ from the result instead.")
  private @Nullable Path expected;

  @Option(
      names = "--fail-on",
      paramLabel = "skipped",
      description = "Exit with 1 if a late event was skipped.")
  private @Nullable Failure failOn;

  public ReplayCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    if (explain != null && (compare || query != null)) {
      throw new Mistake("--explain prints its own result; leave out --compare and --query");
    } else if (expected != null && (compare || explain != null)) {
      throw new Mistake("--expect prints its own result; leave out --compare and --explain");
    } else if (statement != null && (compare || explain != null)) {
      throw new Mistake("--sql goes with neither --compare nor --explain");
    }
    files.takeFromEndOf(events.names);
    TableDefinition table = files.read(PinotRelease.running()).get(0);
    ConfigChecks.requireRunnable(table, terminal);
    if (failOn != null && !compare && !table.runsOnKit()) {
      throw new Mistake(
          "--fail-on needs the kit's manager: Pinot's own does not say what it skips");
    }
    return ScratchDirectory.with(
        scratch -> run(table.asOfNow(), scratch) ? ExitCode.OK : ExitCode.FOUND_PROBLEMS);
  }

  private boolean run(TableDefinition table, Path scratch) {
    // An event without a time gets its segment's creation time, which on a server is about now.
    long now = System.currentTimeMillis();
    boolean restarts = restartEvery > 0;
    TableDefinition chosen = compare || table.runsOnKit() ? table.onKit() : table;
    try (Replay replay = new Replay(chosen, scratch.resolve("table"), now, restarts);
        Replay stock =
            compare ? new Replay(table.onStock(), scratch.resolve("stock"), now, restarts) : null;
        LocalRepair repair =
            statement == null
                ? null
                : new LocalRepair(
                    statement, replay, scratch.resolve("table"), new Workshop(scratch, terminal))) {
      if (segments != null) {
        Path given = segments;
        Stream.of(replay, stock)
            .filter(Objects::nonNull)
            .forEach(each -> GivenSegments.load(given, each, scratch, now));
      }
      // Before the events, so that a typo shows before a long run.
      List<String> columns = answerOf(replay).columns();
      Expectation expectation = expected == null ? null : new Expectation(expected, columns);
      Feed feed = new Feed(terminal, replay, stock, restartEvery);
      Consumer<Predicate<InputEvent>> input = sink -> read(table, sink);
      boolean passed = true;
      if (stock != null) {
        feed.run(input, event -> ingestInBoth(event, feed.events() % 2 == 0, stock, replay));
        printComparison(stock, replay, feed.events());
      } else if (explain != null) {
        try (Explainer explainer = new Explainer(replay, explain, format, terminal)) {
          feed.run(input, explainer::ingest);
        }
      } else {
        feed.run(input, replay::ingest);
        if (repair != null) {
          repair.run();
        }
        if (expectation == null) {
          answerOf(replay).print(format, terminal);
        } else {
          passed = expectation.isMetBy(answerOf(replay), format, terminal);
        }
      }
      feed.summarize();
      boolean skipped = replay.outcomes().keySet().stream().anyMatch(Outcomes::isSkipped);
      return passed && !feed.foundProblems() && !(skipped && failOn == Failure.SKIPPED);
    }
  }

  private Answer answerOf(Replay replay) {
    return query == null
        ? Answer.ofRows(replay, replay.definition.shownColumns())
        : Answer.ofQuery(replay, query);
  }

  /** Taking turns to go first shares out the cost of warming the code that both run. */
  private static @Nullable String ingestInBoth(
      InputEvent event, boolean kitFirst, Replay stock, Replay kit) {
    if (!kitFirst) {
      stock.ingest(event);
    }
    String refusal = kit.ingest(event);
    if (kitFirst) {
      stock.ingest(event);
    }
    return refusal;
  }

  private void printComparison(Replay stock, Replay kit, long eventCount) {
    Comparison comparison = new Comparison(stock, kit);
    int different = comparison.printDifferences(query, format, terminal);
    terminal.note("");
    if (stock.refused() == eventCount && kit.refused() == eventCount) {
      terminal.note("Neither stock nor the kit took an event, so there is nothing to compare.");
    } else {
      terminal.note(
          different == 0
              ? "Stock and the kit agree."
              : "Stock and the kit disagree on the rows above.");
    }
    comparison.printCosts(terminal.err);
  }

  private void read(TableDefinition table, Predicate<InputEvent> sink) {
    if (events.names.isEmpty() && segments == null) {
      events.names.add(usualInput());
    }
    List<EventFile> inputs = events.files(table, terminal);
    for (EventFile file : inputs) {
      if (inputs.size() > 1) {
        // The notes that follow name lines of this file.
        terminal.note("Reading " + file);
      }
      file.readLazily(event -> sink.test(event.get()));
    }
  }

  private String usualInput() {
    Path file = files.file("events.jsonl");
    if (Files.exists(file)) {
      return file.toString();
    }
    terminal.note("There is no " + file + "; reading events from standard input.");
    return "-";
  }
}
