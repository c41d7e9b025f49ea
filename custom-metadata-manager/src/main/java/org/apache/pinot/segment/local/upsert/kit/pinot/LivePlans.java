package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.common.utils.SegmentUtils;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.config.TableSettings;
import org.apache.pinot.segment.local.upsert.kit.function.PlanFunction;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PlanSchedule;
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
 * Follows a running table's merge settings. A segment's plan depends only on the rules with which
 * its first replica began it, and on its creation time and schema, so all replicas choose the same.
 */
public final class LivePlans implements AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(LivePlans.class);

  private final TableDataManager server;
  private final PinotConfiguration serverConfig;
  private final TableRecords records;
  private final TableWatch watch;
  private final TableConfig configAtStart;
  private final UpsertConfig upsertAtStart;
  private final MergePlan planAtStart;

  /** By partition, the choice for its newest consuming segment. */
  private final Map<Integer, ChosenPlan> newest = new ConcurrentHashMap<>();

  private @Nullable Pair<TableConfig, Schema> lastSeen;
  private @Nullable PlanSchedule schedule;

  public LivePlans(
      TableDataManager server,
      TableWatch watch,
      PinotConfiguration serverConfig,
      TableConfig config,
      MergePlan plan) {
    this.watch = watch;
    this.server = server;
    this.serverConfig = serverConfig;
    records = new TableRecords(server);
    configAtStart = config;
    upsertAtStart = Objects.requireNonNull(config.getUpsertConfig());
    planAtStart = plan;
  }

  /** Asked once for each consuming segment, as it starts. */
  public ChosenPlan planFor(IndexSegment consuming) {
    // Pinot 1.6 starts a segment from a cached config, which may be older on one replica.
    TableConfig config = Objects.requireNonNull(server.fetchIndexLoadingConfig().getTableConfig());
    String name = consuming.getSegmentName();
    long created = consuming.getSegmentMetadata().getIndexCreationTime();
    Schema schema = consuming.getSegmentMetadata().getSchema();
    int partition = Objects.requireNonNullElse(SegmentUtils.getPartitionIdFromSegmentName(name), 0);
    SegmentRules rules =
        SegmentRules.parse(
            records.agreeOn(partition, name, propose(config, schema, created).toString()));

    PlanSchedule asBegun = scheduleOf(rules, config, schema, true);
    PlanSchedule asStored = scheduleOf(rules, config, schema, false);
    MergePlan plan = asBegun.at(created).orElseGet(this::newestPlan);
    boolean isSafe =
        asStored.at(created).filter(each -> each.fingerprint() == plan.fingerprint()).isPresent();
    ChosenPlan.Source source =
        rules.areEarlier() || !isSafe
            ? ChosenPlan.Source.EARLIER
            : asBegun.nextAt(created).isPresent()
                ? ChosenPlan.Source.NEXT
                : ChosenPlan.Source.PLAIN;
    ChosenPlan chosen =
        new ChosenPlan(
            name,
            created,
            plan,
            source,
            isSafe
                ? null
                : "The rules of segment "
                    + name
                    + " do not fit the table's present config "
                    + asStored.mistakes());
    adopt(partition, chosen);
    if (!isSafe) {
      watch.hold(name);
    }
    return chosen;
  }

  private SegmentRules propose(TableConfig config, Schema schema, long created) {
    if (config.getUpsertConfig() != null) {
      PlanSchedule written = TableSettings.scheduleOf(config, schema, serverConfig);
      if (written.plain().isPresent()) {
        records.noteGood(config);
      }
      SegmentRules own = SegmentRules.of(upsertAtStart, config, config);
      if (written.at(created).isPresent()
          && scheduleOf(own, config, schema, false).at(created).isPresent()) {
        return own;
      }
    }
    TableConfig good =
        records.lastGoodVersionsOf(config).stream().findFirst().orElse(configAtStart);
    return SegmentRules.of(upsertAtStart, good, config).asEarlier();
  }

  private PlanSchedule scheduleOf(
      SegmentRules rules, TableConfig config, Schema schema, boolean withTheirStorage) {
    return TableSettings.scheduleOf(
        rules.in(config, upsertAtStart, withTheirStorage), schema, serverConfig);
  }

  private synchronized void adopt(int partition, ChosenPlan chosen) {
    if (chosen.plan.fingerprint() != newestPlan().fingerprint()) {
      LOGGER.info(
          "Segment {} merges by plan {}: {}",
          chosen.segment,
          chosen.plan.fingerprint(),
          chosen.plan.describe());
    }
    if (chosen
        == newest.merge(
            partition, chosen, (old, now) -> old.creationTime > now.creationTime ? old : now)) {
      PlanFunction.publish(chosen);
    }
  }

  /** Of the newest consuming segment on this server. */
  public MergePlan newestPlan() {
    return newest.values().stream()
        .max(Comparator.comparingLong(chosen -> chosen.creationTime))
        .map(chosen -> chosen.plan)
        .orElse(planAtStart);
  }

  /** A segment can come from another replica that already runs a plan which this one does not. */
  @SuppressWarnings("ReferenceEquality") // Each fetch makes a new one.
  public synchronized Optional<String> stateColumn() {
    Pair<TableConfig, Schema> now = server.getCachedTableConfigAndSchema();
    if (now != lastSeen) {
      lastSeen = now;
      TableConfig config = now.getLeft();
      schedule =
          scheduleOf(SegmentRules.of(upsertAtStart, config, config), config, now.getRight(), false);
    }
    PlanSchedule known = Objects.requireNonNull(schedule);
    return Stream.of(
            known.nextAt(System.currentTimeMillis()),
            known.plain(),
            known.nextAt(Long.MAX_VALUE),
            Optional.of(newestPlan()))
        .flatMap(plan -> plan.flatMap(MergePlan::state).stream())
        .map(StateLayout::column)
        .findFirst();
  }

  @Override
  public synchronized void close() {
    newest.values().forEach(PlanFunction::withdraw);
  }
}
