package org.apache.pinot.segment.local.upsert.kit.cli.refused;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ServerAnswers;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventReader;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.RowPrinter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.upsert.kit.upsert.RefusedEventLog;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "refused",
    description = "Lists the events that a table has not applied, counting each once.",
    footer = {
      "  upsert-kit refused --controller http://localhost:9000 orders",
      "  upsert-kit refused --controller http://localhost:9000 orders --events > again.jsonl",
      "  upsert-kit refused server-*/refused.jsonl --table orders",
      "",
      "Exits with 0, with 1 when a server did not answer or some lines cannot be read,",
      "and with 2 when the controller or a file cannot be used."
    })
public final class RefusedCommand implements Callable<Integer> {
  private static final int BAD_LINES_NAMED = 5;

  private final Terminal terminal;

  @Mixin private final ControllerOption controller;

  @Parameters(
      arity = "1..*",
      paramLabel = "TABLE|FILE",
      description =
          "With --controller, the table. Otherwise files of any replicas; - is standard input.")
  private List<String> sources = List.of();

  @Option(
      names = "--events",
      description =
          "Print the events to send again, one a line: the refused ones, or those of --cause.")
  private boolean printsEvents;

  @Option(names = "--lines", description = "Print all that is known of each event, one a line.")
  private boolean printsLines;

  @Option(names = "--cause", paramLabel = "CAUSE", description = "Only this cause's events.")
  private @Nullable String cause;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Only events first met at or after this time, such as 2026-03-01T06:00:00Z.")
  private @Nullable String since;

  @Option(names = "--table", paramLabel = "NAME", description = "Only this table's events.")
  private @Nullable String table;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "Of the summary: table (default), csv or json.")
  private RowPrinter.Format format = RowPrinter.Format.TABLE;

  private long badLines;

  public RefusedCommand(Terminal terminal) {
    this.terminal = terminal;
    controller = new ControllerOption(terminal);
  }

  @Override
  public Integer call() {
    Instant from =
        since == null
            ? Instant.MIN
            : NextSettings.instantOf(since)
                .orElseThrow(
                    () ->
                        new Mistake(
                            "--since takes a time with its zone, such as 2026-03-01T06:00:00Z"));
    if (cause != null && !RefusedEvents.CAUSES.contains(wantedCause())) {
      throw new Mistake("--cause takes one of " + String.join(", ", RefusedEvents.CAUSES));
    }
    RefusedEvents log = new RefusedEvents();
    boolean isWhole = true;
    if (controller.isGiven()) {
      isWhole = fetch(log);
    } else {
      sources.forEach(file -> read(file, log));
    }
    List<RefusedEvents.Line> events =
        log.folded().stream().filter(line -> isWanted(line) && line.isSince(from)).toList();
    if (printsLines) {
      events.forEach(line -> terminal.out.println(line.whole()));
    } else if (printsEvents) {
      printEvents(events);
    } else {
      printSummary(events);
    }
    if (badLines > 0) {
      terminal.note(Text.count(badLines, "line") + " could not be read.");
    }
    return isWhole && badLines == 0 ? ExitCode.OK : ExitCode.FOUND_PROBLEMS;
  }

  /** Says whether every server has answered. */
  private boolean fetch(RefusedEvents log) {
    if (sources.size() > 1) {
      throw new Mistake("with --controller, name one table");
    }
    RunningTable running =
        new RunningTable(controller.connect(), sources.get(0), PinotRelease.running());
    if (running.definition().config().getUpsertMode() == UpsertConfig.Mode.NONE) {
      throw new Mistake(
          running.nameWithType() + " is no upsert table, so the kit keeps none of its events");
    }
    ServerAnswers answers =
        ServerAnswers.withLines(
            running,
            running.layout(),
            (server, line) -> take(log, server, EventReader.parse(line)));
    answers.unheard.forEach(
        (server, why) -> terminal.note("Events of " + server + " may be missing: " + why + "."));
    answers.heard.forEach(
        (server, answer) -> {
          long discarded = answer.path("discarded").asLong();
          if (discarded > 0) {
            terminal.note(
                server + " has discarded " + Text.count(discarded, "event") + " since it started.");
          }
        });
    return answers.unheard.isEmpty();
  }

  private void read(String file, RefusedEvents log) {
    Predicate<InputEvent> sink = line -> take(log, file + ", line " + line.line(), line);
    if (file.equals("-")) {
      EventReader.read(terminal.in, "standard input", sink);
    } else {
      EventReader.read(Path.of(file), sink);
    }
  }

  private boolean take(RefusedEvents log, String place, InputEvent line) {
    if (!log.add(line.fields()) && ++badLines <= BAD_LINES_NAMED) {
      terminal.note(
          place
              + ": "
              + Objects.requireNonNullElse(
                  line.unreadable(),
                  "it is not from the log of refused events, whose layout must be %m%n"));
    }
    return true;
  }

  private String wantedCause() {
    return StringUtils.stripToEmpty(cause).toUpperCase(Locale.ROOT).replace('-', '_');
  }

  private boolean isWanted(RefusedEvents.Line line) {
    if (cause != null && !line.cause().equals(wantedCause())) {
      return false;
    }
    return table == null
        || TableNameBuilder.extractRawTableName(line.table())
            .equalsIgnoreCase(TableNameBuilder.extractRawTableName(table.strip()));
  }

  private void printEvents(List<RefusedEvents.Line> events) {
    List<String> tables = events.stream().map(RefusedEvents.Line::table).distinct().toList();
    if (tables.size() > 1) {
      throw new Mistake(
          "these logs are of several tables; choose one with --table: "
              + String.join(", ", tables));
    }
    if (wantedCause().equals(RefusedEventLog.DROPPED_BY_PINOT)) {
      throw new Mistake(
          "a message that Pinot dropped is no event of the table's columns; --lines prints it");
    }
    List<RefusedEvents.Line> chosen =
        events.stream().filter(line -> cause != null || line.isSafeToSendAgain()).toList();
    chosen.forEach(line -> terminal.out.println(line.toSendAgain()));
    terminal.note(
        Text.count(chosen.size(), "event")
            + (chosen.stream().allMatch(RefusedEvents.Line::isSafeToSendAgain)
                ? " to correct and send again, once."
                : " that the table may hold already; send only those that it lacks."));
    if (chosen.size() < events.size()) {
      terminal.note(
          Text.count(events.size() - chosen.size(), "event")
              + " left out, as the table may hold them already, or Pinot dropped them; see"
              + " --cause.");
    }
  }

  private void printSummary(List<RefusedEvents.Line> events) {
    Map<List<String>, List<RefusedEvents.Line>> groups =
        events.stream()
            .collect(
                Collectors.groupingBy(
                    line -> List.of(line.table(), line.cause(), line.column()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    try (RowPrinter printer =
        format.printer(
            terminal,
            List.of("table", "cause", "column", "events", "keys", "safe_to_resend", "example"))) {
      groups.values().stream()
          .sorted(Comparator.comparingInt(group -> -group.size()))
          .forEach(
              group -> {
                RefusedEvents.Line first = group.get(0);
                printer.print(
                    List.of(
                        first.table(),
                        first.cause(),
                        first.column(),
                        group.size(),
                        group.stream().map(RefusedEvents.Line::key).distinct().count(),
                        first.isSafeToSendAgain(),
                        StringUtils.abbreviate(first.reason(), 120)));
              });
    }
  }
}
