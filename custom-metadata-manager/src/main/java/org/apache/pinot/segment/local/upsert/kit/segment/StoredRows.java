package org.apache.pinot.segment.local.upsert.kit.segment;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.FieldSpec;
import org.jspecify.annotations.Nullable;

/** Reads stored rows for merges, keeping each segment's column readers open between events. */
public final class StoredRows implements StoredRow {
  // A reader of a compressed column holds a chunk of up to a megabyte.
  private static final int MAX_READERS_WITH_BUFFERS = 128;

  private final IdentityHashMap<IndexSegment, Readers> bySegment = new IdentityHashMap<>();
  private final Deque<Readers> withBuffers = new ArrayDeque<>();
  private final IntArrayList columnsRead = new IntArrayList();
  private int buffers;
  private List<FieldSpec> columns = List.of();
  private @Nullable Readers current;
  private int docId;
  private boolean deleted;

  /** Sets the columns that positions refer to. */
  public void useColumns(List<FieldSpec> newColumns) {
    closeAll();
    columnsRead.clear();
    columns = newColumns;
  }

  /** Makes this the given row. The segment must stay alive while it is read. */
  public StoredRow at(IndexSegment segment, int newDocId, boolean isDeleted) {
    while (buffers > MAX_READERS_WITH_BUFFERS && withBuffers.size() > 1) {
      forget(withBuffers.getFirst().segment);
    }
    Readers readers = bySegment.get(segment);
    if (readers == null) {
      readers = new Readers(segment, columns);
      bySegment.put(segment, readers);
    }
    current = readers;
    docId = newDocId;
    deleted = isDeleted;
    prefetch(readers);
    return this;
  }

  /** A merge is likely to read the columns that the one before it read. */
  private void prefetch(Readers readers) {
    for (int i = 0; i < columnsRead.size(); i++) {
      ColumnReader reader = readers.open[columnsRead.getInt(i)];
      if (reader != null) {
        reader.prefetch(docId);
      }
    }
    columnsRead.clear();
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
    Readers readers = Objects.requireNonNull(current);
    ColumnReader reader = readers.open[column];
    return reader != null ? reader : open(readers, column);
  }

  private ColumnReader open(Readers readers, int column) {
    ColumnReader reader = new ColumnReader(readers.segment, columns.get(column).getName());
    readers.open[column] = reader;
    if (reader.holdsBuffer()) {
      buffers++;
      if (readers.buffers++ == 0) {
        withBuffers.addLast(readers);
      }
    }
    return reader;
  }

  @Override
  public boolean has(int column) {
    return Objects.requireNonNull(current).present[column];
  }

  @Override
  public boolean isDeleted() {
    return deleted;
  }

  /** Closes a segment's readers, which touches none of its data. */
  public void forget(IndexSegment segment) {
    Readers readers = bySegment.remove(segment);
    if (readers != null) {
      current = null;
      buffers -= readers.buffers;
      withBuffers.remove(readers);
      Arrays.stream(readers.open).filter(Objects::nonNull).forEach(ColumnReader::close);
    }
  }

  public void closeAll() {
    List.copyOf(bySegment.keySet()).forEach(this::forget);
  }

  private static final class Readers {
    final IndexSegment segment;
    final boolean[] present;
    final @Nullable ColumnReader[] open;
    int buffers;

    Readers(IndexSegment segment, List<FieldSpec> columns) {
      this.segment = segment;
      present = new boolean[columns.size()];
      open = new ColumnReader[columns.size()];
      Set<String> names = segment.getColumnNames();
      for (int i = 0; i < present.length; i++) {
        present[i] = names.contains(columns.get(i).getName());
      }
    }
  }
}
