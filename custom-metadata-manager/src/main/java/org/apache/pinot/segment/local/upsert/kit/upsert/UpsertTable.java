package org.apache.pinot.segment.local.upsert.kit.upsert;

import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.local.upsert.kit.index.IndexKind;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.segment.ReadLimits;
import org.apache.pinot.segment.local.upsert.kit.segment.UpsertColumns;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** What all partitions of a table share. */
public final class UpsertTable {
  final String name;
  final UpsertColumns columns;
  final MemoryBudget budget;
  final IndexKind index;
  final ReadLimits readLimits;
  final Schema schemaAtStart;

  /** Absent for a FULL table. */
  final @Nullable MergePlan mergePlan;

  final double metadataTtl;
  final double deletedKeysTtl;
  final boolean takesSnapshots;
  final boolean countsSegments;
  final boolean dropsLateEvents;
  final boolean hasConsistentView;
  private volatile EventListener[] listeners = {};

  public UpsertTable(
      UpsertContext context,
      UpsertColumns columns,
      MergePlan mergePlan,
      IndexKind index,
      MemoryBudget budget,
      ReadLimits readLimits) {
    this.columns = columns;
    this.budget = budget;
    this.index = index;
    this.readLimits = readLimits;
    this.mergePlan = context.getUpsertMode() == UpsertConfig.Mode.PARTIAL ? mergePlan : null;
    name = context.getTableConfig().getTableName();
    schemaAtStart = context.getSchema();
    metadataTtl = context.getMetadataTTL();
    deletedKeysTtl = context.getDeletedKeysTTL();
    // Pinot takes snapshots only for a consumer.
    takesSnapshots =
        context.isSnapshotEnabled()
            && context.getTableConfig().getTableType() == TableType.REALTIME;
    countsSegments = context.isEnableDeletedKeysCompactionConsistency();
    dropsLateEvents = context.isDropOutOfOrderRecord();
    hasConsistentView = context.getConsistencyMode() != UpsertConfig.ConsistencyMode.NONE;
  }

  public synchronized void addListener(EventListener listener) {
    listeners = ArrayUtils.add(listeners, listener);
  }

  EventListener[] listeners() {
    return listeners;
  }

  boolean merges() {
    return mergePlan != null;
  }

  boolean hasTtl() {
    return metadataTtl > 0 || deletedKeysTtl > 0;
  }
}
