package org.apache.pinot.segment.local.upsert.kit.cli.check;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PostMergeTransforms;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.utils.TableConfigUtils;
import org.apache.pinot.spi.config.table.ColumnPartitionConfig;
import org.apache.pinot.spi.config.table.SegmentPartitionConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.jspecify.annotations.Nullable;

/** What it takes to move a running table from one config to another. */
public final class TableChange {
  /** In rising order of cost. */
  public enum Need {
    NOTHING("This change is safe: apply it to the running table."),
    APPLY(
        "This change needs neither a pause nor a restart: make it with upsert-kit apply"
            + " (docs/changing-rules.md)."),
    RESTART("This change needs a restart: apply it, then restart the servers one by one."),
    PAUSED_RESTART(
        "This change needs a restart with consumption paused, or replicas will merge differently:"
            + " pause, await the commit, apply it, restart every replica, resume"
            + " (docs/changing-rules.md)."),
    NEW_TABLE("This change needs a new table.");

    public final String verdict;

    Need(String verdict) {
      this.verdict = verdict;
    }
  }

  private final List<String> differences = new ArrayList<>();
  private Need need = Need.NOTHING;

  public TableChange(TableDefinition old, TableDefinition next) {
    TableConfig before = old.config();
    TableConfig after = next.config();
    if (!before.getTableName().equals(after.getTableName())) {
      add(
          Need.NEW_TABLE,
          "the name or type: " + before.getTableName() + " -> " + after.getTableName());
    }
    if (!next.schema().isBackwardCompatibleWith(old.schema())) {
      add(
          Need.NEW_TABLE,
          "the schema: Pinot lets a table add columns, but not remove or retype one, or change its"
              + " key");
    } else if (!next.schema().equals(old.schema())) {
      add(Need.NOTHING, "the schema: reload the segments to give them new columns");
    }
    if (!old.isKeyed() || old.isDedup() != next.isDedup()) {
      add(
          Need.NEW_TABLE,
          next.section() + ": the old table's rows were not kept by key in this way");
      return;
    }
    Maps.difference(partitionCounts(before), partitionCounts(after))
        .entriesDiffering()
        .forEach(
            (column, count) ->
                add(
                    Need.NEW_TABLE,
                    "numPartitions of "
                        + column
                        + " ("
                        + count.leftValue()
                        + " -> "
                        + count.rightValue()
                        + "): "
                        + (next.release().has(Feature.FIXED_DELETES_AND_PARTITIONS)
                            ? "Pinot refuses this update"
                            : "keys would move to other partitions, and get a second row there")));
    if (next.isDedup()) {
      TableConfigUtils.validateBackwardCompatibility(after, before).stream()
          .filter(refused -> !refused.contains("numPartitions"))
          .forEach(refused -> add(Need.NEW_TABLE, refused + ": Pinot refuses this update"));
      compareFields(
          before.toJsonNode().path(next.section()),
          after.toJsonNode().path(next.section()),
          "dedupConfig.");
    } else {
      compareUpserts(old, next);
    }
  }

  private void compareUpserts(TableDefinition old, TableDefinition next) {
    TableConfig before = old.config();
    TableConfig after = next.config();
    String deletes = old.upsert().getDeleteRecordColumn();
    if (deletes != null
        && !deletes.equals(next.upsert().getDeleteRecordColumn())
        && !next.release().has(Feature.FIXED_DELETES_AND_PARTITIONS)) {
      add(
          Need.NEW_TABLE,
          "upsertConfig.deleteRecordColumn ("
              + deletes
              + " -> "
              + next.upsert().getDeleteRecordColumn()
              + "): the rows that it has deleted would come back");
    }
    for (String refused : refusedChanges(before, after, next.release())) {
      add(
          Need.NEW_TABLE,
          refused
              + ": Pinot refuses this update"
              + (refused.contains("Strateg")
                  ? "; leave it as it was, and set merge.<column> instead"
                  : ""));
    }
    compareFields(old.upsert().toJsonNode(), next.upsert().toJsonNode(), "upsertConfig.");
    if (mergesDifferently(old, next)
        || !postMergeTransforms(old).equals(postMergeTransforms(next))) {
      // Anything else that servers read only at a start has been noted as a restart by now.
      boolean isLive =
          need == Need.NOTHING
              && next.runsOnKit()
              && postMergeTransforms(old).equals(postMergeTransforms(next));
      add(
          isLive ? Need.APPLY : Need.PAUSED_RESTART,
          "the merge rules: stored rows stay as the old rules left them");
    }
  }

