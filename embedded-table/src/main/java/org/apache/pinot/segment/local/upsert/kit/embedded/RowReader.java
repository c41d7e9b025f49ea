package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.segment.readers.PinotSegmentColumnReader;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.segment.spi.SegmentMetadata;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.metadata.SegmentMetadataImpl;
import org.apache.pinot.segment.spi.index.mutable.ThreadSafeMutableRoaringBitmap;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.apache.pinot.spi.utils.BytesUtils;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Reads a table's rows as plain values that compare with {@code equals}. */
final class RowReader {
  private RowReader() {}

  /** Visits what a query with these options sees, holding the segments as a query does. */
  static void forEachVisible(
      EmbeddedTableDataManager table,
      Map<String, String> queryOptions,
      Consumer<Map<String, Object>> action) {
    boolean consistent =
        table.isUpsertOnKit()
            || (table.isUpsertEnabled()
                && table.tableManager().getContext().getConsistencyMode()
                    != UpsertConfig.ConsistencyMode.NONE);
    List<SegmentDataManager> held = new ArrayList<>();
    try {
      List<SegmentContext> contexts;
      if (consistent) {
        table.tableManager().lockForSegmentContexts();
      }
      try {
        held.addAll(table.acquireAllSegments());
        contexts = table.getSegmentContexts(segmentsOf(held), queryOptions);
      } finally {
        if (consistent) {
          table.tableManager().unlockForSegmentContexts();
        }
      }
      for (SegmentContext context : contexts) {
        read(context.getIndexSegment(), context.getQueryableDocIdsSnapshot(), Map.of(), action);
      }
    } finally {
      held.forEach(table::releaseSegment);
    }
  }

  /** Finds the valid rows, tombstones included, that have these values. */
  static List<Map<String, Object>> findValid(
      EmbeddedTableDataManager table, Map<String, Object> values) {
    List<Map<String, Object>> found = new ArrayList<>();
    List<SegmentDataManager> held = table.acquireAllSegments();
    try {
      for (IndexSegment segment : segmentsOf(held)) {
        ThreadSafeMutableRoaringBitmap valid = segment.getValidDocIds();
        MutableRoaringBitmap docs = valid == null ? null : valid.getMutableRoaringBitmap();
        if (docs != null) {
          docs.andNot(table.keptPagesOf(segment));
        }
        read(segment, docs, values, found::add);
      }
    } finally {
      held.forEach(table::releaseSegment);
    }
    return found;
  }

  static List<IndexSegment> segmentsOf(List<SegmentDataManager> held) {
    return held.stream()
        .flatMap(
            one ->
                one.hasMultiSegments() ? one.getSegments().stream() : Stream.of(one.getSegment()))
        .sorted(
            Comparator.comparingLong(RowReader::creationTime)
                .thenComparing(IndexSegment::getSegmentName))
        .toList();
  }

  static Map<String, Object> plain(GenericRow row, Schema schema) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (String column : schema.getPhysicalColumnNames()) {
      Object value = row.getValue(column);
      if (value != null && !row.isNullValue(column)) {
        values.put(column, plain(value, schema.getFieldSpecFor(column).getDataType()));
      }
    }
    return values;
  }

  private static Object plain(Object stored, DataType type) {
    if (stored instanceof Object[] values) {
      return Arrays.stream(values).map(value -> plain(value, type)).toList();
    }
    if (stored instanceof byte[] bytes) {
      return NewerTypes.isUuid(type)
          ? Values.convert(bytes, type).toString()
          : BytesUtils.toHexString(bytes);
    }
    return type == DataType.BOOLEAN ? BooleanUtils.toBoolean(stored) : stored;
  }

  private static long creationTime(IndexSegment segment) {
    SegmentMetadata metadata = segment.getSegmentMetadata();
    return metadata instanceof SegmentMetadataImpl known && known.getZkCreationTime() > 0
        ? known.getZkCreationTime()
        : metadata.getIndexCreationTime();
  }

  private static void read(
      IndexSegment segment,
      @Nullable MutableRoaringBitmap docIds,
      Map<String, Object> wanted,
      Consumer<Map<String, Object>> action) {
    // A consuming segment marks a row valid before it writes it, so count before opening readers.
    int written = segment.getSegmentMetadata().getTotalDocs();
    if (written == 0) {
      return;
    }
    List<Column> columns = new ArrayList<>();
    try {
      for (String name : new TreeSet<>(segment.getPhysicalColumnNames())) {
        DataSource source = segment.getDataSource(name);
        if (source.getForwardIndex() != null) {
          DataType type = source.getDataSourceMetadata().getDataType();
          columns.add(new Column(name, type, new PinotSegmentColumnReader(segment, name)));
        }
      }
      List<Column> tested = columns.stream().filter(one -> wanted.containsKey(one.name)).toList();
      (docIds == null ? IntStream.range(0, written) : docIds.stream())
          .filter(docId -> docId < written)
          .filter(
              docId -> tested.stream().allMatch(one -> one.at(docId).equals(wanted.get(one.name))))
          .forEach(docId -> action.accept(rowAt(columns, docId)));
    } finally {
      columns.forEach(column -> IOUtils.closeQuietly(column.reader));
    }
  }

  private static Map<String, Object> rowAt(List<Column> columns, int docId) {
    Map<String, Object> row = new LinkedHashMap<>();
    for (Column column : columns) {
      if (!column.reader.isNull(docId)) {
        row.put(column.name, column.at(docId));
      }
    }
    return row;
  }

  private record Column(String name, DataType type, PinotSegmentColumnReader reader) {
    Object at(int docId) {
      return plain(reader.getValue(docId), type);
    }
  }
}
