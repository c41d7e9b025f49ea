package org.apache.pinot.segment.local.upsert.kit.segment;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Pages;
import org.apache.pinot.spi.data.FieldSpec;
import org.jspecify.annotations.Nullable;

/** The stored row that a merge reads. One instance is moved from row to row. */
public final class SegmentRow implements StoredRow, Pages.Source {
  private final List<FieldSpec> fields;
  private final Pages pages;
  private final IntArrayList columnsRead = new IntArrayList();
  private @Nullable SegmentColumns segment;
  private @Nullable ColumnReader[] readers = {};
  private int docId;
  private boolean deleted;
  private boolean winsTie;

  /** Takes the columns that positions refer to. */
  public SegmentRow(List<FieldSpec> fields, Pages pages) {
    this.fields = fields;
    this.pages = pages;
  }

  @Override
  public Pages pages() {
    return pages;
  }

  /** Makes this the given row. The segment must stay alive while it is read. */
  public StoredRow at(SegmentColumns newSegment, int newDocId, boolean isDeleted, boolean wins) {
    segment = newSegment;
    readers = newSegment.readersOf(fields);
    docId = newDocId;
    deleted = isDeleted;
    winsTie = wins;
    // A merge is likely to read the columns that the one before it read.
    for (int i = 0; i < columnsRead.size(); i++) {
      ColumnReader reader = readers[columnsRead.getInt(i)];
      if (reader != null) {
        reader.prefetch(docId);
      }
    }
    columnsRead.clear();
    return this;
  }

  @Override
  public @Nullable Object value(int column) {
    return has(column) ? readerOf(column).valueOrNull(docId) : null;
  }

  @Override
  public @Nullable Object valueOrDefault(int column) {
    return has(column) ? readerOf(column).value(docId) : null;
  }

  private ColumnReader readerOf(int column) {
    columnsRead.add(column);
    ColumnReader reader = readers[column];
    if (reader == null) {
      reader = Objects.requireNonNull(segment).reader(fields.get(column).getName());
      readers[column] = reader;
    }
    return reader;
  }

  @Override
  public boolean has(int column) {
    return readers[column] != null
        || Objects.requireNonNull(segment).has(fields.get(column).getName());
  }

  @Override
  public boolean isDeleted() {
    return deleted;
  }

  @Override
  public boolean winsTie() {
    return winsTie;
  }
}
