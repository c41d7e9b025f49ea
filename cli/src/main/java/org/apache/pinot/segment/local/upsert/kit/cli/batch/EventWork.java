package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.upsert.RefusedEventLog;
import org.apache.pinot.spi.utils.BytesUtils;
import org.jspecify.annotations.Nullable;

/** Merges each key's events onto its stored row, and writes what comes of it. */
public final class EventWork implements KeyWork {
  private static final byte[] KNOWN_TO_BE_NEW = BytesUtils.toBytes(StateLayout.KNOWN_TO_BE_NEW);

  private final RowForm form;
  private final Bench bench;
  private final KeyMerger merger;
  private final @Nullable FileMerge files;
  private final boolean isPartial;
  private final boolean countsRepeats;
  private final boolean mayOverlap;
  private final boolean hasIds;

  /** Takes whether the table may have had some of the events. */
  private EventWork(RowForm form, Workshop workshop, int fileCount, boolean mayOverlap) {
    this.form = form;
    this.mayOverlap = mayOverlap;
    bench = new Bench(form, workshop);
    merger = new KeyMerger(bench, workshop);
    isPartial = form.table.isPartial();
    countsRepeats = Objects.requireNonNull(bench.plan).countsRepeats(bench.schema());
    hasIds = bench.plan.hasEventIds();
    files = fileCount > 1 ? new FileMerge(form, workshop, countsRepeats) : null;
  }

  public static KeyWork of(RowForm form, Workshop workshop, int fileCount, boolean mayOverlap) {
    return form.table.isDedup()
        ? new DedupWork(form, workshop)
        : new EventWork(form, workshop, fileCount, mayOverlap);
  }

  @Override
  public void run(List<StoredKey> stored, Iterator<Entry> events, SliceOutput output) {
    List<byte[]> names = new ArrayList<>(1);
    List<KeyMerger.Key> keys = new ArrayList<>(1);
    BiConsumer<Entry, @Nullable Object[]> sink =
        (event, values) -> {
          int place = 0;
          while (place < names.size() && !Arrays.equals(names.get(place), event.key())) {
            place++;
          }
          if (place == names.size()) {
            names.add(event.key());
            keys.add(
                merger.begin(
                    Iterables.find(stored, key -> Arrays.equals(key.key, event.key()), null)));
          }
          merge(keys.get(place), event, values, output);
        };
    if (files == null) {
      events.forEachRemaining(event -> sink.accept(event, form.decode(event)));
    } else {
      output.tally.add(MergeOutcome.DUPLICATE.name(), files.run(events, sink));
    }
    keys.forEach(key -> key.finish(output));
    merger.reset();
  }

  private void merge(
      KeyMerger.Key key, Entry event, @Nullable Object[] values, SliceOutput output) {
    if (mayOverlap && !hasIds && mayBeRepeat(key, values)) {
      setAside(event, "The table has no event ids, and a row that is as new as this event", output);
      return;
    } else if (!mayOverlap && form.stateColumn != RowForm.NONE) {
      values[form.stateColumn] = KNOWN_TO_BE_NEW;
    }
    MergeOutcome outcome;
    try {
      outcome = key.merge(values);
    } catch (EventRefusedException refusal) {
      output.tally.add(Tally.REFUSED, 1);
      output.rejected.add(
          event,
          form,
          refusal.refusalCause().name(),
          Text.reason(refusal),
          Map.of("column", refusal.column()));
      return;
    }
    if (outcome == MergeOutcome.LATE_UNVERIFIABLE) {
      setAside(event, "The key's history is missing at this time", output);
      return;
    } else if (outcome == MergeOutcome.LATE_SKIPPED && isPartial) {
      output.rejected.add(
          event, form, RefusedEventLog.LATE, "The table skips late events", Map.of());
    }
    if (outcome != MergeOutcome.APPLIED) {
      output.tally.add(outcome.name(), 1);
    }
    if (merger.dependedOnOrder()) {
      output.tally.add(Tally.INEXACT, 1);
    }
  }

  /** A repeat of the newest event would undo a correction, or a later event of the same time. */
  private boolean mayBeRepeat(KeyMerger.Key key, @Nullable Object[] values) {
    int order = key.order(values, key.before);
    return countsRepeats ? order <= 0 : order == 0 && key.wouldChange(values);
  }

  private void setAside(Entry event, String reason, SliceOutput output) {
    output.tally.add(Tally.SET_ASIDE, 1);
    output.rejected.add(event, form, RefusedEventLog.POSSIBLE_REPEAT, reason, Map.of());
  }

  @Override
  public void close() {
    if (files != null) {
      files.close();
    }
    merger.close();
    bench.close();
  }
}
