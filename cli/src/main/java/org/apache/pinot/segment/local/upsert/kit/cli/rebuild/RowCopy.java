package org.apache.pinot.segment.local.upsert.kit.cli.rebuild;

import com.google.common.collect.Streams;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Batch;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Entry;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.KeyWork;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Routing;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RoutingCheck;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentSource;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Selection;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Spill;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredKey;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredRows;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.WordFilter;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Words;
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
  private final AtomicLong sequence = new AtomicLong();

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
    return routing == null ? segment.partition() : routing.readsOnlyTheKey() ? route(row) : 0;
  }

  private int route(@Nullable Object[] row) {
    try {
      return Objects.requireNonNull(routing).partitionOf(row);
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
      if (routing == null || routing.readsOnlyTheKey()) {
        return new Batch(form, workshop, stored)
            .run(job, builds, () -> new CopyWork(old, form, null, workshop));
      }
      try (Spill routed = new Spill(workshop);
          StoredRows none = new StoredRows(form, workshop, SegmentSource.NONE, this)) {
        BatchResult copied =
            new Batch(form, workshop, stored)
                .run(
                    job,
                    false,
                    () -> new CopyWork(old, form, key -> sinkOf(key, routed), workshop));
        routed.flush();
        KeyWork writing =
            (keys, rows, output) -> rows.forEachRemaining(row -> output.add(form.decode(row)));
        return BatchResult.of(
            List.of(
                copied,
                new Batch(form, workshop, none, routed, List.of())
                    .run(job, builds, () -> writing)));
      }
    }
  }

  /**
   * A key's rows go together, by the newest that has the routing's columns. A tombstone may not.
   */
  private Consumer<@Nullable Object[]> sinkOf(StoredKey key, Spill routed) {
    int partition =
        route(
            Streams.stream(key.all())
                .map(StoredKey.Row::values)
                .max(
                    Comparator.comparing(
                            (@Nullable Object[] row) ->
                                Objects.requireNonNull(routing).missingIn(row).isEmpty())
                        .thenComparing(form::compare))
                .orElseThrow());
    return row ->
        routed.add(
            new Entry(
                Words.of(partition, Words.hashOf(key.key)),
                0,
                sequence.incrementAndGet(),
                0,
                key.key,
                form.encode(row)));
  }
}
