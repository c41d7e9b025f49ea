package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.common.utils.SegmentUtils;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.config.TableSettings;
import org.apache.pinot.segment.local.upsert.kit.function.PlanFunction;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PlanSchedule;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.upsert.kit.upsert.ChosenPlan;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a running table's merge settings. A segment's plan depends only on the config and on the
 * segment's creation time and schema, so all replicas choose the same one.
 */
public final class LivePlans implements AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(LivePlans.class);

  private final TableDataManager server;
  private final PinotConfiguration serverConfig;
  private final TableConfig configAtStart;
  private final MergePlan planAtStart;

  /** By partition, the choice for its newest consuming segment. */
  private final Map<Integer, ChosenPlan> newest = new HashMap<>();

  private @Nullable Pair<TableConfig, Schema> lastSeen;
  private List<String> mistakes = List.of();
  private @Nullable PlanSchedule lastRead;

  public LivePlans(
      TableDataManager server,
      PinotConfiguration serverConfig,
      TableConfig config,
      MergePlan plan) {
    this.server = server;
    this.serverConfig = serverConfig;
    configAtStart = config;
    planAtStart = plan;
  }

  /** Asked once for each consuming segment, as it starts. */
  public MergePlan planFor(IndexSegment consuming) {
    // Pinot 1.6 starts a segment from a cached config, which may be older on one replica.
    return choose(
        consuming, Objects.requireNonNull(server.fetchIndexLoadingConfig().getTableConfig()));
  }

  private synchronized MergePlan choose(IndexSegment consuming, TableConfig config) {
    String name = consuming.getSegmentName();
    long created = consuming.getSegmentMetadata().getIndexCreationTime();
    int partition = Objects.requireNonNullElse(SegmentUtils.getPartitionIdFromSegmentName(name), 0);
    PlanSchedule schedule = read(config, consuming.getSegmentMetadata().getSchema());
    MergePlan before = newest.containsKey(partition) ? newest.get(partition).plan : newestPlan();
    ChosenPlan chosen =
        schedule
            .nextAt(created)
            .map(plan -> new ChosenPlan(name, created, plan, ChosenPlan.Source.NEXT))
            .or(
                () ->
                    schedule
                        .plain()
                        .map(plan -> new ChosenPlan(name, created, plan, ChosenPlan.Source.PLAIN)))
            .orElseGet(() -> new ChosenPlan(name, created, before, ChosenPlan.Source.EARLIER));
    if (chosen.plan.fingerprint() != before.fingerprint()) {
      LOGGER.info(
          "Segment {} merges by plan {}: {}",
          name,
          chosen.plan.fingerprint(),
          chosen.plan.describe());
    }
    if (chosen
        == newest.merge(
            partition, chosen, (old, now) -> old.creationTime > now.creationTime ? old : now)) {
      PlanFunction.publish(chosen);
    }
    return chosen.plan;
  }

  /** Of the newest consuming segment on this server. */
  public synchronized MergePlan newestPlan() {
    return newest.values().stream()
        .max(Comparator.comparingLong(chosen -> chosen.creationTime))
        .map(chosen -> chosen.plan)
        .orElse(planAtStart);
  }

  /** A segment can come from another replica that already runs a plan which this one does not. */
  public synchronized Optional<String> stateColumn() {
    countMistakes();
    PlanSchedule schedule = Objects.requireNonNull(lastRead);
    return Stream.of(
            schedule.nextAt(System.currentTimeMillis()),
            schedule.plain(),
            schedule.nextAt(Long.MAX_VALUE),
            Optional.of(newestPlan()))
        .flatMap(plan -> plan.flatMap(MergePlan::state).stream())
        .map(StateLayout::column)
        .findFirst();
  }

  /** In the plain and next settings of the config that the server has fetched last. */
  @SuppressWarnings("ReferenceEquality") // Each fetch makes a new one.
  public synchronized int countMistakes() {
    Pair<TableConfig, Schema> now = server.getCachedTableConfigAndSchema();
    if (now != lastSeen) {
      lastSeen = now;
      read(now.getLeft(), now.getRight());
    }
    return mistakes.size();
  }

  private PlanSchedule read(TableConfig config, Schema schema) {
    // The rest of upsertConfig is built into the manager, and holds until a restart.
    TableConfig running = new TableConfig(config);
    running.setUpsertConfig(Objects.requireNonNull(configAtStart.getUpsertConfig()));
    UpsertConfig upsert =
        Objects.requireNonNullElse(config.getUpsertConfig(), running.getUpsertConfig());
    PlanSchedule schedule =
        TableSettings.schedule(
            running,
            upsert.getMetadataManagerConfigs(),
            schema,
            serverConfig,
            PinotRelease.running());
    List<String> found =
        Stream.concat(schedule.plainMistakes().stream(), schedule.nextMistakes().stream())
            .map(SettingProblem::toString)
            .collect(Collectors.toList());
    if (!found.isEmpty() && !found.equals(mistakes)) {
      LOGGER.error(
          "Table {} goes on with its current rules, because its settings have mistakes{}: {}",
          config.getTableName(),
          schedule.plain().isEmpty() ? ", with which it would not start after a restart" : "",
          String.join(" ", found));
    }
    mistakes = found;
    lastRead = schedule;
    return schedule;
  }

  @Override
  public synchronized void close() {
    newest.values().forEach(PlanFunction::withdraw);
  }
}
