package org.apache.pinot.segment.local.upsert.kit.partition;

import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.segment.UpsertColumns;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** What all partitions of a table share. */
public final class TableRules {
  final UpsertColumns columns;
  final MemoryBudget budget;
  final EventCounters counters;
  final Schema schemaAtStart;
  final @Nullable MergePlan mergePlan;
  final double metadataTtl;
  final double deletedKeysTtl;
  final boolean countsSegments;
  final boolean dropsLateEvents;
  final boolean hasConsistentView;

  /** Whether a row depends on the rows before it, so that lost events must be undone. */
  final boolean reverts;

  public TableRules(
      UpsertContext context,
      UpsertColumns columns,
      MergePlan mergePlan,
      MemoryBudget budget,
      EventCounters counters) {
    this.columns = columns;
    this.budget = budget;
    this.counters = counters;
    this.mergePlan = context.getUpsertMode() == UpsertConfig.Mode.PARTIAL ? mergePlan : null;
    schemaAtStart = context.getSchema();
    metadataTtl = context.getMetadataTTL();
    deletedKeysTtl = context.getDeletedKeysTTL();
    countsSegments = context.isEnableDeletedKeysCompactionConsistency();
    dropsLateEvents = context.isDropOutOfOrderRecord();
    hasConsistentView = context.getConsistencyMode() != UpsertConfig.ConsistencyMode.NONE;
    reverts = context.isTableTypeInconsistentDuringConsumption();
  }

  boolean hasTtl() {
    return metadataTtl > 0 || deletedKeysTtl > 0;
  }

  /** No key at or above this comparison value has expired. */
  double highestExpiry(double watermark) {
    return Math.max(expiry(watermark, metadataTtl), expiry(watermark, deletedKeysTtl));
  }

  static double expiry(double watermark, double ttl) {
    return ttl > 0 ? watermark - ttl : Double.NEGATIVE_INFINITY;
  }
}
