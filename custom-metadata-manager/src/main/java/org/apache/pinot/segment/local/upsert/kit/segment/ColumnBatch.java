package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.Objects;
import java.util.OptionalLong;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReaderContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a single-value column for many docs at a time. Tight loops over dictionary ids let their
 * cache misses overlap.
 */
final class ColumnBatch implements AutoCloseable {
  private final ColumnReader rawValues;
  private final ForwardIndexReader<ForwardIndexReaderContext> forwardIndex;
  private final @Nullable Dictionary dictionary;
  private final DataType type;
  private final int[] dictIds = new int[RowBatch.SIZE];
  private final long[] longs = new long[RowBatch.SIZE];
  private final byte[][] texts = new byte[RowBatch.SIZE][];
  private final Object[] values = new Object[RowBatch.SIZE];
  private final boolean textAsBytes;
  private @Nullable ForwardIndexReaderContext context;

  @SuppressWarnings("unchecked") // It is given only the context that it made.
  ColumnBatch(IndexSegment segment, String column, boolean textAsBytes) {
    rawValues = new ColumnReader(segment, column, OptionalLong.empty(), null);
    DataSource source = segment.getDataSource(column);
    forwardIndex =
        (ForwardIndexReader<ForwardIndexReaderContext>)
            Objects.requireNonNull(source.getForwardIndex());
    dictionary = ColumnReader.dictionaryOf(source);
    type = dictionary == null ? forwardIndex.getStoredType() : dictionary.getValueType();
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
    if (textAsBytes && type == DataType.STRING) {
      dictionary.readBytesValues(dictIds, count, texts);
      return texts;
    }
    for (int i = 0; i < count; i++) {
      values[i] = dictionary.get(dictIds[i]);
    }
    return values;
  }

  boolean holdsWholeNumbers() {
    return type == DataType.INT || type == DataType.LONG;
  }

  boolean holdsInts() {
    return type == DataType.INT;
  }

  /** As {@link #read}, for whole numbers, which it does not box. */
  @SuppressWarnings("NullAway") // Pinot's readers take the context that they made, be it null.
  long[] readWholeNumbers(int[] docIds, int count) {
    if (dictionary != null) {
      dictionary.readLongValues(readDictIds(docIds, count), count, longs);
    } else {
      forwardIndex.readValuesSV(docIds, count, longs, context());
    }
    return longs;
  }

  /** The dictionary that {@link #readDictIds} refers to, if the column is read through one. */
  @Nullable Dictionary dictionary() {
    return dictionary;
  }

  /** Whether two ids always stand for values that differ, and for numbers in their order. */
  boolean hasIdsOfPlainValues() {
    return dictionary != null
        && dictionary.isSorted()
        && (holdsWholeNumbers() || type == DataType.STRING);
  }

  @SuppressWarnings("NullAway") // As above.
  int[] readDictIds(int[] docIds, int count) {
    forwardIndex.readDictIds(docIds, count, dictIds, context());
    return dictIds;
  }

  boolean isNull(int docId) {
    return rawValues.isNull(docId);
  }

  private @Nullable ForwardIndexReaderContext context() {
    if (context == null) {
      context = forwardIndex.createContext();
    }
    return context;
  }

  @Override
  public void close() {
    try (ForwardIndexReaderContext open = context) {
      rawValues.close();
    }
  }
}
