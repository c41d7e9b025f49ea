package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Outcomes;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.jspecify.annotations.Nullable;

/** Takes the input's events to one table or two, and keeps count. */
final class Feed {
  private static final int UNREADABLE_AT_START = 20;

  /** Returns why the event was refused, or null if it was not. */
  interface Ingester {
    @Nullable String ingest(InputEvent event);
  }

  private final Terminal terminal;
  private final Replay replay;
  private final @Nullable Replay stock;
  private final long restartEvery;
  private final UnreadFields unread;
  private final KeysOfEvents keys;
  private final RefusalNotes refusals;

  private long events;
  private long unreadable;
  private long tombstones;
  private long harmfulRestarts;
  private boolean hasScatteredKeys;

  Feed(Terminal terminal, Replay replay, @Nullable Replay stock, long restartEvery) {
    this.terminal = terminal;
    this.replay = replay;
    this.stock = stock;
    this.restartEvery = restartEvery;
    unread = new UnreadFields(replay.definition);
    keys = new KeysOfEvents(replay.definition);
    refusals = new RefusalNotes(terminal);
  }

  /** Takes what hands each event of the input to a sink. */
  void run(Consumer<Predicate<InputEvent>> input, Ingester ingester) {
    input.accept(
        event -> {
          if (event.isTombstone()) {
            tombstones++;
          } else {
            take(event, ingester);
          }
          return true;
        });
    Stream.of(replay, stock).filter(Objects::nonNull).forEach(Replay::flush);
    terminal.clearProgress();
    refusals.sumUp();
    unread.summary().ifPresent(terminal::note);
    keys.requireSomeKey();
    hasScatteredKeys = keys.noteScattered(terminal);
  }

  private void take(InputEvent event, Ingester ingester) {
    requireSomeEvent(event);
    unread.observe(event);
    keys.observe(event);
    String refusal = ingester.ingest(event);
    if (refusal != null) {
      refusals.add(event.line(), refusal);
    }
    terminal.progress(++events);
    if (restartEvery > 0 && events % restartEvery == 0) {
      restart(event.line());
    }
  }

  /** A file in another format would otherwise be refused line by line to its end. */
  private void requireSomeEvent(InputEvent event) {
    unreadable += event.unreadable() == null ? 0 : 1;
    if (unreadable == UNREADABLE_AT_START && events + 1 == UNREADABLE_AT_START) {
      throw new Mistake(
          "none of the first "
              + UNREADABLE_AT_START
              + " lines is an event; give JSON objects, one a line or in an array, or name another"
              + " --input-format");
    }
  }

  private void restart(long line) {
    if (!replay.survivesRestart()) {
      harmfulRestarts++;
      terminal.note("line " + line + ": the restart after this event changed the rows");
    }
    if (stock != null && !stock.survivesRestart()) {
      terminal.note("line " + line + ": the restart after this event changed stock's rows");
    }
  }

  long events() {
    return events;
  }

  boolean foundProblems() {
    return replay.refused() + harmfulRestarts > 0 || hasScatteredKeys;
  }

  void summarize() {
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
    terminal.note(Text.count(events, "event") + ": " + String.join(", ", fates));
    if (tombstones > 0) {
      terminal.note(
          Text.count(tombstones, "tombstone")
              + " skipped: Pinot passes over a message without a value");
    }
    if (replay.pastFutureLimit() > 0) {
      terminal.note(
          Text.count(replay.pastFutureLimit(), "event")
              + " had a time too far ahead to count toward the TTL");
    }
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
          Text.count(events / restartEvery, "restart")
              + ", "
              + (harmfulRestarts == 0 ? "none" : Text.count(harmfulRestarts))
              + " of which changed the rows");
    }
  }
}
