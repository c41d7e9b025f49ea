package org.apache.pinot.segment.local.upsert.kit.cli.repair;

import com.google.common.collect.Iterables;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.ArrayRow;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Bench;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Entry;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.IngestedColumns;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.KeyMerger;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.KeyWork;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Rewrites;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SliceOutput;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredKey;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.expiry.FutureLimit;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.Correction;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.spi.data.DateTimeFormatSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/**
 * Deletes or corrects the rows that a statement has picked. A new row ties with the old one and
 * wins. One with a lower time cannot, and so takes its place in the stored segment.
 */
final class ChangeWork implements KeyWork {
  /** The rows that a query with the condition would find. */
  static final String MATCHES = "matches";

  private static final Duration FAR_AHEAD = Duration.ofDays(366);

  private final RowForm form;
  private final Change change;
  private final Rewrites rewrites;
  private final Bench bench;
  private final KeyMerger merger;
  private final boolean reachesTombstones;
  private final @Nullable DateTimeFormatSpec clock;
  private final long frozenAfterMs;

  /** Without ids, only a higher time keeps a repeat of the last event from undoing a delete. */
  private final boolean outranksRepeats;

  private final List<Correction> dependents = new ArrayList<>();

  /** For a DELETE, it gives a frozen key's tombstone the present time. */
  private final Correction correction;

  ChangeWork(RowForm form, Change change, Rewrites rewrites, Workshop workshop) {
    this.form = form;
    this.change = change;
    this.rewrites = rewrites;
    reachesTombstones = change.reachesTombstones(form.table);
    FieldSpec time = form.fields.get(form.comparisonColumns.get(0));
    clock = form.comparisonColumns.size() == 1 ? FutureLimit.formatOf(time) : null;
    long now = System.currentTimeMillis();
    Optional<Duration> allowed =
        form.table.isPartial() ? form.table.planInEffect().maxTimeAhead() : Optional.of(FAR_AHEAD);
    frozenAfterMs = allowed.map(ahead -> now + ahead.toMillis()).orElse(Long.MAX_VALUE);
    bench = new Bench(form, workshop);
    outranksRepeats =
        !Objects.requireNonNull(bench.plan).hasEventIds()
            && form.comparisonColumns.size() == 1
            && (clock == null || !clock.fromMillisToFormat(0).equals(clock.fromMillisToFormat(1)));
    try {
      if (!form.table.isPartial()) {
        IngestedColumns.after(change.assignments().keySet(), form.table)
            .forEach(
                (column, expression) ->
                    dependents.add(bench.correction(Map.of(column, expression))));
      }
      correction =
          bench.correction(
              change.deletes() && clock != null
                  ? Map.of(
                      time.getName(),
                      Expression.parse(RunningTable.literal(clock.fromMillisToFormat(now))))
                  : change.assignments());
    } catch (InvalidSettingsException e) {
      bench.close();
      throw new Mistake(
          e.problems().stream().map(Object::toString).collect(Collectors.joining(" ")), e);
    }
    merger = new KeyMerger(bench, workshop);
  }

  @Override
  public void run(List<StoredKey> stored, Iterator<Entry> events, SliceOutput output) {
    for (StoredKey key : stored) {
      StoredKey.Row holder = key.holder();
      output.tally.add(MATCHES, holder.isPicked() && !form.isDeleted(holder.values()) ? 1 : 0);
      if (holder.isPicked() && (reachesTombstones || !form.isDeleted(holder.values()))) {
        try {
          if (change.deletes()) {
            delete(key, holder, output);
          } else {
            update(key, holder, output);
          }
        } catch (EventRefusedException e) {
          throw new Refusal(
              "key "
                  + form.describeKey(holder.values())
                  + ": "
                  + Text.reason(e)
                  + ". Nothing was written");
        }
      }
    }
    merger.reset();
  }

  private void update(StoredKey key, StoredKey.Row holder, SliceOutput output) {
    @Nullable Object[] row = corrected(holder.values());
    if (form.compare(row, holder.values()) < 0) {
      if (change.buildsOnItself(form.table)) {
        throw new Refusal(
            "a statement that lowers a row's time cannot read a column that it sets, since it could"
                + " not be run again after an interruption");
      }
      lower(key, holder, row);
    } else if (!form.haveSameValues(row, holder.values())) {
      output.hides(key);
      output.add(row);
    } else {
      return;
    }
    output.noteChange(holder.values(), row);
  }

  private @Nullable Object[] corrected(@Nullable Object[] row) {
    GenericRow copy = form.fill(row, new GenericRow());
    correction.apply(copy, new ArrayRow(form, row));
    dependents.forEach(each -> each.apply(copy, new ArrayRow(form, row)));
    bench.checks.requireWritable(copy);
    return form.asStored(copy);
  }

  /** The delete has the row's own time, so that no event that is still on its way is behind it. */
  private void delete(StoredKey key, StoredKey.Row holder, SliceOutput output) {
    if (form.deleteColumn == RowForm.NONE) {
      Iterables.filter(key.all(), row -> !row.is(holder))
          .forEach(row -> rewrites.replaceHidden(row, List.of()));
      rewrites.replaceHolder(holder, List.of());
      output.noteChange(holder.values(), null);
      return;
    }
    @Nullable Object[] event = form.bare(holder.values());
    event[form.deleteColumn] = 1;
    form.comparisonColumns.stream()
        .filter(column -> event[column] != null)
        .skip(1)
        .toList()
        .forEach(column -> event[column] = null);
    int time = form.comparisonColumns.get(0);
    if (outranksRepeats && event[time] instanceof Long last && last < Long.MAX_VALUE) {
      event[time] = last + 1;
    }
    KeyMerger.Key merged = merger.begin(key);
    merged.merge(event);
    @Nullable Object[] tombstone = Objects.requireNonNull(merged.row());
    if (!form.isDeleted(tombstone)) {
      throw new Refusal(
          "key "
              + form.describeKey(holder.values())
              + " cannot be deleted at its own time. Nothing was written");
    } else if (isFrozen(tombstone)) {
      lower(key, holder, corrected(tombstone));
      output.noteChange(holder.values(), null);
    } else {
      merged.finish(output);
    }
  }

  private boolean isFrozen(@Nullable Object[] row) {
    return clock != null
        && FutureLimit.millisOf(clock, form.valueOrDefault(row, form.comparisonColumns.get(0)))
            > frozenAfterMs;
  }

  /** No other row of the key may stay above the new one. Its pages come down with it. */
  private void lower(StoredKey key, StoredKey.Row holder, @Nullable Object[] row) {
    Long2IntMap history = key.historyOf(holder);
    for (StoredKey.Row other : key.all()) {
      if (!other.is(holder) && form.compare(other.values(), row) >= 0) {
        rewrites.replaceHidden(
            other,
            history.containsKey(form.pageNameOf(other.values()))
                ? List.<@Nullable Object[]>of(lowered(other.values(), row))
                : List.of());
      }
    }
    rewrites.replaceHolder(
        holder,
        form.pageNameOf(holder.values()) != 0
            ? List.of(lowered(holder.values(), row), row)
            : List.<@Nullable Object[]>of(row));
  }

  private @Nullable Object[] lowered(@Nullable Object[] page, @Nullable Object[] row) {
    int column = form.comparisonColumns.get(0);
    @Nullable Object[] copy = page.clone();
    copy[column] = row[column];
    copy[form.stateColumn] =
        correction.turnBack(
            Objects.requireNonNull(form.stateOf(page)), form.valueOrDefault(row, column));
    return copy;
  }

  @Override
  public void close() {
    merger.close();
    bench.close();
  }
}
