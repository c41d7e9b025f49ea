package org.apache.pinot.segment.local.upsert.kit.segment;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.pinot.segment.local.segment.readers.PinotSegmentColumnReader;
import org.apache.pinot.segment.local.upsert.kit.release.PinotCalls;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.mutable.MutableForwardIndex;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.index.reader.NullValueVectorReader;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Reads one column of one segment by doc id, and stays usable while a consuming segment grows. */
final class ColumnReader implements AutoCloseable {
  private final String column;
  private final ForwardIndexReader<?> forwardIndex;
  private final @Nullable Dictionary dictionary;
  private final @Nullable NullValueVectorReader growingNulls;
  private final @Nullable ImmutableRoaringBitmap sealedNulls;
  private final boolean arraysGrow;
  private final boolean hasPlainDictIds;
  private final boolean hasSealedText;
  private int fetchedDocId = -1;
  private int fetchedDictId;
  private int maxArrayLength;
  private final @Nullable ChunkReader chunks;
  private final @Nullable CachedColumn cache;
  private @Nullable PinotSegmentColumnReader values;

  /** See {@link ChunkReader} for the limit. */
  ColumnReader(
      IndexSegment segment, String column, OptionalLong serverLimit, @Nullable CachedColumn cache) {
    this.cache = cache;
    DataSource source = segment.getDataSource(column);
    forwardIndex =
        Objects.requireNonNull(
            source.getForwardIndex(),
            () -> "Upserts must read column '" + column + "', whose forward index is disabled");
    this.column = column;
    dictionary = dictionaryOf(source);
    NullValueVectorReader nulls = source.getNullValueVector();
    boolean consuming = segment instanceof MutableSegment;
    growingNulls = consuming ? nulls : null;
    // Pinot's reader for sealed segments parses the bitmap again on every call.
    sealedNulls = consuming || nulls == null ? null : nulls.getNullBitmap();
    arraysGrow = consuming && dictionary != null && !forwardIndex.isSingleValue();
    hasPlainDictIds =
        dictionary != null
            && forwardIndex.isSingleValue()
            && !source.getDataSourceMetadata().isSorted();
    hasSealedText =
        hasPlainDictIds
            && !consuming
            && dictionary != null
            && dictionary.getValueType() == DataType.STRING;
    maxArrayLength = Math.max(0, source.getDataSourceMetadata().getMaxNumValuesPerMVEntry());
    boolean fixedSize = forwardIndex.isSingleValue() && forwardIndex.getStoredType().isFixedWidth();
    chunks =
        consuming || dictionary != null
            ? null
            : new ChunkReader(this::open, !fixedSize, serverLimit);
  }

  /** The dictionary that rows refer to. A raw column can have one too, for its other indexes. */
  static @Nullable Dictionary dictionaryOf(DataSource source) {
    return Objects.requireNonNull(source.getForwardIndex()).isDictionaryEncoded()
        ? source.getDictionary()
        : null;
  }

  private PinotSegmentColumnReader open() {
    return PinotCalls.newColumnReader(column, forwardIndex, dictionary, maxArrayLength);
  }

  boolean isNull(int docId) {
    return sealedNulls != null
        ? sealedNulls.contains(docId)
        : growingNulls != null && growingNulls.isNull(docId);
  }

  /** Takes the step of {@link #value} that misses the cache, so that several can overlap. */
  @SuppressWarnings("NullAway") // Unsorted dictionary ids are read without a context.
  void prefetch(int docId) {
    if (hasPlainDictIds) {
      fetchedDictId = forwardIndex.getDictId(docId, null);
      fetchedDocId = docId;
    }
  }

  /** The stored value, which for NULL is the column's default. */
  Object value(int docId) {
    if (docId == fetchedDocId && dictionary != null) {
      return dictionary.get(fetchedDictId);
    }
    if (chunks != null) {
      return cache == null ? chunks.value(docId) : cache.value(docId, chunks);
    }
    if (arraysGrow) {
      int length = ((MutableForwardIndex) forwardIndex).getNumValuesMV(docId);
      if (length > maxArrayLength) {
        maxArrayLength = 2 * length;
        values = null;
      }
    }
    if (values == null) {
      values = open();
    }
    return values.getValue(docId);
  }

  /** As {@link #value}, but a sealed dictionary's text is its UTF-8 bytes. */
  @SuppressWarnings("NullAway") // Unsorted dictionary ids are read without a context.
  Object keyValue(int docId) {
    return hasSealedText
        ? dictionary.getBytesValue(forwardIndex.getDictId(docId, null))
        : value(docId);
  }

  @Nullable Object valueOrNull(int docId) {
    return isNull(docId) ? null : value(docId);
  }

  @Override
  public void close() {
    try (PinotSegmentColumnReader open = values) {
      if (chunks != null) {
        chunks.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
