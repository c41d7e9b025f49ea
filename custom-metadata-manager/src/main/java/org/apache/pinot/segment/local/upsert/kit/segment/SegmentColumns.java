package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.spi.ColumnMetadata;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.FieldSpec;
import org.jspecify.annotations.Nullable;

/** Reads single rows of one segment, and keeps its column readers open in between. */
public final class SegmentColumns implements AutoCloseable {
  private static final ColumnReader[] NO_READERS = {};

  private final IndexSegment segment;
  private final IndexedColumns columns;
  private final long creationTime;
  private final ReadLimits limits;
  private final Map<String, Optional<CachedColumn>> caches = new HashMap<>();
  private final Object[] keyValues;
  private final KeyEncoder keyEncoder;
  private final OptionalLong lowest;
  private final OptionalLong highest;
  private final Map<String, ColumnReader> byName = new HashMap<>();
  private ColumnReader[] keyReaders = NO_READERS;
  private @Nullable List<FieldSpec> fields;
  private @Nullable ColumnReader[] byPosition = NO_READERS;

  /** The creation time is every row's comparison value in a table with no comparison column. */
  public SegmentColumns(
      IndexSegment segment, IndexedColumns columns, long creationTime, ReadLimits limits) {
    this.segment = segment;
    this.columns = columns;
    this.creationTime = creationTime;
    this.limits = limits;
    keyValues = new Object[columns.key().size()];
    keyEncoder = columns.newKeyEncoder();
    lowest = boundOf(segment, columns, ColumnMetadata::getMinValue);
    highest = boundOf(segment, columns, ColumnMetadata::getMaxValue);
  }

  private static OptionalLong boundOf(
      IndexSegment segment,
      IndexedColumns columns,
      Function<ColumnMetadata, @Nullable Object> bound) {
    if (segment instanceof MutableSegment
        || columns.comparison().size() != 1
        || !columns.comparisons().keepsWholeNumbers()) {
      return OptionalLong.empty();
    }
    ColumnMetadata column =
        segment.getSegmentMetadata().getColumnMetadataFor(columns.comparison().get(0));
    Object value = column == null ? null : bound.apply(column);
    return value instanceof Long || value instanceof Integer
        ? OptionalLong.of(((Number) value).longValue())
        : OptionalLong.empty();
  }

  /** Gives the word of the segment's highest comparison value, and says whether that is known. */
  public boolean readHighest(ComparisonValue out) {
    out.word = highest.orElse(0);
    return highest.isPresent();
  }

  /** As {@link #readHighest}. */
  public boolean readLowest(ComparisonValue out) {
    out.word = lowest.orElse(0);
    return lowest.isPresent();
  }

  public void readKey(int docId, EncodedKey out) {
    if (keyReaders.length == 0) {
      keyReaders = columns.key().stream().map(this::reader).toArray(ColumnReader[]::new);
    }
    for (int i = 0; i < keyValues.length; i++) {
      keyValues[i] = keyReaders[i].keyValue(docId);
    }
    keyEncoder.encode(keyValues, out);
  }

  public void readComparison(int docId, ComparisonValue out) {
    List<String> names = columns.comparison();
    @Nullable Object[] values =
        names.isEmpty() ? new Object[] {creationTime} : new Object[names.size()];
    for (int i = 0; i < names.size(); i++) {
      ColumnReader reader = reader(names.get(i));
      values[i] =
          IndexedColumns.ordersByNull(names.size())
              ? reader.valueOrNull(docId)
              : reader.value(docId);
    }
    columns.comparisons().encode(values, out);
  }

  public @Nullable Object valueOrNull(String column, int docId) {
    return reader(column).valueOrNull(docId);
  }

  /** The readers opened so far, by their columns' positions in this list. */
  @Nullable ColumnReader[] readersOf(List<FieldSpec> positions) {
    if (!positions.equals(fields)) {
      fields = positions;
      byPosition = new ColumnReader[positions.size()];
    }
    return byPosition;
  }

  boolean has(String column) {
    return segment.getColumnNames().contains(column);
  }

  ColumnReader reader(String column) {
    ColumnReader reader = byName.get(column);
    if (reader == null) {
      Optional<CachedColumn> cache =
          caches.computeIfAbsent(
              column,
              name -> Optional.ofNullable(CachedColumn.of(segment, name, limits.cacheBytes)));
      reader =
          new ColumnReader(
              segment, column, OptionalLong.of(limits.readerBytes), cache.orElse(null));
      byName.put(column, reader);
    }
    return reader;
  }

  /** Touches none of the segment's data. */
  @Override
  public void close() {
    closeReaders();
    caches.values().forEach(cache -> cache.ifPresent(CachedColumn::close));
    caches.clear();
  }

  /** A later read opens its reader again. */
  public void closeReaders() {
    byName.values().forEach(ColumnReader::close);
    byName.clear();
    keyReaders = NO_READERS;
    fields = null;
    byPosition = NO_READERS;
  }
}
