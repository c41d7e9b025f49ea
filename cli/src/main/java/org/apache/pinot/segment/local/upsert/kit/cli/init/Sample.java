package org.apache.pinot.segment.local.upsert.kit.cli.init;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.cli.input.CsvCells;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventFile;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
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

  Sample(List<EventFile> files) {
    for (EventFile file : files) {
      if (events < MOST_EVENTS) {
        file.readLazily(event -> take(event.get(), file));
      }
    }
    if (events == 0) {
      throw new Mistake("the sample holds no event");
    }
  }

  private boolean take(InputEvent event, EventFile file) {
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
                fields
                    .computeIfAbsent(name, first -> new ColumnGuess())
                    .add(value, file.format == InputFormat.CSV);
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
