package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.jspecify.annotations.Nullable;

/** A file of events that a batch has not applied, in the form that {@code refused} reads. */
public final class RejectedEvents implements AutoCloseable {
  private final String table;
  private final List<String> sources;
  private final Path file;
  private @Nullable Writer out;

  /** Takes the names of the input files. */
  public RejectedEvents(RowForm form, List<String> sources, Workshop workshop) {
    table = form.table.config().getTableName();
    this.sources = sources;
    file = workshop.directory.resolve(UUID.randomUUID() + ".jsonl");
  }

  synchronized void add(
      int source,
      long place,
      long number,
      String cause,
      String reason,
      Map<String, ?> event,
      Map<String, ?> more) {
    Map<String, Object> line = new LinkedHashMap<>();
    line.put("table", table);
    line.put("partition", source);
    line.put("segment", sources.get(source));
    line.put("server", "backfill");
    line.put("offset", Long.toString(number));
    line.put("at", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString());
    line.put("cause", cause);
    line.put("nth", place);
    line.put("reason", reason);
    line.putAll(more);
    line.put("event", event);
    try {
      out = out == null ? Files.newBufferedWriter(file) : out;
      out.write(JsonText.write(line) + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void add(Entry event, RowForm form, String cause, String reason, Map<String, ?> more) {
    Map<String, Object> values = form.describe(form.decode(event));
    Map<String, Object> fields = new HashMap<>(more);
    fields.put("key", Maps.filterKeys(values, form.indexed.key()::contains));
    add(event.source(), event.place(), event.line(), cause, reason, values, fields);
  }

  /** Empty if it has no line. */
  public synchronized List<String> files() {
    close();
    return out == null ? List.of() : List.of(file.toString());
  }

  @Override
  public synchronized void close() {
    if (out != null) {
      Failable.run(out::close);
    }
  }
}
