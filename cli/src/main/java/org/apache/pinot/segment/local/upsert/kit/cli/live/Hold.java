package org.apache.pinot.segment.local.upsert.kit.cli.live;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Controller;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.AtExit;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.utils.TableConfigUtils;

/**
 * A pause of a table's consumption, with everything committed. The pause's comment says that it is
 * the tool's, so that a later run ends one that a killed run has left.
 */
public final class Hold implements AutoCloseable {
  private static final String OURS = "upsert-kit ";
  private static final String MODE = "pinot.server.consuming.segment.consistency.mode";
  private static final String PROTECTED = "PROTECTED";

  /** In the lease: the cluster's mode before the tool changed it, or empty if it had none. */
  private static final String MODE_BEFORE = "modeBefore";

  /** In the lease: the command and the job without whose end the table must not consume. */
  static final String UNFINISHED = "unfinished";

  /** A consumer that was only starting has missed the request to commit. */
  private static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(5);

  private final RunningTable table;
  private final TableDefinition definition;
  private final Lease lease;
  private final Terminal terminal;
  private final LiveSegments segments;
  private final String verb;
  private final Runnable beforeResuming;
  private final String comment;
  private final ReadWriteLock writes = new ReentrantReadWriteLock(true);
  private final AtExit atExit = new AtExit(this::close);
  private final Stopwatch paused = Stopwatch.createUnstarted();
  private final Stopwatch asked = Stopwatch.createUnstarted();
  private volatile boolean mustStay;
  private volatile boolean hasEnded;

  Hold(
      RunningTable table,
      TableDefinition definition,
      Lease lease,
      String verb,
      Runnable beforeResuming,
      Terminal terminal) {
    this.verb = verb;
    this.beforeResuming = beforeResuming;
    this.table = table;
    this.definition = definition;
    this.lease = lease;
    this.terminal = terminal;
    segments = new LiveSegments(table, terminal);
    comment = OURS + verb + " has paused this table. If it no longer runs, run it again.";
  }

  /** Whether Pinot will commit the table on request, or the tool may make it. */
  public boolean isPossible() {
    return definition.runsOnKit()
        || !TableConfigUtils.isTableTypeInconsistentDuringConsumption(definition.config())
        || !table
            .get("/cluster/configs")
            .path(MODE)
            .asText("RESTRICTED")
            .equalsIgnoreCase("RESTRICTED");
  }

  /** Pauses, and gives the segments once all are committed. Takes what ends one that cannot be. */
  Layout begin(Consumer<Layout.Segment> endEmpty) {
    if (!isPossible()) {
      throw new Refusal(
          "Pinot's own manager runs this table, whose replicas can differ after a pause unless the"
              + " cluster's "
              + MODE
              + " is PROTECTED. Move it to the kit, or set that mode");
    }
    JsonNode status = table.about("pauseStatus");
    boolean isOthers = status.path("pauseFlag").asBoolean() && !isOurs(status);
    if (isOthers && !status.path("reasonCode").asText().equals("ADMINISTRATIVE")) {
      throw new Refusal(
          "Pinot has paused the table ("
              + status.path("comment").asText()
              + "), and would resume it at any time");
    } else if (!isOthers) {
      asked.reset();
      terminal.note(
          "Pausing "
              + table.nameWithType()
              + ". If this command is killed, the table stays paused until you run it again.");
      paused.reset().start();
    }
    Layout layout =
        segments.await(
            "the consuming segments to commit",
            now -> {
              List<Layout.Segment> open =
                  now.segments(
                      each ->
                          each.isOpen()
                              && each.wanted().values().stream().anyMatch(Layout::serves));
              if (!asked.isRunning()
                  || (!open.isEmpty() && asked.elapsed().compareTo(ASK_AGAIN_AFTER) > 0)) {
                if (asked.isRunning()) {
                  uncommittable(open).forEach(endEmpty);
                }
                write(
                    () -> {
                      if (ask(isOthers ? status.path("comment").asText() : comment)) {
                        asked.reset().start();
                      }
                    });
                return false;
              }
              return open.isEmpty();
            });
    restoreMode();
    return layout;
  }

  /** False while the controller has yet to take the mode that allows it. */
  private boolean ask(String why) {
    try {
      post("pauseConsumption?comment=" + Controller.encode(why));
      return true;
    } catch (Mistake refused) {
      if (!Text.reason(refused).contains("Force commit disabled") || !definition.runsOnKit()) {
        throw refused;
      }
    }
    String before = table.get("/cluster/configs").path(MODE).asText("");
    if (!before.equals(PROTECTED)) {
      terminal.note(
          "Pinot pauses this table only in PROTECTED mode, so the cluster's "
              + MODE
              + " is set to that until the commit.");
      lease.update(notes -> notes.putIfAbsent(MODE_BEFORE, before));
      table.send(
          "POST", "/cluster/configs", JsonText.MAPPER.createObjectNode().put(MODE, PROTECTED));
    }
    return false;
  }

