package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.spi.stream.StreamDataDecoderImpl;

/** How a file holds its events. */
public enum InputFormat {
  JSON,
  /** What {@code kcat -J} prints: one envelope a line, with the event as its payload. */
  KCAT,
  CSV,
  AVRO;

  private static final String GZIP = ".gz";

  /** By kcat's name for each. */
  private static final Map<String, String> RECORD_COLUMNS =
      Map.of(
          "key", StreamDataDecoderImpl.KEY,
          "offset", StreamDataDecoderImpl.METADATA_KEY_PREFIX + "offset",
          "partition", StreamDataDecoderImpl.METADATA_KEY_PREFIX + "partition",
          "ts", StreamDataDecoderImpl.METADATA_KEY_PREFIX + "recordTimestamp");

  /** By the extension alone; JSON if that names no other. */
  public static InputFormat of(Path file) {
    return switch (FilenameUtils.getExtension(
            StringUtils.removeEndIgnoreCase(file.toString(), GZIP))
        .toLowerCase(Locale.ROOT)) {
      case "csv", "tsv" -> CSV;
      case "avro" -> AVRO;
      case "kcat" -> KCAT;
      default -> JSON;
    };
  }

  /** Whether it is one that a server fills from the Kafka record, and no field of the event. */
  public static boolean isRecordColumn(String name) {
    return name.equals(StreamDataDecoderImpl.KEY)
        || name.startsWith(StreamDataDecoderImpl.METADATA_KEY_PREFIX)
        || name.startsWith(StreamDataDecoderImpl.HEADER_KEY_PREFIX);
  }

  /** Hands the file's events to the sink, until it returns false. */
  public void read(Path file, CsvCells cells, Predicate<InputEvent> sink) {
    try (InputStream raw = Files.newInputStream(file);
        InputStream in =
            StringUtils.endsWithIgnoreCase(file.toString(), GZIP)
                ? new GZIPInputStream(raw)
                : raw) {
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
    byte[] bytes;
    InputEvent event;
    try {
      bytes =
          (payload instanceof String text ? text : JsonText.write(payload))
              .getBytes(StandardCharsets.UTF_8);
      event = EventReader.parse(JsonText.MAPPER, bytes, line);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Object partition = envelope.fields().get("partition");
    return event == null
        ? InputEvent.tombstone(line)
        : new InputEvent(
            line,
            event.unreadable() == null && !event.isTombstone()
                ? withRecordColumns(event.fields(), envelope.fields(), bytes.length)
                : event.fields(),
            event.unreadable(),
            event.isTombstone(),
            Objects.toString(partition, null));
  }

  /** Adds the columns that a server fills from a Kafka record, in the forms that it gives them. */
  private static Map<String, Object> withRecordColumns(
      Map<String, Object> payload, Map<String, Object> envelope, int size) {
    Map<String, Object> fields = new LinkedHashMap<>(payload);
    RECORD_COLUMNS.forEach(
        (name, column) -> {
          Object value = envelope.get(name);
          if (value != null) {
            fields.put(column, value instanceof String ? value : JsonText.write(value));
          }
        });
    fields.put(StreamDataDecoderImpl.RECORD_SERIALIZED_VALUE_SIZE_KEY, size);
    // Names and values take turns.
    if (envelope.get("headers") instanceof List<?> headers) {
      for (int i = 1; i < headers.size(); i += 2) {
        if (headers.get(i) instanceof String text) {
          fields.put(
              StreamDataDecoderImpl.HEADER_KEY_PREFIX + headers.get(i - 1),
              text.getBytes(StandardCharsets.UTF_8));
        }
      }
    }
    return fields;
  }
}
