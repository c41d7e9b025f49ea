package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.local.upsert.kit.config.KeySettings;
import org.apache.pinot.segment.local.upsert.kit.expiry.UpsertTtls;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.metrics.EventListener;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;

/** What all partitions of a table share. */
public final class UpsertTable {
  final String name;
  final KeySettings keys;
  final IndexedColumns columns;
  final MemoryBudget budget;
  final UpsertTtls ttls;
  final boolean merges;
  final boolean takesSnapshots;
  final boolean dropsLateEvents;

  /** Gives each consuming segment of a PARTIAL table its merge plan, as it starts. */
  final Function<IndexSegment, MergePlan> plans;

  /** The column in which a segment that is loaded now has its rows' states. */
  final Supplier<Optional<String>> stateColumn;

  final List<EventListener> listeners;

  public UpsertTable(
      UpsertContext context,
      KeySettings keys,
      MemoryBudget budget,
      Function<IndexSegment, MergePlan> plans,
      Supplier<Optional<String>> stateColumn,
      List<EventListener> listeners) {
    this.stateColumn = stateColumn;
    this.keys = keys;
    this.budget = budget;
    this.plans = plans;
    this.listeners = listeners;
    name = context.getTableConfig().getTableName();
    columns = keys.columns;
    ttls = new UpsertTtls(context, keys.futureLimit);
    merges = context.getUpsertMode() == UpsertConfig.Mode.PARTIAL;
    // Pinot takes snapshots only for a consumer.
    takesSnapshots =
        context.isSnapshotEnabled()
            && context.getTableConfig().getTableType() == TableType.REALTIME;
    dropsLateEvents = context.isDropOutOfOrderRecord();
  }

  /** Whether the row that an event writes depends on its key's stored row. */
  boolean readsStoredRows() {
    return merges || columns.comparison().size() > 1;
  }
}
