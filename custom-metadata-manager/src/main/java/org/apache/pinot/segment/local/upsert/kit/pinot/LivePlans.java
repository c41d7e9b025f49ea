package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.common.utils.SegmentUtils;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.config.TableSettings;
import org.apache.pinot.segment.local.upsert.kit.function.PlanFunction;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PlanSchedule;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PostMergeTransforms;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.upsert.kit.upsert.ChosenPlan;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a running table's merge settings. A segment's plan depends only on the rules with which
 * its first replica began it, and on its creation time and schema, so all replicas choose the same.
 */
public final class LivePlans implements AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(LivePlans.class);
  private static final String SETTINGS = "metadataManagerConfigs";

  /** In a segment's rules, it says that they are not those of the config. */
  private static final String EARLIER = "earlier";

  /** The fields of upsertConfig that only a merge plan reads. */
  private static final List<String> RULES =
      List.of(
          SETTINGS,
          "partialUpsertStrategies",
          "defaultPartialUpsertStrategy",
          "partialUpsertMergerClass",
          PostMergeTransforms.FIELD);

  private final TableDataManager server;
  private final PinotConfiguration serverConfig;
  private final TableRecords records;
  private final TableConfig configAtStart;
  private final MergePlan planAtStart;

  /** By partition, the choice for its newest consuming segment. */
  private final Map<Integer, ChosenPlan> newest = new ConcurrentHashMap<>();

  private @Nullable Pair<TableConfig, Schema> lastSeen;
  private @Nullable PlanSchedule schedule;

  public LivePlans(
      TableDataManager server,
      PinotConfiguration serverConfig,
      TableConfig config,
      MergePlan plan) {
    this.server = server;
    this.serverConfig = serverConfig;
    records = new TableRecords(server);
    configAtStart = config;
    planAtStart = plan;
  }

  /** Asked once for each consuming segment, as it starts. */
  public MergePlan planFor(IndexSegment consuming) {
    // Pinot 1.6 starts a segment from a cached config, which may be older on one replica.
    TableConfig config = Objects.requireNonNull(server.fetchIndexLoadingConfig().getTableConfig());
    String name = consuming.getSegmentName();
    int partition = Objects.requireNonNullElse(SegmentUtils.getPartitionIdFromSegmentName(name), 0);
    ObjectNode proposed = rulesOf(config);
    if (config.getUpsertConfig() != null
        && TableSettings.scheduleOf(config, schemaOf(consuming), serverConfig)
            .plain()
            .isPresent()) {
      records.noteGood(config);
    }
    List<TableConfig> versions = new ArrayList<>(List.of(config));
    versions.addAll(records.lastGoodVersionsOf(config));
    versions.add(configAtStart);
    if (choose(consuming, versions, proposed).isEmpty()) {
      proposed = rulesOf(versions.get(1)).put(EARLIER, true);
    }
    String agreed = records.agreeOn(partition, name, proposed.toString());
    ChosenPlan chosen =
        choose(
                consuming,
                versions,
                (ObjectNode) Failable.get(() -> JsonUtils.stringToJsonNode(agreed)))
            .orElseGet(
                () ->
                    new ChosenPlan(
                        name, creationOf(consuming), newestPlan(), ChosenPlan.Source.EARLIER));
    adopt(partition, chosen);
    return chosen.plan;
  }

  /** The rest of upsertConfig is built into the manager, and holds until a restart. */
  private ObjectNode rulesOf(TableConfig config) {
    UpsertConfig started = Objects.requireNonNull(configAtStart.getUpsertConfig());
    ObjectNode rules = ((ObjectNode) started.toJsonNode()).retain(RULES);
    return rules.set(
        SETTINGS,
        Objects.requireNonNullElse(config.getUpsertConfig(), started).toJsonNode().get(SETTINGS));
  }

  /** By the first version of the config in which these rules have no mistake. */
  private Optional<ChosenPlan> choose(
      IndexSegment consuming, List<TableConfig> versions, ObjectNode rules) {
    long created = creationOf(consuming);
    for (TableConfig version : versions) {
      PlanSchedule plans = scheduleOf(version, rules, schemaOf(consuming));
      Optional<MergePlan> next = plans.nextAt(created);
      ChosenPlan.Source source =
          rules.has(EARLIER)
              ? ChosenPlan.Source.EARLIER
              : next.isPresent() ? ChosenPlan.Source.NEXT : ChosenPlan.Source.PLAIN;
      Optional<MergePlan> plan = next.or(plans::plain);
      if (plan.isPresent()) {
        return Optional.of(new ChosenPlan(consuming.getSegmentName(), created, plan.get(), source));
      }
    }
    return Optional.empty();
  }

  private PlanSchedule scheduleOf(TableConfig config, ObjectNode rules, Schema schema) {
    ObjectNode json =
        (ObjectNode) Objects.requireNonNull(configAtStart.getUpsertConfig()).toJsonNode();
    json.remove(RULES).setAll(rules.deepCopy().retain(RULES));
    UpsertConfig upsert = Failable.get(() -> JsonUtils.jsonNodeToObject(json, UpsertConfig.class));
    TableConfig running = new TableConfig(config);
    running.setUpsertConfig(upsert);
    return TableSettings.schedule(
        running, upsert.getMetadataManagerConfigs(), schema, serverConfig, PinotRelease.running());
  }

  private static long creationOf(IndexSegment consuming) {
    return consuming.getSegmentMetadata().getIndexCreationTime();
  }

  private static Schema schemaOf(IndexSegment consuming) {
    return consuming.getSegmentMetadata().getSchema();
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
      schedule = scheduleOf(now.getLeft(), rulesOf(now.getLeft()), now.getRight());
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
