package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Reads keys, comparison values and delete flags from a segment, column by column. */
public final class SegmentRows implements AutoCloseable {
  private final Comparisons comparisons;
  private final KeyEncoder keyEncoder;
  private final List<ColumnBatch> keyColumns = new ArrayList<>();
  private final List<ColumnBatch> comparisonColumns = new ArrayList<>();
  private final @Nullable ColumnBatch deleteColumn;
  private final long creationTime;
  private final boolean sealed;
  private final RowBatch batch = new RowBatch();

  /** The creation time is every row's comparison value in a table with no comparison column. */
  public SegmentRows(IndexSegment segment, IndexedColumns columns, long creationTime) {
    this.creationTime = creationTime;
    sealed = segment instanceof ImmutableSegment;
    comparisons = columns.comparisons();
    keyEncoder = columns.newKeyEncoder();
    for (String column : columns.key()) {
      keyColumns.add(new ColumnBatch(segment, column, true));
    }
    for (String column : columns.comparison()) {
      comparisonColumns.add(new ColumnBatch(segment, column, false));
    }
    String delete = columns.delete();
    deleteColumn = delete == null ? null : new ColumnBatch(segment, delete, false);
  }

  public static MutableRoaringBitmap allDocs(IndexSegment segment) {
    MutableRoaringBitmap docs = new MutableRoaringBitmap();
    docs.add(0L, segment.getSegmentMetadata().getTotalDocs());
    return docs;
  }

  /** Reads one column of a sealed segment, and gives each value with its doc id. */
  public static void forEachValue(
      IndexSegment segment,
      String column,
      ImmutableRoaringBitmap docs,
      ObjIntConsumer<Object> action) {
    try (ColumnReader reader = new ColumnReader(segment, column, OptionalLong.empty(), null)) {
      docs.forEach((int docId) -> action.accept(reader.value(docId), docId));
    }
  }

  /** Reads the docs in order, and hands them over in one batch that is reused. */
  public void forEachBatch(ImmutableRoaringBitmap docs, Consumer<RowBatch> action) {
    EncodedDictionary known =
        sealed && keyColumns.size() == 1
            ? EncodedDictionary.of(keyColumns.get(0), keyEncoder, docs.getCardinality())
            : null;
    BatchIterator iterator = docs.getBatchIterator();
    while (iterator.hasNext()) {
      batch.count = iterator.nextBatch(batch.docIds);
      if (batch.count > 0) {
        if (known != null) {
          known.readKeys(batch);
        } else {
          readKeys();
        }
        readOrder();
        readDeleteFlags();
        action.accept(batch);
      }
    }
  }

  private void readKeys() {
    ColumnBatch first = keyColumns.get(0);
    if (keyColumns.size() == 1 && first.holdsWholeNumbers()) {
      long[] numbers = first.readWholeNumbers(batch.docIds, batch.count);
      for (int row = 0; row < batch.count; row++) {
        keyEncoder.encode(numbers[row], first.holdsInts(), batch.keys[row]);
      }
      return;
    }
    Object[][] columns = read(keyColumns);
    Object[] values = new Object[columns.length];
    for (int row = 0; row < batch.count; row++) {
      for (int column = 0; column < values.length; column++) {
        values[column] = columns[column][row];
      }
      keyEncoder.encode(values, batch.keys[row]);
    }
  }

  private void readOrder() {
    if (comparisons.keepsWholeNumbers()
        && comparisonColumns.size() == 1
        && comparisonColumns.get(0).holdsWholeNumbers()) {
      long[] numbers = comparisonColumns.get(0).readWholeNumbers(batch.docIds, batch.count);
      for (int row = 0; row < batch.count; row++) {
        batch.comparisons[row].word = numbers[row];
      }
      return;
    }
    Object[][] columns = read(comparisonColumns);
    @Nullable Object[] values =
        columns.length == 0 ? new Object[] {creationTime} : new Object[columns.length];
    for (int row = 0; row < batch.count; row++) {
      for (int column = 0; column < columns.length; column++) {
        boolean isNull =
            IndexedColumns.ordersByNull(columns.length)
                && comparisonColumns.get(column).isNull(batch.docIds[row]);
        values[column] = isNull ? null : columns[column][row];
      }
      comparisons.encode(values, batch.comparisons[row]);
    }
  }

  private void readDeleteFlags() {
    if (deleteColumn != null) {
      Object[] flags = deleteColumn.read(batch.docIds, batch.count);
      for (int row = 0; row < batch.count; row++) {
        batch.deleted[row] = BooleanUtils.toBoolean(flags[row]);
      }
    }
  }

  private Object[][] read(List<ColumnBatch> columns) {
    Object[][] values = new Object[columns.size()][];
    for (int column = 0; column < values.length; column++) {
      values[column] = columns.get(column).read(batch.docIds, batch.count);
    }
    return values;
  }

  @Override
  public void close() {
    keyColumns.forEach(ColumnBatch::close);
    comparisonColumns.forEach(ColumnBatch::close);
    if (deleteColumn != null) {
      deleteColumn.close();
    }
  }
}
