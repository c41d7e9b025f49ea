package org.apache.pinot.segment.local.upsert.kit.history;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.state.PagedIds;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Pages;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateHead;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRow;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.SegmentPages;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** What the event in hand reads of pages, and does to them. Under the store's lock. */
public final class EventPages implements Pages {
  private final PartitionPages partition;
  private final KeyStore store;
  private final TrackedSegment target;
  private final @Nullable String stateColumn;
  private final SegmentRow page;
  private final IntArrayList released = new IntArrayList();

  /** Of the event's row, if that is a page. */
  private long name;

  EventPages(
      PartitionPages partition,
      KeyStore store,
      TrackedSegment target,
      List<FieldSpec> columns,
      @Nullable String stateColumn) {
    this.partition = partition;
    this.store = store;
    this.target = target;
    this.stateColumn = stateColumn;
    page = new SegmentRow(columns, this);
  }

  @Override
  public @Nullable StoredRow find(long wanted) {
    long location = partition.find(wanted);
    TrackedSegment segment = store.segmentAt(location);
    return segment == null
        ? null
        : page.at(segment.columns(), Location.docId(location), false, false);
  }

  /** Only a page that stands or falls with the delete goes at once. Others await its commit. */
  @Override
  public void release(long useless) {
    int docId = target.pages.find(useless);
    if (docId != SegmentPages.ABSENT) {
      released.add(docId);
    }
  }

  @Override
  public PagedIds ids() {
    return partition.ids();
  }

  public void beforeMerge() {
    released.clear();
  }

  /** Gets the memory that {@link #apply} needs. */
  public void afterMerge(GenericRow row) {
    name = stateColumn == null ? 0 : StateHead.of(row.getValue(stateColumn)).pageName;
    if (name != 0) {
      target.pages.reserve(1);
    }
  }

  /** The event's row has taken its key. */
  public void apply(int docId) {
    for (int i = 0; i < released.size(); i++) {
      target.validDocs().release(released.getInt(i));
    }
    if (name != 0) {
      partition.add(target, name, docId);
    }
  }
}
