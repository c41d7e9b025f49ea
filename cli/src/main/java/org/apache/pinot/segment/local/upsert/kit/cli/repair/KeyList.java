package org.apache.pinot.segment.local.upsert.kit.cli.repair;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Words;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.input.CsvCells;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputFormat;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.transform.EvaluationException;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** The keys in a file: one a line, or the key columns of any file of events. */
public final class KeyList {
  private static final int MOST_KEYS = 1_000_000;
  private static final int KEYS_A_QUERY = 1000;
  private static final int HEAD_LINES = 10;
  private static final Pattern SEPARATOR = Pattern.compile("[,;\t]");

  private final RowForm form;
  private final Path file;
  private final Map<ByteBuffer, List<String>> keys = new LinkedHashMap<>();

  KeyList(Path file, RowForm form) {
    this.file = file;
    this.form = form;
    List<String> columns = form.table.keyColumns();
    CsvCells cells = new CsvCells(columns, form.table.schema()::getFieldSpecFor);
    InputFormat format = InputFormat.of(file);
    if (format != InputFormat.CSV
        && (format != InputFormat.JSON
            || StringUtils.containsIgnoreCase(file.toFile().getName(), ".json"))) {
      format.read(file, cells, this::add);
    } else if (hasHeader(columns)) {
      InputFormat.CSV.read(file, cells, this::add);
    } else {
      readLines(columns);
    }
  }

  private BufferedReader open() throws IOException {
    return new BufferedReader(
        new InputStreamReader(
            BOMInputStream.builder().setPath(file).get(), StandardCharsets.UTF_8.newDecoder()));
  }

  private boolean hasHeader(List<String> columns) {
    try (BufferedReader text = open()) {
      return text.lines()
          .filter(StringUtils::isNotBlank)
          .limit(HEAD_LINES)
          .anyMatch(
              line ->
                  columns.stream()
                      .allMatch(
                          column ->
                              SEPARATOR
                                  .splitAsStream(line)
                                  .anyMatch(
                                      cell ->
                                          StringUtils.strip(cell, "\" ")
                                              .equalsIgnoreCase(column))));
    } catch (IOException e) {
      throw Mistake.unreadable(file, e);
    } catch (UncheckedIOException e) {
      throw Mistake.unreadable(file, Objects.requireNonNull(e.getCause()));
    }
  }

  /** A whole line is a key, since it may hold any separator. */
  private void readLines(List<String> columns) {
    if (columns.size() > 1) {
      throw new Mistake(
          file + " needs a header that names the key's columns: " + String.join(",", columns));
    }
    try (BufferedReader text = open()) {
      long number = 1;
      for (String line = text.readLine(); line != null; line = text.readLine(), number++) {
        if (!line.isBlank()) {
          add(
              number,
              Map.of(
                  columns.get(0),
                  StringEscapeUtils.unescapeCsv(line.strip())
                      .replaceFirst("^\"([^\"]*)\"$", "$1")));
        }
      }
    } catch (IOException e) {
      throw Mistake.unreadable(file, e);
    }
  }

  private boolean add(InputEvent event) {
    if (event.unreadable() != null) {
      throw new Mistake(file + ", line " + event.line() + ": " + event.unreadable());
    }
    add(event.line(), event.fields());
    return true;
  }

  private void add(long line, Map<String, Object> fields) {
    @Nullable Object[] row = form.newRow();
    List<String> texts = new ArrayList<>();
    for (int column : form.keyColumns) {
      FieldSpec field = form.fields.get(column);
      Object given = fields.get(field.getName());
      if (given == null) {
        throw new Mistake(file + ", line " + line + ": it has no " + field.getName());
      }
      try {
        Object stored =
            Values.convert(
                Values.convert(given, field.getDataType()), field.getDataType().getStoredType());
        row[column] = stored;
        texts.add(
            field.getDataType() == DataType.BOOLEAN
                ? Boolean.toString(stored.equals(1))
                : field.getDataType().getStoredType().toString(stored));
      } catch (EvaluationException e) {
        throw new Mistake(
            file + ", line " + line + ": '" + given + "' is no " + field.getDataType(), e);
      }
    }
    keys.put(ByteBuffer.wrap(form.keyOf(row)), texts);
    if (keys.size() > MOST_KEYS) {
      throw new Mistake(file + " has more than the limit of " + Text.count(MOST_KEYS, "key"));
    }
  }

  boolean contains(byte[] key) {
    return keys.containsKey(ByteBuffer.wrap(key));
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
  String id() {
    return Job.idOf(keys.keySet().stream().mapToLong(key -> Words.hashOf(key.array())).sum());
  }

  /** Each is short enough for a query, and no row meets two. */
  List<String> conditions() {
    List<String> columns = form.table.keyColumns().stream().map(RunningTable::quoted).toList();
    return Lists.partition(List.copyOf(keys.values()), KEYS_A_QUERY).stream()
        .map(
            some ->
                columns.size() == 1
                    ? some.stream()
                        .map(key -> RunningTable.literal(key.get(0)))
                        .collect(Collectors.joining(", ", columns.get(0) + " IN (", ")"))
                    : some.stream()
                        .map(
                            key ->
                                Streams.zip(
                                        columns.stream(),
                                        key.stream(),
                                        (column, value) ->
                                            column + " = " + RunningTable.literal(value))
                                    .collect(Collectors.joining(" AND ", "(", ")")))
                        .collect(Collectors.joining(" OR ")))
        .toList();
  }
}
