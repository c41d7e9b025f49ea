package org.apache.pinot.segment.local.upsert.kit.cli.repair;

import com.google.common.collect.Streams;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Entry;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.KeyWork;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Rewrites;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentReader;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Selection;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SliceOutput;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredKey;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.WordFilter;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Finds the stored rows that hold values from before their keys' deletes. */
final class PurgeWork implements KeyWork {
  static final String KEYS = "purgedKeys";
  static final String LIVE = "liveKeys";

  private final RowForm form;
  private final Rewrites rewrites;

  PurgeWork(RowForm form, Rewrites rewrites) {
    this.form = form;
    this.rewrites = rewrites;
  }

  /** Then only a count of all live keys tells whether some deleted ones pass for live. */
  static boolean mayLoseTombstones(TableDefinition table) {
    return table.hasCompactionTask();
  }

  /** Picks the keys that have a tombstone or a fence. */
  static Selection selection(RowForm form) {
    WordFilter wanted = mayLoseTombstones(form.table) ? null : WordFilter.forManyKeys();
    List<Integer> columns =
        IntStream.of(form.deleteColumn, form.stateColumn)
            .filter(column -> column != RowForm.NONE)
            .boxed()
            .toList();
    return new Selection() {
      @Override
      public @Nullable WordFilter wanted() {
        return wanted;
      }

      @Override
      public RoaringBitmap inspect(SegmentRef segment, Path files) {
        RoaringBitmap docs = new RoaringBitmap();
        try (SegmentReader reader = new SegmentReader(files, form)) {
          for (int docId = 0; docId < reader.docs(); docId++) {
            @Nullable Object[] row = reader.part(docId, columns);
            if (form.isDeleted(row) || fenceOf(form, row) != null) {
              docs.add(docId);
            }
          }
        }
        return docs;
      }
    };
  }

  private static @Nullable Object fenceOf(RowForm form, @Nullable Object[] row) {
    return form.readState(row).map(state -> state.fence).orElse(null);
  }

  @Override
  public void run(List<StoredKey> stored, Iterator<Entry> events, SliceOutput output) {
    for (StoredKey key : stored) {
      output.tally.add(KEYS, purge(key) ? 1 : 0);
      output.tally.add(LIVE, form.isDeleted(key.holder().values()) ? 0 : 1);
    }
  }

  private boolean purge(StoredKey key) {
    StoredKey.Row holder = key.holder();
    Object fence = fenceOf(form, holder.values());
    Predicate<@Nullable Object[]> isOld =
        form.isDeleted(holder.values())
            ? any -> true
            : fence != null
                ? row -> !Times.isWithin(fence, fenceOf(form, row))
                : olderThanATombstone(key);
    Long2IntMap history = key.historyOf(holder);
    boolean hasChanged = false;
    for (StoredKey.Row row : key.all()) {
      boolean isPage = history.containsKey(form.pageNameOf(row.values()));
      if (form.isDeleted(row.values()) || (isPage && fence == null && isOld.test(row.values()))) {
        // Without fences, a page from before a delete is still needed for its ids.
        hasChanged |= blank(row);
      } else if (!row.is(holder) && !isPage && isOld.test(row.values())) {
        rewrites.replaceHidden(row, List.of());
        hasChanged = true;
      }
    }
    return hasChanged;
  }

  private Predicate<@Nullable Object[]> olderThanATombstone(StoredKey key) {
    return Streams.stream(key.all())
        .map(StoredKey.Row::values)
        .filter(form::isDeleted)
        .max(form::compare)
        .<Predicate<@Nullable Object[]>>map(tombstone -> row -> form.compare(row, tombstone) <= 0)
        .orElse(any -> false);
  }

  private boolean blank(StoredKey.Row row) {
    @Nullable Object[] bare = form.asStored(form.fill(form.bare(row.values()), new GenericRow()));
    if (Arrays.deepEquals(bare, row.values())) {
      return false;
    }
    // A tombstone that takes its own place changes no answer, so one round does for all.
    rewrites.replaceHidden(row, List.<@Nullable Object[]>of(bare));
    return true;
  }
}
