package org.apache.pinot.segment.local.upsert.kit.history;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.state.PagedIds;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateHead;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.SegmentPages;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** The pages of one partition's segments. Under the store's lock, unless it says otherwise. */
public final class PartitionPages {
  private final KeyStore store;
  private final Supplier<Optional<String>> stateColumn;
  private final PageReleases releases;
  private final IdWords words;
  private final PagedIds ids;

  /** Those that have pages, in the order in which they got their first. */
  private final List<TrackedSegment> segments = new ArrayList<>();

  /** Where the last page was, which is where the one before it is likely to be. */
  private int lastFound;

  private long seenChanges;

  public PartitionPages(
      KeyStore store,
      MemoryBudget budget,
      Supplier<Optional<String>> stateColumn,
      PageReleases releases) {
    this.store = store;
    this.stateColumn = stateColumn;
    this.releases = releases;
    words = new IdWords(budget);
    ids = new PagedIds(words);
  }

  /** Finds the pages among the docs of a segment that is loading. Outside the lock. */
  public void load(TrackedSegment loading, ImmutableRoaringBitmap docs) {
    IndexSegment segment = loading.segment();
    String column = stateColumnOf(segment).orElse(null);
    if (column == null) {
      return;
    }
    LongArrayList names = new LongArrayList();
    IntArrayList docIds = new IntArrayList();
    MutableRoaringBitmap releasing = new MutableRoaringBitmap();
    SegmentRows.forEachValue(
        segment,
        column,
        docs,
        (state, docId) -> {
          store.requireRunning();
          StateHead head = StateHead.of(state);
          if (head.pageName != 0) {
            names.add(head.pageName);
            docIds.add(docId);
          }
          if (head.releasesPages
              || (head.writes == 0 && loading.sequence == TrackedSegment.UPLOADED)) {
            releasing.add(docId);
          }
        });
    store.run(
        () -> {
          loading.pages.readFrom(column);
          loading.pages.reserve(names.size());
          if (!names.isEmpty() || !releasing.isEmpty()) {
            releases.note(loading, releasing);
          }
        });
    for (int start = 0; start < names.size(); start += RowBatch.SIZE) {
      int from = start;
      int to = Math.min(names.size(), start + RowBatch.SIZE);
      store.run(
          () -> {
            for (int i = from; i < to; i++) {
              // Stock Pinot carries a state from row to row as it is.
              if (loading.pages.find(names.getLong(i)) == SegmentPages.ABSENT) {
                add(loading, names.getLong(i), docIds.getInt(i));
              }
            }
          });
    }
  }

  public Optional<String> stateColumnOf(IndexSegment segment) {
    return stateColumn.get().filter(name -> holdsBytes(segment, name));
  }

  private static boolean holdsBytes(IndexSegment segment, String column) {
    FieldSpec field = segment.getSegmentMetadata().getSchema().getFieldSpecFor(column);
    return field != null && field.isSingleValueField() && field.getDataType() == DataType.BYTES;
  }

  void add(TrackedSegment segment, long name, int docId) {
    if (segment.pages.isEmpty()) {
      segments.add(segment);
    }
    segment.pages.add(name, docId);
  }

  /** The page's location, or none. */
  long find(long name) {
    int count = segments.size();
    for (int step = -1; step < count && count > 0; step++) {
      int place = Math.floorMod(step < 0 ? count - 1 : lastFound - step, count);
      TrackedSegment segment = segments.get(place);
      int docId = segment.pages.find(name);
      if (docId != SegmentPages.ABSENT) {
        lastFound = step < 0 ? Math.max(0, count - 2) : place;
        return Location.of(segment, docId, false);
      }
    }
    return Location.NONE;
  }

  /** For the events of a consuming segment, which a merger with these columns merges. */
  public EventPages forEvents(
      TrackedSegment consuming, List<FieldSpec> columns, Optional<String> state) {
    state.ifPresent(consuming.pages::readFrom);
    return new EventPages(this, store, consuming, columns, state.orElse(null));
  }

  public void forget(TrackedSegment gone) {
    releases.forget(gone);
    if (gone.isConsuming()) {
      ids().endSegment();
    }
  }

  /** Without what was read from a segment that has gone and left no copy. */
  PagedIds ids() {
    if (seenChanges != store.segmentChanges()) {
      seenChanges = store.segmentChanges();
      Set<String> lost = new HashSet<>();
      segments.stream().filter(each -> !each.isReadable()).forEach(each -> lost.add(each.name));
      segments.removeIf(each -> !each.isReadable());
      segments.forEach(each -> lost.remove(each.name));
      if (!lost.isEmpty()) {
        ids.clear();
      }
    }
    return ids;
  }

  /** Needs no lock, once the store has stopped. */
  public void close() {
    words.clear();
  }
}
