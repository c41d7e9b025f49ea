package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.FailableSupplier;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.jspecify.annotations.Nullable;

/** Streams events from the rows of a Parquet or ORC file. A row's number stands for its line. */
final class ColumnarEvents {
  /** Times and dates are instants, and all else is as JSON or Avro would give it. */
  interface Rows extends Closeable {
    /** Null at the end. */
    @Nullable Map<String, @Nullable Object> next() throws IOException;
  }

  private ColumnarEvents() {}

  static void read(
      FailableSupplier<Rows, IOException> file,
      String source,
      CsvCells cells,
      Predicate<LazyEvent> sink) {
    Rows rows = reading(source, file);
    try {
      long number = 0;
      for (Map<String, @Nullable Object> row = reading(source, rows::next);
          row != null;
          row = reading(source, rows::next)) {
        Map<String, @Nullable Object> fields = row;
        fields.replaceAll((name, value) -> withTimes(value, name, cells));
        if (!sink.test(LazyEvent.of(InputEvent.of(++number, fields)))) {
          return;
        }
      }
    } finally {
      IOUtils.closeQuietly(rows);
    }
  }

  /** Both libraries report a damaged file by exceptions of any kind. */
  private static <T extends @Nullable Object> T reading(
      String source, FailableSupplier<T, IOException> step) {
    try {
      return step.get();
    } catch (IOException | RuntimeException e) {
      throw new Mistake(
          "cannot read " + source + ": " + StringUtils.abbreviate(Text.reason(e), 300), e);
    }
  }

  private static @Nullable Object withTimes(@Nullable Object value, String field, CsvCells cells) {
    if (value instanceof Instant time) {
      return cells.timeOf(field, time.toEpochMilli());
    } else if (value instanceof List<?> values) {
      return values.stream().map(each -> withTimes(each, field, cells)).toList();
    } else if (value instanceof Map<?, ?> entries) {
      Map<Object, @Nullable Object> map = new LinkedHashMap<>();
      entries.forEach((key, each) -> map.put(key, withTimes(each, "", cells)));
      return map;
    }
    return value;
  }
}
