package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.local.segment.readers.PinotSegmentColumnReader;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.ReadMode;
import org.jspecify.annotations.Nullable;

/**
 * Reads a segment on this machine in a table's form, which may have other columns. For one thread.
 */
public final class SegmentReader implements AutoCloseable {
  public final ImmutableSegment segment;
  private final RowForm form;
  private final @Nullable PinotSegmentColumnReader[] readers;
  private final boolean[] hasOtherType;

  public SegmentReader(Path directory, RowForm form) {
    this(directory, form, UnaryOperator.identity());
  }

  /** Takes the name that each column has in the segment. */
  SegmentReader(Path directory, RowForm form, UnaryOperator<String> storedName) {
    this.form = form;
    segment = Failable.get(() -> ImmutableSegmentLoader.load(directory.toFile(), ReadMode.mmap));
    readers = new PinotSegmentColumnReader[form.fields.size()];
    hasOtherType = new boolean[readers.length];
    for (int i = 0; i < readers.length && docs() > 0; i++) {
      String name = storedName.apply(form.fields.get(i).getName());
      if (segment.getPhysicalColumnNames().contains(name)) {
        DataSource column = segment.getDataSource(name);
        if (column.getForwardIndex() == null) {
          close();
          throw new Mistake(
              "column '" + name + "' has no forward index, so its stored values cannot be read");
        }
        readers[i] = new PinotSegmentColumnReader(segment, name);
        hasOtherType[i] =
            column.getDataSourceMetadata().getDataType().getStoredType()
                != form.fields.get(i).getDataType().getStoredType();
      }
    }
  }

  public int docs() {
    return segment.getSegmentMetadata().getTotalDocs();
  }

  public @Nullable Object[] row(int docId) {
    @Nullable Object[] row = form.newRow();
    for (int i = 0; i < readers.length; i++) {
      read(row, i, docId);
    }
    return row;
  }

  /** A row that has only these columns. */
  public @Nullable Object[] part(int docId, List<Integer> columns) {
    @Nullable Object[] row = form.newRow();
    columns.forEach(column -> read(row, column, docId));
    return row;
  }

  private void read(@Nullable Object[] row, int column, int docId) {
    PinotSegmentColumnReader reader = readers[column];
    if (reader != null) {
      Object value = reader.getValue(docId);
      value =
          hasOtherType[column]
              ? convert(value, form.fields.get(column).getDataType().getStoredType())
              : value;
      if (reader.isNull(docId)) {
        form.putNull(row, column, value);
      } else {
        row[column] = value;
      }
    }
  }

  private static Object convert(Object value, DataType type) {
    return value instanceof Object[] values
        ? Arrays.stream(values).map(each -> convert(each, type)).toArray()
        : Values.convert(value, type);
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(readers);
    segment.offload();
    segment.destroy();
  }
}
