package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.commons.io.FilenameUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;

/** How a file holds its events. */
public enum InputFormat {
  JSON,
  /** What {@code kcat -J} prints: one envelope a line, with the event as its payload. */
  KCAT,
  CSV,
  AVRO;

  /** By the extension alone; JSON if that names no other. */
  public static InputFormat of(Path file) {
    return switch (FilenameUtils.getExtension(file.toString()).toLowerCase(Locale.ROOT)) {
      case "csv", "tsv" -> CSV;
      case "avro" -> AVRO;
      case "kcat" -> KCAT;
      default -> JSON;
    };
  }

  /** Hands the file's events to the sink, until it returns false. */
  public void read(Path file, CsvCells cells, Predicate<InputEvent> sink) {
    try (InputStream in = Files.newInputStream(file)) {
      read(in, file.toString(), cells, sink);
    } catch (IOException e) {
      throw Mistake.unreadable(file, e);
    }
  }

  public void read(InputStream in, String source, CsvCells cells, Predicate<InputEvent> sink) {
    switch (this) {
      case JSON -> EventReader.read(in, source, sink);
      case KCAT -> EventReader.read(in, source, envelope -> sink.test(payloadOf(envelope)));
      case CSV -> CsvEvents.read(in, source, cells, sink);
      default -> AvroEvents.read(in, source, sink);
    }
  }

  private static InputEvent payloadOf(InputEvent envelope) {
    long line = envelope.line();
    if (envelope.unreadable() != null || envelope.isTombstone()) {
      return envelope;
    } else if (!envelope.fields().containsKey("payload")) {
      return InputEvent.unreadable(line, "it has no payload, so it is not what kcat -J prints");
    }
    Object payload = envelope.fields().get("payload");
    InputEvent event;
    try {
      event =
          EventReader.parse(
              JsonText.MAPPER,
              (payload instanceof String text ? text : JsonText.write(payload))
                  .getBytes(StandardCharsets.UTF_8),
              line);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Object partition = envelope.fields().get("partition");
    return event == null
        ? InputEvent.tombstone(line)
        : new InputEvent(
            line,
            event.fields(),
            event.unreadable(),
            event.isTombstone(),
            Objects.toString(partition, null));
  }
}
