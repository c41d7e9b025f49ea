package org.apache.pinot.segment.local.upsert.kit.cli.init;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.apache.pinot.core.common.MinionConstants;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.spi.config.table.TableType;
import org.jspecify.annotations.Nullable;

/** The settings that keep a table small and quick, and change none of its rows. */
final class Upkeep {
  private Upkeep() {}

  static void addTo(Draft draft, @Nullable Integer partitions) {
    TableDefinition table = draft.table();
    draft.offer(
        "Routing by strict replica groups",
        "a query reads each partition on one server, which knows all its keys",
        () ->
            draft
                .config
                .withObjectProperty("routing")
                .put("instanceSelectorType", "strictReplicaGroup"));
    addPruning(draft, table.keyColumns(), partitions);
    if (table.isDedup() || table.config().getTableType() != TableType.REALTIME) {
      return;
    }
    draft.offer(
        "Snapshots",
        "the compaction task reads them",
        () -> draft.upsert().put("snapshot", "ENABLE"));
    draft.offer(
        "Preloading",
        "a start after a crash reads only the rows that count, on servers with preload threads",
        () -> draft.upsert().put("preload", "ENABLE"));
    draft.offer(
        "Commit-time compaction",
        "a segment is stored without the rows that later events have replaced",
        () -> draft.upsert().put("enableCommitTimeCompaction", true));
    if (!draft
        .config
        .at("/task/taskTypeConfigsMap")
        .has(MinionConstants.UpsertCompactionTask.TASK_TYPE)) {
      draft.offer(
          "A daily compaction task",
          "it shrinks segments older than a week, if the cluster has a minion and its task"
              + " scheduler is on",
          () -> addTask(draft.config));
    }
  }

  private static void addTask(ObjectNode config) {
    config
        .withObject("/task/taskTypeConfigsMap")
        .putObject(MinionConstants.UpsertCompactionTask.TASK_TYPE)
        .put("schedule", "0 0 3 * * ?")
        .put("bufferTimePeriod", "7d")
        .put("invalidRecordsThresholdPercent", "30");
    // The task refuses a segment that its replicas have built differently.
    config.withObject("/segmentsConfig/completionConfig").put("completionMode", "DOWNLOAD");
  }

  private static void addPruning(Draft draft, List<String> key, @Nullable Integer partitions) {
    if (draft.config.at("/tableIndexConfig").has("segmentPartitionConfig")) {
      return;
    } else if (key.size() > 1) {
      draft.say("No partition pruning", "Pinot prunes by one column, and the key has several");
    } else if (partitions == null) {
      draft.say(
          "No partition pruning",
          "it would hide rows unless the producer partitions as Kafka's Java client does; if yours"
              + " does, give --partitions");
    } else {
      draft.offer(
          "Partition pruning by " + key.get(0),
          "a query for a key asks one partition, where Kafka's Java client puts the key's text",
          () -> {
            draft
                .config
                .withObject("/tableIndexConfig/segmentPartitionConfig/columnPartitionMap")
                .putObject(key.get(0))
                .put("functionName", "Murmur")
                .put("numPartitions", partitions);
            draft
                .config
                .withObjectProperty("routing")
                .withArrayProperty("segmentPrunerTypes")
                .add("partition");
          });
    }
  }
}
