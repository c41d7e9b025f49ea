package org.apache.pinot.segment.local.upsert.kit.cli.verify;

import java.util.Collection;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Pause;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ReplicaPlans;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ServerAnswers;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.config.DedupSettings;
import org.apache.pinot.segment.local.upsert.kit.function.WaitFunction;
import org.apache.pinot.segment.local.upsert.kit.upsert.ChosenPlan;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.CommonConstants.Helix.StateModel.SegmentStateModel;

/**
 * Segments, consumers, settings and plans. What passes by itself, as in a commit, does not count.
 */
final class HealthChecks {
  private static final int LOOKS = 3;

  private record Trouble(Verdicts.Kind kind, String subject, String detail) {}

  private final RunningTable table;
  private final TableDefinition definition;
  private final Verdicts verdicts;

  private HealthChecks(RunningTable table, TableDefinition definition, Verdicts verdicts) {
    this.table = table;
    this.definition = definition;
    this.verdicts = verdicts;
  }

  static void run(RunningTable table, TableDefinition definition, Verdicts verdicts) {
    HealthChecks checks = new HealthChecks(table, definition, verdicts);
    Set<Trouble> lasting = checks.look();
    for (int look = 1; look < LOOKS && !lasting.isEmpty(); look++) {
      Pause.once();
      lasting.retainAll(checks.look());
    }
    lasting.forEach(each -> verdicts.add(each.kind, each.subject, each.detail));
    if (definition.isPartial() && definition.runsOnKit()) {

      checks.plans();
    }
  }

  private Set<Trouble> look() {
    Set<Trouble> found = new HashSet<>();
    Layout layout = table.layout();
    for (Layout.Segment segment : layout.segments(any -> true)) {
      if (!layout.isAbandoned(segment)) {
        segment
            .wanted()
            .forEach((server, wanted) -> judge(segment, server, wanted).ifPresent(found::add));
      }
    }
    if (definition.config().getTableType() == TableType.REALTIME) {
      table
          .about("consumingSegmentsInfo")
          .path("_segmentToConsumingInfoMap")
          .forEachEntry(
              (segment, replicas) ->
                  replicas
                      .valueStream()
                      .filter(
                          replica -> replica.path("consumerState").asText().equals("NOT_CONSUMING"))
                      .forEach(
                          replica ->
                              found.add(stopped(segment, replica.path("serverName").asText()))));
      findUnconsumed(layout, found);
    }
    if (definition.runsOnKit() && definition.config().isUpsertEnabled()) {
      askServers(layout, found);
    } else if (definition.runsOnKit()) {
      checkDedupSettings(found);
      findWaitsByQuery(layout, found);
    }
    return found;
  }

  private static void findUnconsumed(Layout layout, Set<Trouble> found) {
    layout.segments(segment -> LLCSegmentName.of(segment.name()) != null).stream()
        .collect(Collectors.groupingBy(Layout.Segment::partition))
        .forEach(
            (partition, segments) -> {
              if (segments.stream().noneMatch(Layout.Segment::isOpen)) {
                found.add(
                    new Trouble(
                        Verdicts.Kind.NOT_CONSUMED,
                        "partition " + partition,
                        "it has no consuming segment"));
              }
            });
  }

  private void askServers(Layout layout, Set<Trouble> found) {
    ServerAnswers answers;
    try {
      answers = ServerAnswers.status(table, layout);
    } catch (Mistake e) {
      verdicts.unchecked("the servers' settings and waits: " + e.getMessage());
      return;
    }
    answers.unheard.forEach(
        (server, why) -> verdicts.unchecked("the settings and waits of " + server + ": " + why));
    answers.heard.forEach(
        (server, answer) -> {
          if (answer.path("awaitedSegments").asLong() > 0) {
            found.add(new Trouble(Verdicts.Kind.WAITING_CONSUMER, server, "a segment is missing"));
          }
          if (!answer.path("mistakes").isEmpty()) {
            found.add(
                new Trouble(
                    Verdicts.Kind.WRONG_SETTINGS, server, answer.at("/mistakes/0").asText()));
          }
        });
    if (!answers.unheard.isEmpty()
        && answers.heard.values().stream()
            .allMatch(answer -> answer.path("awaitedSegments").asLong() == 0)) {
      findWaitsByQuery(layout, found);
    }
  }