  /** Pinot's own list, with the part that differs between releases worked out for the given one. */
  private static List<String> refusedChanges(
      TableConfig before, TableConfig after, PinotRelease release) {
    List<String> refused =
        new ArrayList<>(TableConfigUtils.validateBackwardCompatibility(after, before));
    refused.removeIf(
        change ->
            StringUtils.containsAny(change, "Strateg", "deleteRecordColumn", "numPartitions"));
    UpsertConfig was = requireNonNull(before.getUpsertConfig());
    UpsertConfig is = requireNonNull(after.getUpsertConfig());
    if (!release.has(Feature.CHANGEABLE_STRATEGIES) && was.getMode() == UpsertConfig.Mode.PARTIAL) {
      refuse(
          "upsertConfig.partialUpsertStrategies",
          was.getPartialUpsertStrategies(),
          is.getPartialUpsertStrategies(),
          refused);
      refuse(
          "upsertConfig.defaultPartialUpsertStrategy",
          was.getDefaultPartialUpsertStrategy(),
          is.getDefaultPartialUpsertStrategy(),
          refused);
    }
    if (release.has(Feature.FIXED_DELETES_AND_PARTITIONS)) {
      refuse(
          "upsertConfig.deleteRecordColumn",
          was.getDeleteRecordColumn(),
          is.getDeleteRecordColumn(),
          refused);
    }
    return refused;
  }

  private static void refuse(
      String field, @Nullable Object was, @Nullable Object is, List<String> refused) {
    if (!Objects.equals(was, is)) {
      refused.add(field + " (" + was + " -> " + is + ")");
    }
  }

  private static Map<String, Integer> partitionCounts(TableConfig config) {
    SegmentPartitionConfig partitions = config.getIndexingConfig().getSegmentPartitionConfig();
    return partitions == null
        ? Map.of()
        : Maps.transformValues(
            partitions.getColumnPartitionMap(), ColumnPartitionConfig::getNumPartitions);
  }

  private static List<JsonNode> postMergeTransforms(TableDefinition table) {
    return table.release().has(Feature.POST_MERGE_TRANSFORMS)
        ? table.json().path("upsertConfig").path(PostMergeTransforms.FIELD).valueStream().toList()
        : List.of();
  }

  public Need need() {
    return need;
  }

  public List<String> differences() {
    return differences;
  }

  private void add(Need cost, String difference) {
    differences.add(difference);
    need = Collections.max(List.of(need, cost));
  }

  /** A server reads all but the merge settings once, when it first loads the table. */
  private void compareFields(JsonNode before, JsonNode after, String prefix) {
    Set<String> names = new TreeSet<>();
    before.fieldNames().forEachRemaining(names::add);
    after.fieldNames().forEachRemaining(names::add);
    for (String name : names) {
      JsonNode was = before.path(name);
      JsonNode is = after.path(name);
      if (name.equals("metadataManagerConfigs")) {
        compareFields(was, is, "");
      } else if (!shown(was).equals(shown(is))
          && differences.stream().noneMatch(said -> said.startsWith(prefix + name + " ("))) {
        // Whether a merge setting matters, or is only respelled, is for the plans to say.
        boolean mergeSetting = prefix.isEmpty() && !Setting.isOfKeys(name);
        add(
            mergeSetting ? Need.NOTHING : Need.RESTART,
            prefix + name + ": " + shown(was) + " -> " + shown(is));
      }
    }
  }

  private static String shown(JsonNode value) {
    return value.isMissingNode() || value.isNull() ? "unset" : value.toString();
  }

  private static boolean mergesDifferently(TableDefinition old, TableDefinition next) {
    UpsertConfig before = old.upsert();
    if (!Objects.equals(before.getDeleteRecordColumn(), next.upsert().getDeleteRecordColumn())) {
      return before.getMode() == UpsertConfig.Mode.PARTIAL;
    }
    if (!ownMerger(old).equals(ownMerger(next))) {
      return true;
    }
    MergePlan plan = next.settings().mergePlan();
    try {
      // One schema for both, so that a new column alone is no new rule.
      MergePlan oldPlan =
          new TableDefinition(old.source(), old.json(), next.schemaFile(), next.release())
              .settings()
              .mergePlan();
      return oldPlan.fingerprint() != plan.fingerprint()
          || (plan.usesKitSettings() && appliesRules(old) != appliesRules(next));
    } catch (InvalidSettingsException oldRulesDoNotRun) {
      return !old.kitSettings().equals(next.kitSettings());
    }
  }

  private static String ownMerger(TableDefinition table) {
    return table.namesRuleMerger()
        ? ""
        : Objects.toString(table.upsert().getPartialUpsertMergerClass(), "");
  }

  private static boolean appliesRules(TableDefinition table) {
    return table.namesKitManager() || table.namesRuleMerger();
  }
}
