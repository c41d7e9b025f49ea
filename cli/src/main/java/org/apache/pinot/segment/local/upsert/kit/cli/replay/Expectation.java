package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.input.CsvCells;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventReader;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputFormat;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.RowPrinter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.jspecify.annotations.Nullable;

/** The rows that a replay should end with, in any order. Only the columns that they name count. */
final class Expectation {
  private final Path file;
  private final List<Map<String, Object>> rows = new ArrayList<>();
  private final boolean isCsv;

  /** Reads the file at once, so that a typo shows before a long run. */
  Expectation(Path file, List<String> columns) {
    this.file = file;
    isCsv = InputFormat.of(file) == InputFormat.CSV;
    CsvCells names = new CsvCells(columns, column -> null);
    Predicate<InputEvent> sink =
        row -> {
          if (row.unreadable() != null || row.isTombstone()) {
            throw new Mistake(
                file
                    + ", line "
                    + row.line()
                    + ": "
                    + Objects.requireNonNullElse(row.unreadable(), "null is not a row"));
          }
          Map<String, Object> named = new HashMap<>();
          row.fields()
              .forEach(
                  (name, value) ->
                      named.put(known(names.fieldNamed(name.strip()), columns), value));
          return rows.add(named);
        };
    if (isCsv) {
      InputFormat.CSV.read(file, names, sink);
    } else {
      EventReader.readExactly(file, sink);
    }
  }

  private String known(String column, List<String> columns) {
    if (!columns.contains(column)) {
      throw new Mistake(
          file
              + " has '"
              + column
              + "', which is not among the columns: "
              + String.join(", ", columns));
    }
    return column;
  }

  /** Prints the rows that only one side has, and says whether there is none. */
  boolean isMetBy(Answer answer, RowPrinter.Format format, Terminal terminal) {
    List<String> columns =
        answer.columns().stream()
            .filter(
                column -> rows.isEmpty() || rows.stream().anyMatch(row -> row.containsKey(column)))
            .toList();
    List<List<?>> actual = new ArrayList<>();
    answer
        .rows()
        .accept(
            row ->
                actual.add(
                    columns.stream()
                        .map(column -> row.get(answer.columns().indexOf(column)))
                        .toList()));
    List<JsonNodeType> types =
        IntStream.range(0, columns.size()).mapToObj(column -> typeOf(actual, column)).toList();
    ListMultimap<List<String>, List<?>> missing = LinkedListMultimap.create();
    for (Map<String, Object> row : rows) {
      List<?> cells = columns.stream().map(row::get).toList();
      missing.put(comparable(cells, types), cells);
    }
    List<List<?>> different = new ArrayList<>();
    for (List<?> row : actual) {
      List<List<?>> alike = missing.get(comparable(row, types));
      if (alike.isEmpty()) {
        different.add(Comparison.labelled("actual", row));
      } else {
        alike.remove(0);
      }
    }
    missing.values().forEach(row -> different.add(Comparison.labelled("expected", row)));
    if (different.isEmpty()) {
      terminal.note("The rows are those of " + file + ".");
      return true;
    }
    different.sort(Comparator.comparing(row -> row.size() > 1 ? String.valueOf(row.get(1)) : ""));
    new Answer(Comparison.labelled("row", columns), different::forEach).print(format, terminal);
    terminal.note("The rows above differ from " + file + ".");
    return false;
  }

  private static JsonNodeType typeOf(List<List<?>> rows, int column) {
    return rows.stream()
        .map(row -> row.get(column))
        .filter(Objects::nonNull)
        .findFirst()
        .map(value -> JsonText.MAPPER.<JsonNode>valueToTree(value).getNodeType())
        .orElse(JsonNodeType.STRING);
  }

  private List<String> comparable(List<?> row, List<JsonNodeType> types) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> comparable(row.get(i), types.get(i)))
        .toList();
  }

  /** One text for 60, 60.0 and "60" in a number's column. */
  private String comparable(@Nullable Object cell, JsonNodeType type) {
    if (cell == null) {
      return "null";
    } else if (type == JsonNodeType.STRING) {
      String text = Text.of(cell);
      // CSV output has this mark before what a spreadsheet would run.
      return "'" + (isCsv ? text.replaceFirst("^'(?=\\s*[=@+-])", "") : text);
    }
    String json = cell instanceof String text ? text.strip() : JsonText.write(cell);
    if (type != JsonNodeType.ARRAY && type != JsonNodeType.OBJECT) {
      // A spreadsheet writes TRUE, and in some countries 1,5.
      json = StringUtils.strip(json, "\"").toLowerCase(Locale.ROOT).replace(',', '.');
    }
    try {
      return canonical(
          JsonText.EXACT
              .reader()
              .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
              .readTree(json));
    } catch (JsonProcessingException notJson) {
      return json.toLowerCase(Locale.ROOT);
    }
  }

  private static String canonical(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(Expectation::canonical).toList().toString();
    } else if (value.isObject()) {
      Map<String, String> members = new TreeMap<>();
      value.forEachEntry((name, each) -> members.put(JsonText.write(name), canonical(each)));
      return members.toString();
    }
    return value.isNumber()
        ? value.decimalValue().stripTrailingZeros().toString()
        : value.toString();
  }
}
