package org.apache.pinot.segment.local.upsert.kit.cli.init;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.cli.input.CsvCells;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventOptions;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputFiles;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputFormat;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;

/** The fields of the first events of some files. */
final class Sample {
  static final int MOST_EVENTS = 10_000;
  private static final int MOST_FIELDS = 1000;

  /** In the order in which they first came. */
  final Map<String, ColumnGuess> fields = new LinkedHashMap<>();

  private long events;

  /** Takes the fields that the user has named, by which a CSV file's header is found. */
  Sample(EventOptions files, List<String> named) {
    CsvCells cells = new CsvCells(named, field -> null);
    for (Path file : InputFiles.in(files.names.stream().map(Path::of).toList())) {
      InputFormat format = files.format != null ? files.format : InputFormat.of(file);
      if (events < MOST_EVENTS) {
        format.read(file, cells, event -> take(event, file, format == InputFormat.CSV));
      }
    }
    if (events == 0) {
      throw new Mistake("the sample holds no event");
    }
  }

  private boolean take(InputEvent event, Path file, boolean untyped) {
    if (event.unreadable() != null) {
      throw new Mistake(file + ", line " + event.line() + ": " + event.unreadable());
    } else if (event.isTombstone()) {
      return true;
    }
    event
        .fields()
        .forEach(
            (name, value) -> {
              if (!InputFormat.isRecordColumn(name)) {
                fields.computeIfAbsent(name, first -> new ColumnGuess()).add(value, untyped);
              }
            });
    if (fields.size() > MOST_FIELDS) {
      throw new Mistake("the sample has more than " + Text.count(MOST_FIELDS, "field"));
    }
    return ++events < MOST_EVENTS;
  }

  long events() {
    return events;
  }

  /** The field that an option names, in any letter case. */
  String named(String option, String typed) {
    String field = new CsvCells(fields.keySet(), any -> null).fieldNamed(typed);
    if (!fields.containsKey(field)) {
      throw new Mistake(
          option
              + ": no event has the field '"
              + typed
              + "'; they have "
              + String.join(", ", fields.keySet()));
    }
    return field;
  }
}
