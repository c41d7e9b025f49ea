package org.apache.pinot.segment.local.upsert.kit.upsert;

import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.local.upsert.kit.index.IndexKind;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.partition.EventListener;
import org.apache.pinot.segment.local.upsert.kit.partition.FutureLimit;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.segment.ReadLimits;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** What all partitions of a table share. */
public final class UpsertTable {
  final String name;
  final IndexedColumns columns;
  final MemoryBudget budget;
  final IndexKind index;
  final ReadLimits readLimits;
  final Schema schemaAtStart;

  /** Absent for a FULL table. */
  final @Nullable PlanChooser plans;

  final FutureLimit futureLimit;

  final double metadataTtl;
  final double deletedKeysTtl;
  final boolean takesSnapshots;
  final boolean countsSegments;
  final boolean dropsLateEvents;
  final boolean hasConsistentView;
  private volatile EventListener[] listeners = {};

  public UpsertTable(
      UpsertContext context,
      PlanChooser plans,
      IndexedColumns columns,
      IndexKind index,
      MemoryBudget budget,
      ReadLimits readLimits,
      FutureLimit futureLimit) {
    this.futureLimit = futureLimit;
    this.columns = columns;
    this.budget = budget;
    this.index = index;
    this.readLimits = readLimits;
    this.plans = context.getUpsertMode() == UpsertConfig.Mode.PARTIAL ? plans : null;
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
    return plans != null;
  }

  boolean hasTtl() {
    return metadataTtl > 0 || deletedKeysTtl > 0;
  }
}