  private void findWaitsByQuery(Layout layout, Set<Trouble> found) {
    try {
      for (int tried = 0; tried < 2 * layout.mostReplicas(); tried++) {
        table
            .select(
                true,
                "DISTINCT $hostName",
                "WHERE $docId = 0 AND " + WaitFunction.NAME + "($segmentName) > 0 LIMIT 1000")
            .forEach(
                row ->
                    found.add(
                        new Trouble(
                            Verdicts.Kind.WAITING_CONSUMER,
                            row.path(0).asText(),
                            "a segment is missing")));
      }
    } catch (Mistake e) {
      verdicts.unchecked("whether events wait: " + e.getMessage());
    }
  }

  private void checkDedupSettings(Set<Trouble> found) {
    DedupSettings.mistakesIn(definition.config(), definition.schema(), new PinotConfiguration())
        .forEach(
            mistake ->
                found.add(
                    new Trouble(Verdicts.Kind.WRONG_SETTINGS, mistake.setting(), mistake.cause())));
  }

  private static Optional<Trouble> judge(Layout.Segment segment, String server, String wanted) {
    String actual = segment.actual().get(server);
    if (SegmentStateModel.ERROR.equals(actual)) {
      return Optional.of(
          new Trouble(Verdicts.Kind.SEGMENT_IN_ERROR, segment.name() + " on " + server, "ERROR"));
    } else if (!Layout.serves(wanted)) {
      return Optional.of(stopped(segment.name(), server));
    }
    return Layout.serves(actual)
        ? Optional.empty()
        : Optional.of(
            new Trouble(
                Verdicts.Kind.NOT_SERVED,
                segment.name() + " on " + server,
                Objects.requireNonNullElse(actual, "absent")));
  }

  private static Trouble stopped(String segment, String server) {
    return new Trouble(
        Verdicts.Kind.STOPPED_CONSUMER, segment + " on " + server, "it does not consume");
  }

  private void plans() {
    Collection<ReplicaPlans.Plan> plans;
    try {
      plans = ReplicaPlans.of(table, table.layout());
    } catch (Mistake e) {
      verdicts.unchecked(
          "the replicas' plans, which needs kit 0.2.0 or later on each server: " + e.getMessage());
      return;
    }
    Set<String> withKit =
        plans.stream()
            .filter(plan -> !plan.segment().isEmpty())
            .map(ReplicaPlans.Plan::host)
            .collect(Collectors.toSet());
    for (ReplicaPlans.Plan plan : plans) {
      if (!withKit.contains(plan.host())
          && !withKit.isEmpty()
          && !definition.kitSettings().isEmpty()) {
        verdicts.add(
            Verdicts.Kind.PLANS_DIFFER, plan.host(), "the kit does not run the table there");
      }
      plans.stream()
          .filter(
              other ->
                  other.segment().equals(plan.segment())
                      && !other.fingerprint().equals(plan.fingerprint()))
          .forEach(
              other ->
                  verdicts.add(
                      Verdicts.Kind.PLANS_DIFFER,
                      plan.segment(),
                      plan.fingerprint()
                          + " on "
                          + plan.host()
                          + ", "
                          + other.fingerprint()
                          + " on "
                          + other.host()));
      if (plan.isFrom(ChosenPlan.Source.EARLIER)) {
        verdicts.add(
            Verdicts.Kind.WRONG_SETTINGS,
            plan.host(),
            "it goes on with earlier rules, since " + plan.segment() + " began");
      }
    }
  }
}
