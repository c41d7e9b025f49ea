package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.io.IOException;
import java.io.InputStream;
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
import org.apache.pinot.segment.local.upsert.kit.cli.io.ScratchDirectory;
import org.apache.pinot.spi.stream.StreamDataDecoderImpl;

/** How a file holds its events. */
public enum InputFormat {
  JSON,
  /** What {@code kcat -J} prints: one envelope a line, with the event as its payload. */
  KCAT,
  CSV,
  AVRO,
  PARQUET,
  ORC;

  private static final String GZIP = ".gz";
  private static final int GZIP_BUFFER = 1 << 16;

  /** By kcat's name for each. */
  private static final Map<String, String> RECORD_COLUMNS =
      Map.of(
          "key", StreamDataDecoderImpl.KEY,
          "offset", StreamDataDecoderImpl.METADATA_KEY_PREFIX + "offset",
          "partition", StreamDataDecoderImpl.METADATA_KEY_PREFIX + "partition",
          "ts", StreamDataDecoderImpl.METADATA_KEY_PREFIX + "recordTimestamp");

  /** By the extension alone; JSON if that names no other. */
  public static InputFormat of(Object file) {
    return switch (FilenameUtils.getExtension(
            StringUtils.removeEndIgnoreCase(file.toString(), GZIP))
        .toLowerCase(Locale.ROOT)) {
      case "csv", "tsv" -> CSV;
      case "avro" -> AVRO;
      case "parquet", "parq", "pq" -> PARQUET;
      case "orc" -> ORC;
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
    readLazily(file, file.toString(), cells, event -> sink.test(event.get()));
  }

  /** The source is the file's name for people. */
  void readLazily(Path file, String source, CsvCells cells, Predicate<LazyEvent> sink) {
    boolean isPacked = StringUtils.endsWithIgnoreCase(source, GZIP);
    try (InputStream raw = Files.newInputStream(file);
        InputStream in = isPacked ? new GZIPInputStream(raw, GZIP_BUFFER) : raw) {
      if (isColumnar() && !isPacked) {
        readColumnar(file, source, cells, sink);
      } else {
        readLazily(in, source, cells, sink);
      }
    } catch (IOException e) {
      throw Mistake.unreadable(source, e);
    }
  }

  void readLazily(InputStream in, String source, CsvCells cells, Predicate<LazyEvent> sink) {
    Predicate<InputEvent> parsed = event -> sink.test(LazyEvent.of(event));
    switch (this) {
      case JSON -> EventReader.readLazily(in, source, sink);
      case KCAT ->
          EventReader.readLazily(
              in,
              source,
              envelope ->
                  sink.test(
                      new LazyEvent(
                          envelope.bytes(), () -> payloadOf(envelope.get()), envelope.digest())));
      case CSV -> CsvEvents.read(in, source, cells, parsed);
      case AVRO -> AvroEvents.read(in, source, parsed);
      default -> {
        // These are read from their end.
        try (ScratchDirectory scratch = new ScratchDirectory()) {
          Files.copy(in, scratch.path.resolve("events"));
          readColumnar(scratch.path.resolve("events"), source, cells, sink);
        } catch (IOException e) {
          throw Mistake.unreadable(source, e);
        }
      }
    }
  }

  private boolean isColumnar() {
    return this == PARQUET || this == ORC;
  }

  private void readColumnar(Path file, String source, CsvCells cells, Predicate<LazyEvent> sink) {
    ColumnarEvents.read(
        () -> this == PARQUET ? new ParquetRows(file) : new OrcRows(file),
        source + " as " + this,
        cells,
        sink);
  }

  private static InputEvent payloadOf(InputEvent envelope) {
    long line = envelope.line();
    if (envelope.unreadable() != null || envelope.isTombstone()) {
      return envelope;
    } else if (!envelope.fields().containsKey("payload")) {
      return InputEvent.unreadable(line, "it has no payload, so it is not what kcat -J prints");
    }
    Object payload = envelope.fields().get("payload");
    byte[] bytes =
        (payload instanceof String text ? text : JsonText.write(payload))
            .getBytes(StandardCharsets.UTF_8);
    InputEvent event = EventReader.parse(JsonText.MAPPER, bytes, line);
    Object partition = envelope.fields().get("partition");
    return new InputEvent(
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
