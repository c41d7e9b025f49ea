package org.apache.pinot.segment.local.upsert.kit.cli.rebuild;

import com.google.common.collect.Multimaps;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.ArrayRow;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Bench;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Entry;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.KeyWork;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SliceOutput;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredKey;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.Correction;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Gives the new table each key's row and history, with its derived columns worked out again. */
final class CopyWork implements KeyWork {
  private final RowForm form;
  private final Bench bench;
  private final List<Correction> corrections = new ArrayList<>();
  private final boolean isPartial;
  private final boolean isDedup;
  private final @Nullable Function<StoredKey, Consumer<@Nullable Object[]>> detour;

  /** With a detour, each key's rows go there and not to the output. */
  CopyWork(
      TableDefinition old,
      RowForm form,
      @Nullable Function<StoredKey, Consumer<@Nullable Object[]>> detour,
      Workshop workshop) {
    this.form = form;
    this.detour = detour;
    isPartial = old.isPartial();
    isDedup = old.isDedup();
    bench = new Bench(form, workshop);
    if (!isDedup) {
      RebuildChecks.recomputed(old, form.table)
          .forEach(
              (column, expression) ->
                  corrections.add(bench.correction(Map.of(column, expression))));
      corrections.add(bench.correction(Map.of()));
    }
  }

  @Override
  public void run(List<StoredKey> stored, Iterator<Entry> events, SliceOutput output) {
    if (isDedup) {
      stored.forEach(
          key -> key.all().forEach(row -> copy(row.values(), sinkOf(key, output), output)));
      return;
    }
    for (Collection<StoredKey> places :
        Multimaps.index(stored, key -> ByteBuffer.wrap(key.key)).asMap().values()) {
      StoredKey key = places.size() == 1 ? places.iterator().next() : oneOf(places);
      StoredKey.Row holder = key.holder();
      Consumer<@Nullable Object[]> sink = sinkOf(key, output);
      key.pagesOf(holder).forEach(sink);
      copy(corrected(holder.values()), sink, output);
    }
  }

  private Consumer<@Nullable Object[]> sinkOf(StoredKey key, SliceOutput output) {
    return detour == null ? output::add : detour.apply(key);
  }

  private static void copy(
      @Nullable Object[] row, Consumer<@Nullable Object[]> sink, SliceOutput output) {
    sink.accept(row);
    output.noteChange(null, row);
  }

  private @Nullable Object[] corrected(@Nullable Object[] values) {
    if (form.isDeleted(values)) {
      return values;
    }
    GenericRow row = form.fill(values, new GenericRow());
    try {
      corrections.forEach(each -> each.apply(row, new ArrayRow(form, values)));
    } catch (EventRefusedException e) {
      throw new Refusal(
          "key "
              + form.describeKey(values)
              + " cannot have the new table's columns: "
              + Text.reason(e));
    }
    @Nullable Object[] result = form.asStored(row);
    if (form.stateColumn != RowForm.NONE) {
      // No stored value has been corrected, so the key's history holds as it is.
      result[form.stateColumn] = values[form.stateColumn];
    }
    return result;
  }

  /** For a key that the old table has in several partitions. It is live if queries showed it. */
  private StoredKey oneOf(Collection<StoredKey> places) {
    List<StoredKey> live =
        places.stream().filter(key -> !form.isDeleted(key.holder().values())).toList();
    if (isPartial && live.size() > 1) {
      throw new Refusal(
          "key "
              + form.describeKey(live.get(0).holder().values())
              + " has rows in partitions "
              + live.stream()
                  .map(key -> Integer.toString(key.partition))
                  .sorted()
                  .collect(Collectors.joining(" and "))
              + ", each with some of its events. Mend it first (docs/repairs.md)");
    }
    return Collections.max(
        live.isEmpty() ? places : live,
        (one, other) -> form.compare(one.holder().values(), other.holder().values()));
  }

  @Override
  public void close() {
    bench.close();
  }
}
