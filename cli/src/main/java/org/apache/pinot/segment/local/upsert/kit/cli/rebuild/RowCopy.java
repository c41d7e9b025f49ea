package org.apache.pinot.segment.local.upsert.kit.cli.rebuild;

import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Batch;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Routing;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RoutingCheck;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentSource;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Selection;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredRows;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.WordFilter;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.jspecify.annotations.Nullable;

/** Builds the new table's segments from the old one's. */
final class RowCopy implements Selection {
  private final TableDefinition old;
  private final RowForm form;
  private final @Nullable Routing routing;
  private final Map<String, String> storedNames;

  /** Without a routing, keys stay in their partitions. */
  RowCopy(TableDefinition old, RowForm form, @Nullable Routing routing) {
    this.old = old;
    this.form = form;
    this.routing = routing;
    storedNames =
        form.table
            .state()
            .map(state -> Map.of(state.column(), old.state().map(StateLayout::column).orElse("")))
            .orElse(Map.of());
  }

  @Override
  public @Nullable WordFilter wanted() {
    return null;
  }

  @Override
  public int partitionOf(SegmentRef segment, @Nullable Object[] row) {
    try {
      return routing == null ? segment.partition() : routing.partitionOf(row);
    } catch (EventRefusedException e) {
      throw new Refusal("key " + form.describeKey(row) + " has no partition: " + Text.reason(e));
    }
  }

  @Override
  public String storedName(String column) {
    return storedNames.getOrDefault(column, column);
  }

  /** Takes a routing that must fit the old table, if the new one's is a guess. */
  BatchResult run(
      List<SegmentRef> segments,
      SegmentSource source,
      @Nullable Routing assumed,
      Job job,
      boolean builds,
      Workshop workshop) {
    try (StoredRows stored = new StoredRows(form, workshop, source, this)) {
      stored.update(segments);
      if (assumed != null) {
        RoutingCheck.require(assumed, stored.copies());
      }
      return new Batch(form, workshop, stored)
          .run(job, builds, () -> new CopyWork(old, form, routing, workshop));
    }
  }
}
