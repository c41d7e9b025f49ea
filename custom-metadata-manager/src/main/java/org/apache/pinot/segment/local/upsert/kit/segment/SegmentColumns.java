package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.FieldSpec;
import org.jspecify.annotations.Nullable;

/** Reads single rows of one segment, and keeps its column readers open in between. */
public final class SegmentColumns implements AutoCloseable {
  private static final ColumnReader[] NO_READERS = {};

  private final IndexSegment segment;
  private final UpsertColumns columns;
  private final long creationTime;
  private final OptionalLong serverLimit;
  private final Map<String, ColumnReader> byName = new HashMap<>();
  private @Nullable List<FieldSpec> fields;
  private @Nullable ColumnReader[] byPosition = NO_READERS;

  /** The creation time is every row's comparison value in a table with no comparison column. */
  public SegmentColumns(
      IndexSegment segment, UpsertColumns columns, long creationTime, long serverLimit) {
    this.segment = segment;
    this.columns = columns;
    this.creationTime = creationTime;
    this.serverLimit = OptionalLong.of(serverLimit);
  }

  public void readKey(int docId, EncodedKey out) {
    Object[] values = columns.key().stream().map(name -> reader(name).value(docId)).toArray();
    columns.newKeyEncoder().encode(values, out);
  }

  public void readComparison(int docId, ComparisonValue out) {
    List<String> names = columns.comparison();
    @Nullable Object[] values =
        names.isEmpty() ? new Object[] {creationTime} : new Object[names.size()];
    for (int i = 0; i < names.size(); i++) {
      ColumnReader reader = reader(names.get(i));
      values[i] =
          UpsertColumns.ordersByNull(names.size())
              ? reader.valueOrNull(docId)
              : reader.value(docId);
    }
    columns.comparisons().encode(values, out);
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
    return byName.computeIfAbsent(column, name -> new ColumnReader(segment, name, serverLimit));
  }

  /** Touches none of the segment's data. A later read opens its reader again. */
  @Override
  public void close() {
    byName.values().forEach(ColumnReader::close);
    byName.clear();
    fields = null;
    byPosition = NO_READERS;
  }
}
