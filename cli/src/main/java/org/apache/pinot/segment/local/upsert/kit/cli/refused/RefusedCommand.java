package org.apache.pinot.segment.local.upsert.kit.cli.refused;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventReader;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.RowPrinter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "refused",
    description = "Sums up the servers' logs of refused events, counting each event once.",
    footer = {
      "  upsert-kit refused server-*/refused.jsonl",
      "  upsert-kit refused server-*/refused.jsonl --table orders --events > again.jsonl",
      "",
      "Exits with 0, with 1 when some lines are not of such a log, and with 2 when a",
      "file cannot be read."
    })
public final class RefusedCommand implements Callable<Integer> {
  private static final int BAD_LINES_NAMED = 5;

  private final Terminal terminal;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "Logs, from any replicas; - is standard input.")
  private List<Path> files = List.of();

  @Option(
      names = "--events",
      description = "Print the events that are safe to send again, one a line.")
  private boolean printsEvents;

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
  }

  @Override
  public Integer call() {
    RefusedEvents log = new RefusedEvents();
    for (Path file : files) {
      Predicate<InputEvent> sink = line -> take(log, file, line);
      if (file.toString().equals("-")) {
        EventReader.read(terminal.in, "standard input", sink);
      } else {
        EventReader.read(file, sink);
      }
    }
    List<RefusedEvents.Line> events = log.folded().stream().filter(this::isWanted).toList();
    if (printsEvents) {
      printEvents(events);
    } else {
      printSummary(events);
    }
    if (badLines > 0) {
      terminal.note(Text.count(badLines, "line") + " could not be read.");
    }
    return badLines == 0 ? ExitCode.OK : ExitCode.FOUND_PROBLEMS;
  }

  private boolean take(RefusedEvents log, Path file, InputEvent line) {
    if (!log.add(line.fields()) && ++badLines <= BAD_LINES_NAMED) {
      terminal.note(
          file
              + ", line "
              + line.line()
              + ": "
              + Objects.requireNonNullElse(
                  line.unreadable(),
                  "it is not from the log of refused events, whose layout must be %m%n"));
    }
    return true;
  }

  private boolean isWanted(RefusedEvents.Line line) {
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
    List<RefusedEvents.Line> safe =
        events.stream().filter(RefusedEvents.Line::isSafeToSendAgain).toList();
    safe.forEach(line -> terminal.out.println(line.event()));
    terminal.note(Text.count(safe.size(), "event") + " to correct and send again, once.");
    if (safe.size() < events.size()) {
      terminal.note(
          Text.count(events.size() - safe.size(), "event")
              + " left out, as the table may hold them already.");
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
