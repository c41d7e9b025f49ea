package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import it.unimi.dsi.fastutil.longs.Long2IntLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.Objects;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.history.IdWords;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.state.PagedIds;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Pages;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Merges events onto a key's row as a consuming segment would. For one thread. */
public final class KeyMerger implements AutoCloseable {
  private final RowForm form;
  private final @Nullable RowMerger merger;

  private final IdWords words;
  private final PagedIds ids;
  private final EntryLog newPages;
  private final GenericRow event = new GenericRow();

  public KeyMerger(Bench bench, Workshop workshop) {
    form = bench.form;
    merger =
        form.table.isPartial() && bench.plan != null
            ? bench.plan.bind(bench.schema(), bench.checks::capacityOf)
            : null;

    words = new IdWords(form.table.onKit().keySettings().newBudget(workshop.directory.toFile()));
    ids = new PagedIds(words);
    newPages = new EntryLog(workshop.directory);
  }

  public Key begin(@Nullable StoredKey stored) {
    return new Key(stored);
  }

  /** Forgets the keys that have begun. */
  public void reset() {
    newPages.close();
    if (words.size() > 0) {
      ids.clear();
    }
  }

  boolean dependedOnOrder() {
    return merger != null && merger.dependedOnOrder();
  }

  @Override
  public void close() {
    reset();
  }

  /** One key's row, and the pages that it has gained. */
  public final class Key implements Pages {
    final @Nullable Object @Nullable [] before;
    private final @Nullable StoredKey stored;
    private @Nullable Long2IntMap storedPages;
    private @Nullable Long2IntMap pages;
    private final LongArrayList released = new LongArrayList(0);
    private @Nullable Object @Nullable [] row;

    private Key(@Nullable StoredKey stored) {
      this.stored = stored;
      before = stored == null ? null : stored.holder().values();
      row = before;
    }

    /** Below 0 if the event is older than the row, and above 0 if there is none. */
    int order(@Nullable Object[] values, @Nullable Object @Nullable [] against) {
      return against == null
          ? 1
          : form.indexed
              .comparisons()
              .compareEvent(
                  form.comparisonOf(values), form.clockOf(values), form.comparisonOf(against));
    }

    /** Throws the event's refusal, and then has changed nothing. */
    public MergeOutcome merge(@Nullable Object[] values) {
      boolean isLate = order(values, row) < 0;
      if (merger == null) {
        return isLate ? MergeOutcome.LATE_SKIPPED : replace(values);
      }
      released.clear();
      MergeOutcome outcome =
          merger.merge(form.fill(values, event), row == null ? null : new WithPages(row), isLate);
      switch (outcome) {
        case DUPLICATE, FENCED, LATE_SKIPPED, LATE_UNVERIFIABLE -> {}
        default -> take(form.asStored(event));
      }
      return outcome;
    }

    /** Whether the event would change a value. One that is refused would not. */
    boolean wouldChange(@Nullable Object[] values) {
      if (order(values, row) < 0) {
        return false;
      }
      try {
        form.fill(values, event);
        if (merger != null) {
          merger.merge(event, new WithPages(Objects.requireNonNull(row)), false);
        }
      } catch (EventRefusedException refusal) {
        return false;
      }
      return !form.haveSameValues(form.asStored(event), Objects.requireNonNull(row));
    }

    /** A restart orders rows by all their comparison values, so the winner carries the others. */
    private MergeOutcome replace(@Nullable Object[] values) {
      @Nullable Object[] next = form.asStored(form.fill(values, event));
      for (int column : form.comparisonColumns) {
        if (row != null && values[column] == null && form.comparisonColumns.size() > 1) {
          next[column] = row[column];
        }
      }
      take(next);
      return MergeOutcome.APPLIED;
    }

    private void take(@Nullable Object[] next) {
      if (form.outOfOrderColumn != RowForm.NONE) {
        next[form.outOfOrderColumn] = 0;
      }
      if (pages != null) {
        for (int i = 0; i < released.size(); i++) {
          pages.remove(released.getLong(i));
        }
      }
      long name = form.pageNameOf(next);
      if (name != 0 && !Arrays.deepEquals(next, row)) {
        pages = pages == null ? new Long2IntLinkedOpenHashMap() : pages;
        pages.put(
            name,
            newPages.add(new Entry(0, 0, 0, 0, ArrayUtils.EMPTY_BYTE_ARRAY, form.encode(next))));
      }
      row = next;
    }

    public @Nullable Object @Nullable [] row() {
      return row;
    }

    /** Gives the output the new pages and the row, if that has changed. */
    public void finish(SliceOutput output) {
      if (row == null || Arrays.deepEquals(row, before)) {
        return;
      }
      if (stored != null) {
        output.hides(stored);
      }
      if (pages != null) {
        pages.remove(form.pageNameOf(row));
        pages.values().forEach((int number) -> output.add(form.decode(newPages.get(number))));
      }
      output.add(row);
      output.noteChange(before, row);
    }

    @Override
    public @Nullable StoredRow find(long name) {
      if (pages != null && pages.containsKey(name)) {
        return new ArrayRow(form, form.decode(newPages.get(pages.get(name))));
      } else if (stored == null) {
        return null;
      }
      storedPages = storedPages == null ? stored.pageNumbers() : storedPages;
      return storedPages.containsKey(name)
          ? new ArrayRow(form, stored.valuesAt(storedPages.get(name)))
          : null;
    }

    /** A server lets stored pages go by itself, once it has the row. */
    @Override
    public void release(long name) {
      released.add(name);
    }

    @Override
    public PagedIds ids() {
      return ids;
    }

    private final class WithPages extends ArrayRow implements Pages.Source {
      WithPages(@Nullable Object[] values) {
        super(KeyMerger.this.form, values);
      }

      @Override
      public Pages pages() {
        return Key.this;
      }
    }
  }
}
