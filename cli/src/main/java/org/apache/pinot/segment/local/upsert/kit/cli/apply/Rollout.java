package org.apache.pinot.segment.local.upsert.kit.cli.apply;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Pause;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ReplicaPlans;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.function.PlanFunction;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.upsert.ChosenPlan;
import org.jspecify.annotations.Nullable;

/**
 * Moves a running table to new merge settings. All its state is in the table's config, so a later
 * run goes on where one was cut off.
 */
final class Rollout {
  private static final Duration COMMIT_AGAIN_AFTER = Duration.ofSeconds(30);

  private static final int TRIES_AT_START = 20;

  private enum End {
    MOVED,
    /** No replica has taken the next settings. */
    UNUSED,
    STUCK
  }

  private final RunningTable table;
  private final Terminal terminal;
  private final Duration lead;
  private final Instant deadline;
  private boolean commits;
  private Instant nextCommit = Instant.MIN;
  private String lastProgress = "";

  Rollout(RunningTable table, Terminal terminal, Duration lead, Instant deadline, boolean commits) {
    this.table = table;
    this.terminal = terminal;
    this.lead = lead;
    this.deadline = deadline;
    this.commits = commits;
  }

  /** A server with an older kit, or with Pinot's manager, would keep its rules without a word. */
  boolean serversCanFollow(TableDefinition running) {
    Layout layout = table.layout();
    if (!running.isPartial() || layout.segments(Layout.Segment::isConsumedSomewhere).isEmpty()) {
      return true;
    }
    Collection<ReplicaPlans.Plan> plans = plansOnceServersAnswer();
    Set<Integer> consumed =
        layout.segments(each -> each.isInProgress() && each.actual().equals(each.wanted())).stream()
            .map(Layout.Segment::partition)
            .collect(Collectors.toSet());
    List<String> without =
        plans.stream()
            .filter(plan -> plan.segment().isEmpty() && consumed.contains(plan.partition()))
            .map(ReplicaPlans.Plan::host)
            .distinct()
            .toList();
    if (!without.isEmpty()) {
      terminal.say(
          "The kit does not run this table on "
              + String.join(", ", without)
              + "; restart there first. Nothing was written.");
    }
    return without.isEmpty();
  }

  /** A broker goes on asking a server that has died for some seconds. */
  private Collection<ReplicaPlans.Plan> plansOnceServersAnswer() {
    for (int tries = 1; ; tries++, Pause.once()) {
      try {
        return ReplicaPlans.of(table, table.layout());
      } catch (Mistake e) {
        if (StringUtils.containsIgnoreCase(e.getMessage(), PlanFunction.NAME)) {
          throw new Mistake(
              "a server lacks kit 0.2.0 or later, and so cannot change rules while it runs; "
                  + e.getMessage(),
              e);
        } else if (tries == TRIES_AT_START) {
          throw e;
        }
      }
    }
  }

  /** Says whether the settings are the table's plain ones at the end. */
  boolean run(TableDefinition checked, Map<String, String> wanted) {
    TableDefinition running = checked;
    NextSettings settings = new NextSettings(running.kitSettings());
    // The servers may run next settings that name a rule which this class path lacks.
    Instant pending =
        running.isPartial() && settings.arePresent()
            ? settings.check(new Problems()).orElse(null)
            : null;
    if (pending != null && haveSamePlan(running, settings.promoted(), wanted)) {
      terminal.say("These are the table's next settings already, from " + pending + ".");
      return await(pending) == End.MOVED && promote(running, wanted);
    }
    if (pending != null && !startedSince(pending).isEmpty()) {
      terminal.say(
          "Some partitions have moved to other next settings, so that change is finished first.");
      End end = await(pending);
      if (end == End.STUCK || (end == End.MOVED && !promote(running, settings.promoted()))) {
        return false;
      }
      running = table.definition();
      settings = new NextSettings(running.kitSettings());
      pending = null;
    }
    if (!running.isPartial() || haveSamePlan(running, settings.plain(), wanted)) {
      return write(running, wanted, "The settings are written. Events merge as they did.")
          && (pending == null || isUntouchedSince(pending));
    }
    if (running.schedule().plain().isEmpty()
        && table.layout().segments(Layout.Segment::isConsumedSomewhere).isEmpty()) {
      return write(
          running,
          wanted,
          "The settings are written. If the table had not started, reset its segments: POST"
              + " /segments/"
              + table.nameWithType()
              + "/reset");
    }
    return schedule(running, wanted, pending);
  }

