package org.apache.pinot.segment.local.upsert.kit.upsert;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.local.upsert.kit.config.KeySettings;
import org.apache.pinot.segment.local.upsert.kit.expiry.UpsertTtls;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.metrics.EventListener;
import org.apache.pinot.segment.local.upsert.kit.partition.IndexImages;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.unapplied.UnappliedEvents;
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
  final Function<IndexSegment, ChosenPlan> plans;

  /** The column in which a segment that is loaded now has its rows' states. */
  final Supplier<Optional<String>> stateColumn;

  /** Of the newest rules, if they erase. */
  private final Supplier<Optional<StateLayout>> erasingState;

  final List<EventListener> listeners;
  public final UnappliedEvents unapplied;
  public final IndexImages images;

  /** By partition. */
  final Map<Integer, KeyProbe> probes = new ConcurrentHashMap<>();

  public UpsertTable(
      UpsertContext context,
      KeySettings keys,
      MemoryBudget budget,
      Function<IndexSegment, ChosenPlan> plans,
      Supplier<Optional<String>> stateColumn,
      Supplier<MergePlan> newestPlan,
      long creationTime,
      List<EventListener> listeners) {
    erasingState = () -> newestPlan.get().state().filter(StateLayout::erases);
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
    images =
        keys.imagesIn(
            context.getTableIndexDir(),
            context.getSchema(),
            List.of(
                creationTime,
                context.getUpsertMode(),
                ttls.ofKeys,
                ttls.ofTombstones,
                takesSnapshots));
    unapplied =
        new UnappliedEvents(context.getTableIndexDir().toPath(), creationTime, this::hasErased);
  }

  private boolean hasErased(JsonNode line) {
    KeyProbe partition = probes.get(line.path("partition").asInt());
    return partition != null
        && erasingState.get().filter(state -> partition.hasErased(line, state)).isPresent();
  }

  /** A segment can bring a delete that this server has not consumed. */
  void reviewUnapplied() {
    if (erasingState.get().isPresent()) {
      unapplied.reviewSoon();
    }
  }

  /** Whether the row that an event writes depends on its key's stored row. */
  boolean readsStoredRows() {
    return merges || columns.comparison().size() > 1;
  }
}
