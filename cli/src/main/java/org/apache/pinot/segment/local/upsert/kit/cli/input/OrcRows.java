package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.io.IOException;
import java.math.RoundingMode;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** The rows of an ORC file. */
final class OrcRows implements ColumnarEvents.Rows {
  private final Reader file;
  private final RecordReader rows;
  private final VectorizedRowBatch batch;
  private int next;

  OrcRows(Path path) throws IOException {
    Configuration settings = new Configuration(false);
    // Hadoop's usual way to a file system asks who the user is, and looks for checksum files.
    RawLocalFileSystem disk = new RawLocalFileSystem();
    disk.initialize(URI.create("file:///"), settings);
    file =
        OrcFile.createReader(
            new org.apache.hadoop.fs.Path(path.toUri()),
            OrcFile.readerOptions(settings)
                .filesystem(disk)
                .useUTCTimestamp(true)
                .convertToProlepticGregorian(true));
    if (file.getSchema().getCategory() != TypeDescription.Category.STRUCT) {
      file.close();
      throw new IOException("its rows have no named columns");
    }
    rows = file.rows();
    batch = file.getSchema().createRowBatch();
  }

  @Override
  public @Nullable Map<String, @Nullable Object> next() throws IOException {
    if (next == batch.size) {
      next = 0;
      if (!rows.nextBatch(batch)) {
        return null;
      }
    }
    return fieldsOf(file.getSchema(), batch.cols, next++);
  }

  private static Map<String, @Nullable Object> fieldsOf(
      TypeDescription type, ColumnVector[] columns, int row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < columns.length; i++) {
      fields.put(type.getFieldNames().get(i), valueOf(type.getChildren().get(i), columns[i], row));
    }
    return fields;
  }

  private static @Nullable Object valueOf(TypeDescription type, ColumnVector column, long place) {
    int row = column.isRepeating ? 0 : (int) place;
    if (!column.noNulls && column.isNull[row]) {
      return null;
    }
    return switch (type.getCategory()) {
      case BOOLEAN -> ((LongColumnVector) column).vector[row] != 0;
      case BYTE, SHORT, INT -> (int) ((LongColumnVector) column).vector[row];
      case LONG -> ((LongColumnVector) column).vector[row];
      case FLOAT -> (float) ((DoubleColumnVector) column).vector[row];
      case DOUBLE -> ((DoubleColumnVector) column).vector[row];
      case DECIMAL ->
          ((DecimalColumnVector) column)
              .vector[row]
              .getHiveDecimal()
              .bigDecimalValue()
              .setScale(type.getScale(), RoundingMode.UNNECESSARY);
      case DATE -> Instant.EPOCH.plus(((LongColumnVector) column).vector[row], ChronoUnit.DAYS);
      case TIMESTAMP, TIMESTAMP_INSTANT ->
          Instant.ofEpochMilli(((TimestampColumnVector) column).time[row]);
      case BINARY -> bytesOf((BytesColumnVector) column, row);
      case STRING, CHAR, VARCHAR ->
          new String(bytesOf((BytesColumnVector) column, row), StandardCharsets.UTF_8);
      case STRUCT -> fieldsOf(type, ((StructColumnVector) column).fields, row);
      case LIST ->
          placesOf((MultiValuedColumnVector) column, row)
              .mapToObj(
                  i -> valueOf(type.getChildren().get(0), ((ListColumnVector) column).child, i))
              .toList();
      case MAP -> mapOf(type, (MapColumnVector) column, row);
      case UNION -> {
        int tag = ((UnionColumnVector) column).tags[row];
        yield valueOf(type.getChildren().get(tag), ((UnionColumnVector) column).fields[tag], row);
      }
    };
  }

  private static byte[] bytesOf(BytesColumnVector column, int row) {
    return column.length[row] == 0
        ? new byte[0]
        : Arrays.copyOfRange(
            column.vector[row], column.start[row], column.start[row] + column.length[row]);
  }

  private static LongStream placesOf(MultiValuedColumnVector column, int row) {
    return LongStream.range(column.offsets[row], column.offsets[row] + column.lengths[row]);
  }

  private static Map<String, @Nullable Object> mapOf(
      TypeDescription type, MapColumnVector column, int row) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    placesOf(column, row)
        .forEach(
            i ->
                map.put(
                    String.valueOf(valueOf(type.getChildren().get(0), column.keys, i)),
                    valueOf(type.getChildren().get(1), column.values, i)));
    return map;
  }

  @Override
  public void close() throws IOException {
    try (file) {
      rows.close();
    }
  }
}