  private boolean schedule(
      TableDefinition running, Map<String, String> wanted, @Nullable Instant replaced) {
    long newest =
        table.layout().segments(Layout.Segment::isOpen).stream()
            .mapToLong(each -> each.record().getCreationTime())
            .max()
            .orElse(0);
    Instant from = Instant.ofEpochMilli(Math.max(System.currentTimeMillis(), newest)).plus(lead);
    TableDefinition scheduled =
        running.withSettings(new NextSettings(running.kitSettings()).scheduling(wanted, from));
    return write(
            running,
            scheduled.kitSettings(),
            "The settings are written as next., from " + from + ".")
        && isUntouchedSince(replaced == null || from.isBefore(replaced) ? from : replaced)
        && await(from) == End.MOVED
        && promote(scheduled, wanted);
  }

  private static boolean haveSamePlan(
      TableDefinition table, Map<String, String> one, Map<String, String> other) {
    Optional<Long> plan = table.withSettings(one).schedule().plain().map(MergePlan::fingerprint);
    return plan.isPresent()
        && plan.equals(table.withSettings(other).schedule().plain().map(MergePlan::fingerprint));
  }

  private List<Layout.Segment> startedSince(Instant from) {
    return table
        .layout()
        .segments(each -> LLCSegmentName.of(each.name()) != null && !isBefore(each, from));
  }

  private static boolean isBefore(Layout.Segment segment, Instant from) {
    return Instant.ofEpochMilli(segment.record().getCreationTime()).isBefore(from);
  }

  /** Replicas of a segment that began during a write may have read different configs. */
  private boolean isUntouchedSince(Instant from) {
    List<Layout.Segment> begun = startedSince(from);
    if (!begun.isEmpty()) {
      terminal.say(
          "Segment "
              + begun.get(0).name()
              + " began while the config was written, so its replicas may merge differently. Run"
              + " upsert-kit verify, and then this command again.");
    }
    return begun.isEmpty();
  }

  /** Until no replica can merge by the old settings again, and each has taken the next. */
  private End await(Instant from) {
    for (; Instant.now().isBefore(deadline); Pause.once()) {
      if (Instant.now().isBefore(from)) {
        continue;
      }
      Layout layout = table.layout();
      List<Layout.Segment> old =
          layout.segments(
              each ->
                  isBefore(each, from)
                      && ((each.isOpen() && !layout.isAbandoned(each))
                          || each.isConsumedSomewhere()));
      Optional<End> end = Optional.empty();
      if (old.isEmpty()
          || !layout.segments(each -> each.isOpen() && !isBefore(each, from)).isEmpty()) {
        end = judgePlans(layout, from).filter(verdict -> verdict != End.MOVED || old.isEmpty());
      }
      if (end.isPresent()) {
        return end.get();
      } else if (!old.isEmpty()) {
        progress(
            "Waiting for "
                + Text.count(old.size(), "segment")
                + " to commit, such as "
                + old.get(0).name()
                + (commits ? "." : "; --commit would force that."));
        commit(old);
      }
    }
    terminal.say(
        "The time is up. The change goes on by itself; run this command again to finish it.");
    return End.STUCK;
  }

