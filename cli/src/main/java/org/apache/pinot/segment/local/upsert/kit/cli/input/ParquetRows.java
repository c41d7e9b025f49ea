package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** The rows of a Parquet file. */
final class ParquetRows implements ColumnarEvents.Rows {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  private final ParquetFileReader file;
  private final MessageType schema;
  private @Nullable RecordReader<Group> group;
  private long rowsLeft;

  ParquetRows(Path path) throws IOException {
    file =
        ParquetFileReader.open(
            new LocalInputFile(path),
            ParquetReadOptions.builder(new PlainParquetConfiguration())
                .usePageChecksumVerification(true)
                .build());
    schema = file.getFileMetaData().getSchema();
  }

  @Override
  public @Nullable Map<String, @Nullable Object> next() throws IOException {
    while (group == null || rowsLeft == 0) {
      PageReadStore pages = file.readNextRowGroup();
      if (pages == null) {
        return null;
      }
      rowsLeft = pages.getRowCount();
      group =
          new ColumnIOFactory()
              .getColumnIO(schema)
              .getRecordReader(pages, new GroupRecordConverter(schema));
    }
    rowsLeft--;
    return fieldsOf(group.read());
  }

  private static Map<String, @Nullable Object> fieldsOf(Group row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < row.getType().getFieldCount(); i++) {
      fields.put(row.getType().getFieldName(i), fieldOf(row, i));
    }
    return fields;
  }

  private static @Nullable Object fieldOf(Group row, int field) {
    int count = row.getFieldRepetitionCount(field);
    if (row.getType().getType(field).isRepetition(Type.Repetition.REPEATED)) {
      return IntStream.range(0, count).mapToObj(i -> valueOf(row, field, i)).toList();
    }
    return count == 0 ? null : valueOf(row, field, 0);
  }

  private static Object valueOf(Group row, int field, int index) {
    Type type = row.getType().getType(field);
    if (!type.isPrimitive()) {
      return nested(row.getGroup(field, index));
    }
    LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
    return switch (type.asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> row.getBoolean(field, index);
      case FLOAT -> row.getFloat(field, index);
      case DOUBLE -> row.getDouble(field, index);
      case INT32 -> whole(row.getInteger(field, index), meaning);
      case INT64 -> whole(row.getLong(field, index), meaning);
      case INT96 -> {
        NanoTime time = NanoTime.fromBinary(row.getInt96(field, index));
        yield Instant.EPOCH
            .plus(time.getJulianDay() - JULIAN_DAY_OF_1970, ChronoUnit.DAYS)
            .plusNanos(time.getTimeOfDayNanos());
      }
      default -> binary(row.getBinary(field, index), meaning);
    };
  }

  private static Object nested(Group value) {
    LogicalTypeAnnotation meaning = value.getType().getLogicalTypeAnnotation();
    if (meaning instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
      Type repeated = value.getType().getType(0);
      // Older writers repeat the element itself.
      boolean wrapsElement =
          !repeated.isPrimitive()
              && repeated.asGroupType().getFieldCount() == 1
              && !repeated.getName().equals("array")
              && !repeated.getName().endsWith("_tuple");
      return IntStream.range(0, value.getFieldRepetitionCount(0))
          .mapToObj(i -> wrapsElement ? fieldOf(value.getGroup(0, i), 0) : valueOf(value, 0, i))
          .toList();
    } else if (meaning instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation) {
      Map<String, @Nullable Object> map = new LinkedHashMap<>();
      for (int i = 0; i < value.getFieldRepetitionCount(0); i++) {
        map.put(String.valueOf(fieldOf(value.getGroup(0, i), 0)), fieldOf(value.getGroup(0, i), 1));
      }
      return map;
    }
    return fieldsOf(value);
  }

  private static Object whole(Number value, @Nullable LogicalTypeAnnotation meaning) {
    if (meaning instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
      return BigDecimal.valueOf(value.longValue(), decimal.getScale());
    } else if (meaning instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation) {
      return Instant.EPOCH.plus(value.longValue(), ChronoUnit.DAYS);
    } else if (meaning instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time) {
      return Instant.EPOCH.plus(value.longValue(), ChronoUnit.valueOf(time.getUnit().name()));
    } else if (meaning instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer
        && !integer.isSigned()
        && value.longValue() < 0) {
      return value instanceof Integer small
          ? (Object) Integer.toUnsignedLong(small)
          : Long.toUnsignedString(value.longValue());
    }
    return value;
  }

  private static Object binary(Binary value, @Nullable LogicalTypeAnnotation meaning) {
    if (meaning instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
      return new BigDecimal(new BigInteger(value.getBytes()), decimal.getScale());
    } else if (meaning instanceof LogicalTypeAnnotation.UUIDLogicalTypeAnnotation) {
      ByteBuffer halves = ByteBuffer.wrap(value.getBytes());
      return new UUID(halves.getLong(), halves.getLong()).toString();
    }
    boolean isText =
        meaning instanceof LogicalTypeAnnotation.StringLogicalTypeAnnotation
            || meaning instanceof LogicalTypeAnnotation.EnumLogicalTypeAnnotation
            || meaning instanceof LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
    return isText ? value.toStringUsingUTF8() : value.getBytes();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