  private void restoreMode() {
    String before = lease.notes().get(MODE_BEFORE);
    if (before != null) {
      if (before.isEmpty()) {
        table.send("DELETE", "/cluster/configs/" + MODE, null);
      } else {
        table.send(
            "POST", "/cluster/configs", JsonText.MAPPER.createObjectNode().put(MODE, before));
      }
      lease.update(notes -> notes.remove(MODE_BEFORE));
    }
  }

  /** Pinot 1.5 fails to commit a sorted and compacted segment that has no row. */
  private List<Layout.Segment> uncommittable(List<Layout.Segment> open) {
    if (!definition.sortsAtCommit() || !definition.compactsAtCommit()) {
      return List.of();
    }
    JsonNode consumers = table.about("consumingSegmentsInfo").path("_segmentToConsumingInfoMap");
    Set<String> withRows =
        table.select(true, "DISTINCT $segmentName", "WHERE $docId = 0 LIMIT 1000000").stream()
            .map(row -> row.path(0).asText())
            .collect(Collectors.toSet());
    return open.stream()
        .filter(
            each ->
                !withRows.contains(each.name())
                    && Set.of("NOT_CONSUMING")
                        .equals(
                            Set.copyOf(
                                consumers.path(each.name()).findValuesAsText("consumerState"))))
        .toList();
  }

  static boolean isOurs(JsonNode status) {
    return status.path("pauseFlag").asBoolean() && status.path("comment").asText().startsWith(OURS);
  }

  private void post(String what) {
    table.send("POST", "/tables/" + Controller.encode(table.nameWithType()) + "/" + what, null);
  }

  /** A change to the table. An interrupted command ends its pause only between two of them. */
  void write(Runnable change) {
    writes.readLock().lock();
    try {
      if (hasEnded) {
        throw new Refusal("interrupted");
      }
      lease.renew();
      change.run();
    } finally {
      writes.readLock().unlock();
    }
  }

  /** A change that no event may be merged beside. If it may still arrive, the pause stays. */
  void writeWhilePaused(Runnable change) {
    write(
        () -> {
          if (!table.about("pauseStatus").path("pauseFlag").asBoolean()) {
            throw new Refusal("someone has resumed the table meanwhile; run the command again");
          }
          try {
            change.run();
          } catch (Mistake e) {
            mustStay |= !(e.getCause() instanceof Controller.Rejection);
            throw e;
          }
        });
  }

  /** From now on the table must not consume until this job has finished. */
  public void keep(String work) {
    lease.update(notes -> notes.put(UNFINISHED, verb + " " + work));
  }

  public boolean isKeptFor(String work) {
    return (verb + " " + work).equals(lease.notes().get(UNFINISHED));
  }

  public boolean isKept() {
    return lease.notes().containsKey(UNFINISHED);
  }

  /** Resumes the table if the tool has paused it, in this run or an earlier one. */
  public void end() {
    lease.renew();
    restoreMode();
    JsonNode status = table.about("pauseStatus");
    if (!isOurs(status)) {
      if (status.path("pauseFlag").asBoolean()) {
        terminal.note(table.nameWithType() + " was paused by someone else, and stays paused.");
      }
      return;
    }

    beforeResuming.run();
    post("resumeConsumption?consumeFrom=lastConsumed");
    segments.await(
        "consumption to resume",
        now ->
            LiveSegments.newestIn(now).values().stream()
                .anyMatch(Layout.Segment::isConsumedSomewhere));
    terminal.note(
        paused.isRunning()
            ? String.format(
                Locale.ROOT,
                "Consumption was paused for %.1f seconds.",
                paused.stop().elapsed(TimeUnit.MILLISECONDS) / 1000.0)
            : "An earlier run had left " + table.nameWithType() + " paused; it consumes again.");
  }

  @Override
  public void close() {
    writes.writeLock().lock();
    try {
      if (!hasEnded) {
        endOrTell();
      }
    } finally {
      hasEnded = true;
      writes.writeLock().unlock();
      atExit.close();
    }
  }

  private void endOrTell() {
    String stays = table.nameWithType() + " IS STILL PAUSED. Run this command again.";
    if (mustStay || isKept()) {
      terminal.note(stays);
      return;
    }
    try {
      end();
    } catch (Mistake | Refusal e) {
      terminal.note(
          paused.isRunning()
              ? stays
              : table.nameWithType() + " may be paused. Run this command again.");
      throw e;
    }
  }
}