  /** Empty while a replica has not said. */
  private Optional<End> judgePlans(Layout layout, Instant from) {
    Set<String> moved =
        layout.segments(each -> each.isOpen() && !isBefore(each, from)).stream()
            .map(Layout.Segment::name)
            .collect(Collectors.toSet());
    Collection<ReplicaPlans.Plan> all;
    try {
      all = moved.isEmpty() ? List.of() : ReplicaPlans.of(table, layout);
    } catch (Mistake whileAServerGoes) {
      progress("Waiting for the servers to answer: " + whileAServerGoes.getMessage());
      return Optional.empty();
    }
    Set<String> known =
        layout.segments(each -> isBefore(each, from)).stream()
            .map(Layout.Segment::name)
            .collect(Collectors.toSet());
    List<ReplicaPlans.Plan> plans =
        all.stream()
            .filter(plan -> !plan.segment().isEmpty() && !known.contains(plan.segment()))
            .toList();
    List<String> unmoved =
        plans.stream()
            .filter(plan -> !plan.isFrom(ChosenPlan.Source.NEXT))
            .map(ReplicaPlans.Plan::host)
            .distinct()
            .sorted()
            .toList();
    if (!unmoved.isEmpty()) {
      terminal.say(
          "The next settings are not used on "
              + String.join(", ", unmoved)
              + ", whose log says why. They stay in the config as next.; correct the cause, or"
              + " apply other settings.");
      return Optional.of(
          plans.stream().anyMatch(plan -> plan.isFrom(ChosenPlan.Source.NEXT))
              ? End.STUCK
              : End.UNUSED);
    }
    // A partition that is paused has no segment to start.
    Set<Integer> starting = moved.stream().map(layout::partitionOf).collect(Collectors.toSet());
    boolean allHaveSaid =
        all.stream().allMatch(plan -> plans.contains(plan) || !starting.contains(plan.partition()));
    return allHaveSaid ? Optional.of(End.MOVED) : Optional.empty();
  }

  private void commit(List<Layout.Segment> old) {
    if (commits && Instant.now().isAfter(nextCommit)) {
      nextCommit = Instant.now().plus(COMMIT_AGAIN_AFTER);
      try {
        List<Integer> partitions = safeToCommit(old);
        if (!partitions.isEmpty()) {
          table.forceCommit(partitions);
        }
      } catch (Mistake refused) {
        commits = !Text.reason(refused).contains("Force commit disabled");
        terminal.say(
            commits
                ? "No commit was forced: " + refused.getMessage()
                : "Pinot forces a commit of a PARTIAL table only while the cluster's"
                    + " pinot.server.consuming.segment.consistency.mode is PROTECTED, so the"
                    + " segments commit in their own time.");
      }
    }
  }

  /** Pinot fails to compact a sorted segment that has had no event, and its consumer stops. */
  private List<Integer> safeToCommit(List<Layout.Segment> old) {
    Predicate<String> isSafe = any -> true;
    TableDefinition running = table.definition();
    if (running.sortsAtCommit() && running.compactsAtCommit()) {
      isSafe =
          table.select(true, "DISTINCT $segmentName", "WHERE $docId = 0 LIMIT 1000000").stream()
                  .map(row -> row.path(0).asText())
                  .collect(Collectors.toSet())
              ::contains;
    }
    return old.stream()
        .filter(each -> each.isInProgress() && each.isConsumedSomewhere())
        .map(Layout.Segment::name)
        .filter(isSafe)
        .map(name -> new LLCSegmentName(name).getPartitionGroupId())
        .toList();
  }

  private void progress(String line) {
    if (!line.equals(lastProgress)) {
      lastProgress = line;
      terminal.note(line);
    }
  }

  private boolean promote(TableDefinition scheduled, Map<String, String> settings) {
    return write(
        scheduled,
        settings,
        "Every partition has moved, and the next settings are now the plain ones.");
  }

  /**
   * Pinot checks no version, so this reads the config just before, and what others changed stays.
   */
  private boolean write(TableDefinition seen, Map<String, String> settings, String done) {
    TableDefinition running = table.definition();
    if (!running.kitSettings().equals(seen.kitSettings())
        && !running.kitSettings().equals(settings)) {
      terminal.say(
          "Someone else has changed the table's settings meanwhile, and they are left as they"
              + " are.");
      return false;
    }
    table.update(running.withSettings(settings));
    terminal.say(done);
    return true;
  }
}
