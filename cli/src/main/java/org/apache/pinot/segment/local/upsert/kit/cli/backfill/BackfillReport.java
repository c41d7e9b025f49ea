package org.apache.pinot.segment.local.upsert.kit.cli.backfill;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Tally;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventReader;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Outcomes;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;

/** Tells what a backfill has done with its events, and keeps those that it has not applied. */
final class BackfillReport {
  private static final int LINES_NAMED = 3;

  private final BatchResult result;
  private final Terminal terminal;

  BackfillReport(BatchResult result, Terminal terminal) {
    this.result = result;
    this.terminal = terminal;
  }

  void keepRejected(Storage storage, Workshop workshop, String name) {
    if (result.rejected().isEmpty()) {
      return;
    }
    Path all = workshop.newDirectory().resolve(OutputFolder.REFUSED);
    try (OutputStream out = Files.newOutputStream(all)) {
      for (String part : result.rejected()) {
        Files.copy(storage.get(part, workshop.newDirectory()), out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    AtomicInteger named = new AtomicInteger();
    EventReader.read(
        all,
        line -> {
          Map<String, Object> fields = line.fields();
          terminal.note(
              fields.get("segment")
                  + ", line "
                  + fields.get("offset")
                  + ": "
                  + StringUtils.abbreviate(String.valueOf(fields.get("reason")), 300));
          return named.incrementAndGet() < LINES_NAMED;
        });
    if (!name.isEmpty()) {
      storage.put(all, name);
      terminal.note(
          "The events that were not applied are in " + name + ", which upsert-kit refused reads.");
    }
  }

  /** Gives the exit code. */
  int print(boolean isDryRun) {
    Tally tally = result.tally();
    List<String> fates =
        new ArrayList<>(List.of(Text.count(tally.get(Tally.REFUSED)) + " refused"));
    for (MergeOutcome outcome : MergeOutcome.values()) {
      if (tally.get(outcome.name()) > 0) {
        fates.add(Text.count(tally.get(outcome.name())) + " " + Outcomes.counted(outcome));
      }
    }
    if (tally.get(Tally.SET_ASIDE) > 0) {
      fates.add(Text.count(tally.get(Tally.SET_ASIDE)) + " set aside as possible repeats");
      terminal.note(
          "If the table has had none of the events that were set aside, print them with upsert-kit"
              + " refused FILE --events --cause POSSIBLE_REPEAT, and backfill those with"
              + " --no-overlap.");
    }
    if (tally.get(Tally.INEXACT) > 0) {
      terminal.note(
          Text.count(tally.get(Tally.INEXACT), "late event")
              + " met a rule that depends on the order of events (docs/event-time.md)");
    }
    terminal.say(Text.count(tally.get(Tally.EVENTS), "event") + ": " + String.join(", ", fates));
    terminal.say(
        Text.count(tally.get(Tally.NEW_KEYS), "new key")
            + ", "
            + Text.count(tally.get(Tally.CHANGED_KEYS), "changed key")
            + (isDryRun ? "" : ", " + Text.count(result.segments().size(), "segment")));
    if (isDryRun) {
      tally.samples.forEach(line -> terminal.say("  " + line));
      terminal.say("This is a dry run: nothing was written.");
    }
    return tally.get(Tally.REFUSED) + tally.get(Tally.SET_ASIDE) > 0
        ? ExitCode.FOUND_PROBLEMS
        : ExitCode.OK;
  }
}
