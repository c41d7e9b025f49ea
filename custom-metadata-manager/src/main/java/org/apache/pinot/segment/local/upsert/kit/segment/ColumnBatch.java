package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.Objects;
import java.util.OptionalLong;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a single-value column for many docs at a time. Tight loops over dictionary ids let their
 * cache misses overlap.
 */
final class ColumnBatch implements AutoCloseable {
  private final ColumnReader rawValues;
  private final ForwardIndexReader<?> forwardIndex;
  private final @Nullable Dictionary dictionary;
  private final int[] dictIds = new int[RowBatch.SIZE];
  private final long[] longs = new long[RowBatch.SIZE];
  private final byte[][] texts = new byte[RowBatch.SIZE][];
  private final Object[] values = new Object[RowBatch.SIZE];
  private final boolean textAsBytes;

  ColumnBatch(IndexSegment segment, String column, boolean textAsBytes) {
    rawValues = new ColumnReader(segment, column, OptionalLong.empty());
    DataSource source = segment.getDataSource(column);
    forwardIndex = Objects.requireNonNull(source.getForwardIndex());
    // A sorted index would need a context; it is read in order, so one at a time is as fast.
    dictionary =
        source.getDataSourceMetadata().isSorted() ? null : ColumnReader.dictionaryOf(source);
    // A consuming segment can hold broken surrogate pairs, which UTF-8 would lose.
    this.textAsBytes = textAsBytes && segment instanceof ImmutableSegment;
  }

  /** Returns the docs' values in an array that is reused by the next call. */
  Object[] read(int[] docIds, int count) {
    if (dictionary == null) {
      for (int i = 0; i < count; i++) {
        values[i] = rawValues.value(docIds[i]);
      }
      return values;
    }
    readDictIds(docIds, count);
    if (textAsBytes && dictionary.getValueType() == DataType.STRING) {
      dictionary.readBytesValues(dictIds, count, texts);
      return texts;
    } else if (dictionary.getValueType() == DataType.LONG) {
      dictionary.readLongValues(dictIds, count, longs);
      for (int i = 0; i < count; i++) {
        values[i] = longs[i];
      }
    } else {
      for (int i = 0; i < count; i++) {
        values[i] = dictionary.get(dictIds[i]);
      }
    }
    return values;
  }

  /** The dictionary that {@link #readDictIds} refers to, if the column is read through one. */
  @Nullable Dictionary dictionary() {
    return dictionary;
  }

  @SuppressWarnings("NullAway") // Unsorted dictionary ids are read without a context.
  int[] readDictIds(int[] docIds, int count) {
    forwardIndex.readDictIds(docIds, count, dictIds, null);
    return dictIds;
  }

  boolean isNull(int docId) {
    return rawValues.isNull(docId);
  }

  @Override
  public void close() {
    rawValues.close();
  }
}
